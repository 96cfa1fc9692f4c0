// Which meshes are quantised, which share a grid, and which can be given a transform.
#include "base/union_find.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "gltf/references.h"
#include "passes/quantize/plan.h"
#include "query/node_roles.h"

static bool holds_integers(const Document *document, const Primitive *primitive, const char *name) {
    const uint32_t accessor = kiln_attribute(primitive->attributes, name);
    return accessor != KILN_NONE && document->accessors.items[accessor].format.component != COMPONENT_F32;
}

// An impostor's record holds lengths in its mesh's space, and its UVs are exact frame borders.
static bool must_be_left(const Document *document, uint32_t index) {
    const Mesh *mesh = &document->meshes.items[index];
    bool left = kiln_is_impostor(document, index);
    for (const Primitive *p = mesh->primitives; p < mesh->primitives + mesh->primitive_count; p++) {
        left |= kiln_geometry_lock(mesh, p) || holds_integers(document, p, "POSITION") ||
                holds_integers(document, p, "NORMAL");
    }
    return left;
}

static void join(QuantizePlan *plan, uint32_t a, uint32_t b) {
    if (a != KILN_NONE && b != KILN_NONE && !plan->is_left[a] && !plan->is_left[b]) {
        kiln_sets_join(plan->family_of, a, b);
    }
}

static void join_relatives(QuantizePlan *plan, uint32_t *user_of) {
    const Document *document = plan->document;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[m];
        for (uint32_t p = 0; !plan->is_left[m] && p < mesh->primitive_count; p++) {
            const uint32_t positions = kiln_attribute(mesh->primitives[p].attributes, "POSITION");
            if (positions != KILN_NONE) {
                join(plan, m, user_of[positions]);
                user_of[positions] = m;
            }
        }
    }
    for (uint32_t node = 0; node < document->nodes.count; node++) {
        const uint32_t parent = plan->hierarchy.parents[node];
        if (plan->links[node].level && (parent == KILN_NONE || !plan->links[parent].level)) {
            join(plan, document->nodes.items[node].mesh, document->nodes.items[plan->links[node].head].mesh);
        }
    }
    for (uint32_t i = 0; i < document->level_files.swap_count; i++) {
        const LevelSwap *swap = &document->level_files.swaps[i];
        join(plan, swap->mesh, document->nodes.items[swap->node].mesh);
    }
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        plan->family_of[m] = kiln_sets_find(plan->family_of, m);
    }
}

// A volume's thickness is in the mesh's space, so a new scale would change it.
static uint32_t note_volume(void *context, const Reference *reference) {
    QuantizePlan *plan = context;
    if (reference->kind == KIND_MATERIAL &&
        kiln_extension(plan->document->materials.items[reference->index].object.rest, "KHR_materials_volume")) {
        plan->families[plan->family_of[reference->holder_index]].needs_floats = true;
    }
    return reference->index;
}

static void note_drawing(QuantizePlan *plan, const double *scales, LevelSwap drawn, bool *is_drawn) {
    if (drawn.mesh == KILN_NONE) {
        return;
    }
    const Node *node = &plan->document->nodes.items[drawn.node];
    const uint32_t index = plan->family_of[drawn.mesh];
    Family *family = &plan->families[index];
    const double scale = kiln_quantize_drawn_scale(plan->document, scales, drawn.node, drawn.skin, &plan->scratch);
    family->scale = KILN_MAX(scale, family->scale);
    is_drawn[drawn.mesh] = true;
    // An instance's transform comes before the node's, and a level file's mesh takes the place of the node's own.
    family->needs_floats |= kiln_extension(node->object.rest, KILN_INSTANCING) || node->mesh == KILN_NONE ||
                            plan->family_of[node->mesh] != index;
    if (node->mesh != KILN_NONE && plan->family_of[node->mesh] != index) {
        plan->families[plan->family_of[node->mesh]].needs_floats = true;
    }
    if (drawn.skin != KILN_NONE) {
        // One set of inverse bind matrices cannot undo two grids, and a second skin would be a second skeleton.
        const uint32_t other = plan->family_of_skin[drawn.skin];
        if (other != KILN_NONE && other != index) {
            family->needs_floats = plan->families[other].needs_floats = true;
        }
        plan->family_of_skin[drawn.skin] = index;
    }
}

static void describe_families(QuantizePlan *plan, const double *scales, bool *is_drawn) {
    const Document *document = plan->document;
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        note_drawing(plan, scales, (LevelSwap){0, n, node->mesh, node->skin}, is_drawn);
    }
    for (uint32_t i = 0; i < document->level_files.swap_count; i++) {
        note_drawing(plan, scales, document->level_files.swaps[i], is_drawn);
    }
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[m];
        Family *family = &plan->families[plan->family_of[m]];
        family->is_wanted = !plan->is_left[m];
        family->needs_floats |= !is_drawn[m] || document->frozen || document->level_files.is_chain;
        family->scale = is_drawn[m] ? family->scale : KILN_MAX(family->scale, 1);
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            family->vertices += kiln_vertex_count(document, &mesh->primitives[p]);
        }
        kiln_visit_object_references(document, KIND_MESH, m, note_volume, plan);
    }
}

bool kiln_quantize_find_families(QuantizePlan *plan, TextList skip) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    const uint32_t count = document->meshes.count;
    plan->hierarchy = kiln_hierarchy_build(document, scratch);
    plan->links = scratch->failed ? NULL : kiln_find_chains(document, &plan->hierarchy, scratch);
    if (scratch->failed) {
        return false;
    }
    const Skip *skips = kiln_find_skipped(document, &plan->hierarchy, skip, scratch);
    const double *scales = kiln_quantize_node_scales(plan);
    uint32_t *user_of = kiln_unset_indices(scratch, document->accessors.count);
    bool *is_drawn = KILN_ZEROED(scratch, bool, count);
    plan->is_left = KILN_ZEROED(scratch, bool, count);
    plan->family_of = kiln_sets_create(scratch, count);
    plan->families = KILN_ZEROED(scratch, Family, count);
    plan->family_of_skin = kiln_unset_indices(scratch, document->skins.count);
    if (scratch->failed) {
        return false;
    }
    for (uint32_t m = 0; m < count; m++) {
        plan->is_left[m] = must_be_left(document, m);
    }
    for (uint32_t node = 0; node < document->nodes.count; node++) {
        if (skips[node] != SKIP_NONE && document->nodes.items[node].mesh != KILN_NONE) {
            plan->is_left[document->nodes.items[node].mesh] = true;
        }
    }
    join_relatives(plan, user_of);
    describe_families(plan, scales, is_drawn);
    plan->members = kiln_buckets_create(scratch, plan->family_of, count, count);
    return !scratch->failed;
}
