#include "bake/lod/importance.h"

#include "bake/lod/characters.h"
#include "gltf/accessor.h"
#include "mesh/enclosed.h"
#include "query/skinning/influences.h"

static const float HIDDEN_FACTOR = 0.3F;
// A person fits into this many metres.
static const double ROOM_SIZE = 2;

static void warn_if_unpainted(const LodPlan *plan, const char *attribute) {
    const Document *document = plan->document;
    for (const Mesh *mesh = document->meshes.items; mesh < document->meshes.items + document->meshes.count; mesh++) {
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            if (kiln_attribute(mesh->primitives[p].attributes, attribute) != KILN_NONE) {
                return;
            }
        }
    }
    kiln_diagnose(plan->work->report, CODE_LOD_IMPORTANCE_MISSING, KILN_WHOLE_FILE,
                  "--lod-importance has no effect, as no mesh has the attribute %s", attribute);
}

bool kiln_lod_importance_prepare(LodPlan *plan) {
    const Document *document = plan->document;
    const char *attribute = plan->settings->lod_importance;
    if (attribute) {
        warn_if_unpainted(plan, attribute);
    }
    const float *factors = kiln_character_factors(plan, &plan->scratch);
    for (MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        const Indices joints =
            job->skin == KILN_NONE || !factors ? (Indices){0} : document->skins.items[job->skin].joints;
        float *joint_factors = KILN_ALLOC(&plan->scratch, float, joints.count);
        bool any = false;
        for (uint32_t j = 0; joint_factors && j < joints.count; j++) {
            joint_factors[j] = factors[joints.items[j]];
            any |= joint_factors[j] != 1;
        }
        job->levels.context.importance =
            (ImportanceContext){attribute, any ? joint_factors : NULL, joints.count, .room_size = INFINITY};
    }
    for (uint32_t node = 0; node < plan->scene.hierarchy.count; node++) {
        MeshJob *job = plan->job_of_node[node];
        if (job) {
            ImportanceContext *context = &job->levels.context.importance;
            const double room_size = ROOM_SIZE / kiln_lod_scale(plan, node);
            context->room_size = KILN_MIN(room_size, context->room_size);
            if (factors && job->skin == KILN_NONE) {
                context->attached_factor = KILN_MAX(factors[node], context->attached_factor);
            }
        }
    }
    return !plan->scratch.failed;
}

// From an eighth at -1 to eight at 1.
static float painted_factor(float value) {
    const float base = 1 + KILN_MIN(fabsf(value), 1);
    return value < 0 ? 1 / (base * base * base) : base * base * base;
}

static void apply_paint(const Soup *soup, const char *attribute, float *factors, Arena *scratch) {
    const float *values = kiln_soup_gather(soup, attribute, 1, scratch);
    for (uint32_t v = 0; !scratch->failed && v < soup->vertex_count; v++) {
        factors[v] *= painted_factor(values[v]);
    }
}

static void apply_joints(const Soup *soup, const ImportanceContext *context, float *factors, Arena *scratch) {
    for (uint32_t p = 0; p < soup->mesh->primitive_count; p++) {
        const SoupPatch *patch = &soup->patches[p];
        const Influences influences = kiln_influences_read(soup->document, &soup->mesh->primitives[p], patch->sources,
                                                           context->joint_count, scratch);
        for (size_t i = 0; !scratch->failed && i < patch->sources.count; i++) {
            double sum = 0;
            double total = 0;
            for (size_t s = 0; s < influences.width; s++) {
                const Influence slot = influences.items[i * influences.width + s];
                sum += slot.weight > 0 ? (double)slot.weight * context->joint_factors[slot.joint] : 0;
                total += slot.weight;
            }
            factors[patch->first_vertex + i] *= total > 0 ? (float)(sum / total) : 1;
        }
    }
}

// Under every variant.
static bool is_opaque(const Document *document, const Primitive *primitive) {
    bool is = true;
    for (uint32_t choice = 0; is && choice < kiln_material_choices(primitive); choice++) {
        const MaterialView view = kiln_material_view(document, kiln_material_choice(primitive, choice));
        is = view.alpha_mode == ALPHA_OPAQUE && view.transmission == 0;
    }
    return is;
}

static void mark_morphed(const LodSurface *surface, uint32_t index, bool *is_morphed, Arena *arena) {
    const Soup *soup = &surface->soup;
    const SoupPatch *patch = &soup->patches[index];
    const Primitive *primitive = &soup->mesh->primitives[index];
    for (uint32_t t = 0; patch->sources.count && t < primitive->target_count; t++) {
        Arena scratch = {0};
        const uint32_t accessor = kiln_attribute(primitive->targets[t], "POSITION");
        const Accessor *moves = accessor == KILN_NONE ? NULL : &soup->document->accessors.items[accessor];
        const float *offsets =
            moves && moves->format.shape == SHAPE_VEC3 ? kiln_accessor_pick(moves, patch->sources, &scratch) : NULL;
        for (size_t i = 0; offsets && i < patch->sources.count; i++) {
            if (offsets[i * 3] != 0 || offsets[i * 3 + 1] != 0 || offsets[i * 3 + 2] != 0) {
                is_morphed[surface->point_of[patch->first_vertex + i]] = true;
            }
        }
        arena->failed |= !kiln_arena_finish(&scratch);
    }
}

// A morph target can bring a part out, or take away the part that hides it.
static void apply_hiding(const LodSurface *surface, double room_size, float *factors, Arena *scratch) {
    const Soup *soup = &surface->soup;
    bool *is_morphed = KILN_ZEROED(scratch, bool, soup->vertex_count);
    bool *is_clear = KILN_ZEROED(scratch, bool, soup->vertex_count);
    for (uint32_t p = 0; !scratch->failed && p < soup->mesh->primitive_count; p++) {
        const SoupPatch *patch = &soup->patches[p];
        const bool is_patch_clear = !is_opaque(soup->document, &soup->mesh->primitives[p]);
        mark_morphed(surface, p, is_morphed, scratch);
        for (uint32_t v = patch->first_vertex; v < patch->first_vertex + patch->sources.count; v++) {
            is_clear[surface->point_of[v]] |= is_patch_clear || is_morphed[surface->point_of[v]];
        }
    }
    const EnclosingMesh mesh = {
        surface->positions,       soup->vertex_count, surface->point_of, surface->triangles.indices,
        surface->triangles.count, is_clear,           room_size};
    const bool *is_enclosed = scratch->failed ? NULL : kiln_find_enclosed(&mesh, scratch);
    for (uint32_t v = 0; is_enclosed && v < soup->vertex_count; v++) {
        factors[v] *= is_enclosed[surface->point_of[v]] && !is_morphed[surface->point_of[v]] ? HIDDEN_FACTOR : 1;
    }
}

const float *kiln_lod_importance(const LodSurface *surface, const ImportanceContext *context, Arena *arena) {
    const Soup *soup = &surface->soup;
    Arena scratch = {0};
    float *factors = KILN_ALLOC(&scratch, float, soup->vertex_count);
    bool is_ordinary = true;
    if (factors) {
        for (uint32_t v = 0; v < soup->vertex_count; v++) {
            factors[v] = KILN_MAX(context->attached_factor, 1);
        }
        if (context->attribute) {
            apply_paint(soup, context->attribute, factors, &scratch);
        }
        if (context->joint_factors) {
            apply_joints(soup, context, factors, &scratch);
        }
        apply_hiding(surface, context->room_size, factors, &scratch);
        for (uint32_t v = 0; is_ordinary && v < soup->vertex_count; v++) {
            is_ordinary = factors[v] == 1;
        }
    }
    const float *result = is_ordinary ? NULL : KILN_COPY(arena, float, factors, soup->vertex_count);
    arena->failed |= !kiln_arena_finish(&scratch);
    return result;
}
