// What is valid and loads, but is seldom what the author meant.
#include "atlas/audit.h"
#include "base/hash.h"
#include "check/check.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "gltf/references.h"
#include "query/image_uses.h"
#include "query/materials.h"
#include "query/scene.h"
#include "query/scene_stats.h"

#include <string.h>

static uint32_t note_second_set(void *context, const Reference *reference) {
    bool *samples = context;
    *samples |= reference->kind == KIND_TEXTURE && kiln_slot_uv_set(reference->parent) == 1;
    return reference->index;
}

static bool samples_second_set(const Document *document, const Primitive *primitive) {
    bool samples = false;
    for (uint32_t choice = 0; choice < kiln_material_choices(primitive); choice++) {
        const uint32_t material = kiln_material_choice(primitive, choice);
        if (material != KILN_NONE) {
            kiln_visit_object_references(document, KIND_MATERIAL, material, note_second_set, &samples);
        }
    }
    return samples;
}

// Exporters often fill the second set with a copy of the first.
static bool repeats_first_set(const Document *document, const Primitive *primitive, uint32_t uvs, Arena *arena) {
    const uint32_t index = kiln_attribute(primitive->attributes, "TEXCOORD_0");
    if (index == KILN_NONE || document->accessors.items[index].format.shape != SHAPE_VEC2) {
        return false;
    }
    const void *first = kiln_accessor_floats(&document->accessors.items[index], arena);
    const void *second = kiln_accessor_floats(&document->accessors.items[uvs], arena);
    return first && second && memcmp(first, second, kiln_vertex_count(document, primitive) * sizeof(float[2])) == 0;
}

// Has no indices unless the primitive has a second set of its own that no material samples.
static AuditPart read_part(const Document *document, const Primitive *primitive, Arena *arena) {
    const uint32_t uvs = kiln_attribute(primitive->attributes, "TEXCOORD_1");
    const uint32_t positions = kiln_attribute(primitive->attributes, "POSITION");
    if (uvs == KILN_NONE || positions == KILN_NONE || document->accessors.items[uvs].format.shape != SHAPE_VEC2 ||
        !kiln_draws_triangles(primitive) || samples_second_set(document, primitive) ||
        repeats_first_set(document, primitive, uvs, arena)) {
        return (AuditPart){0};
    }
    const Indices indices = kiln_primitive_indices(document, primitive, arena);
    return (AuditPart){kiln_accessor_floats(&document->accessors.items[positions], arena),
                       kiln_accessor_floats(&document->accessors.items[uvs], arena), indices.items, indices.count};
}

static bool examine_mesh(const Checker *checker, uint32_t index) {
    const Mesh *mesh = &checker->document->meshes.items[index];
    const Place place = kiln_place(checker->document, KIND_MESH, index);
    Arena scratch = {0};
    AuditPart *parts = KILN_ALLOC(&scratch, AuditPart, mesh->primitive_count);
    for (uint32_t p = 0; parts && p < mesh->primitive_count; p++) {
        parts[p] = read_part(checker->document, &mesh->primitives[p], &scratch);
    }
    Audit audit = {0};
    const bool ok = !scratch.failed && kiln_audit_layout(parts, mesh->primitive_count, &audit);
    if (ok && audit.overlap > 0.01) {
        kiln_find(checker->report, CODE_LIGHTMAP_OVERLAPS, place,
                  "about %.0f%% of the area of TEXCOORD_1 lies on top of other triangles", audit.overlap * 100);
    } else if (ok && audit.narrow_gutters >= 8 && audit.narrow_gutters * 10 >= audit.gutters) {
        kiln_find(checker->report, CODE_LIGHTMAP_TIGHT, place,
                  "about %.0f%% of the gutters of TEXCOORD_1 are under %d texels wide in a lightmap of %d, so light "
                  "will bleed",
                  100.0 * audit.narrow_gutters / audit.gutters, KILN_AUDIT_GUTTER, KILN_AUDIT_SIZE);
    }
    kiln_arena_free(&scratch);
    return ok;
}

// kiln's own layouts are made for the size and padding that were asked for. A lower level borrows the charts of level
// 0, where it may well overlap itself, and a skinned mesh takes no lightmap.
static bool examine_lightmap_layouts(const Checker *checker) {
    const Document *document = checker->document;
    if (kiln_own_extra(document->rest, "lightmap")) {
        return true;
    }
    Arena scratch = {0};
    bool *is_seen = KILN_ZEROED(&scratch, bool, document->meshes.count);
    const ChainLink *links = kiln_scene_view(document, (SceneRequest){.parts = SCENE_CHAINS}, &scratch).chains;
    bool ok = links && !scratch.failed;
    for (uint32_t n = 0; ok && n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        if (node->mesh != KILN_NONE && !is_seen[node->mesh] && node->skin == KILN_NONE &&
            (links[n].head == KILN_NONE || links[n].level == 0) && !kiln_is_impostor(document, node->mesh)) {
            is_seen[node->mesh] = true;
            ok = examine_mesh(checker, node->mesh);
        }
    }
    kiln_arena_free(&scratch);
    return ok;
}

// In metres. A level or a terrain may be far larger than a character or a prop.
static double largest_plausible(const Document *document, const SceneStats *stats) {
    enum {
        MAX_DRAW_CALLS_OF_A_PROP = 16
    };
    const bool is_flat = kiln_box_size(&stats->bounds).y < kiln_box_longest_side(&stats->bounds) / 5;
    const bool is_one_thing = stats->draw_calls <= MAX_DRAW_CALLS_OF_A_PROP && !is_flat;
    return !is_one_thing ? 20000 : document->skins.count ? 30 : 100;
}

static bool examine_size(const Checker *checker) {
    const double least = 0.002;
    SceneStats stats;
    if (!kiln_scene_stats_take(checker->document, 0, &stats)) {
        return false;
    }
    const double size = kiln_box_longest_side(&stats.bounds);
    const double most = largest_plausible(checker->document, &stats);
    if (size > most) {
        const bool in_millimetres = size > most * 30;
        const double scale = in_millimetres ? 0.001 : 0.01;
        kiln_find(checker->report, CODE_SIZE_IMPLAUSIBLE, KILN_WHOLE_FILE,
                  "the model is %.0f m across; if it was made in %s, --scale %g makes it %.3g m", size,
                  in_millimetres ? "millimetres" : "centimetres", scale, size * scale);
    } else if (size > 0 && size < least) {
        kiln_find(checker->report, CODE_SIZE_IMPLAUSIBLE, KILN_WHOLE_FILE,
                  "the model is %.3g m across; if its unit was converted twice, --scale 1000 makes it %.3g m", size,
                  size * 1000);
    }
    return true;
}

static bool same_name(const void *context, uint32_t a, uint32_t b) {
    const Node *nodes = context;
    return strcmp(nodes[a].object.name, nodes[b].object.name) == 0;
}

// The first node that was entered under this one's name.
static uint32_t namesake(const Document *document, IndexSet *names, uint32_t node) {
    const char *name = document->nodes.items[node].object.name;
    return name && *name
               ? kiln_index_set_intern(names, node, kiln_hash(name, strlen(name), 0), same_name, document->nodes.items)
               : node;
}

static void compare_names(const Checker *checker, IndexSet *names, bool *is_joint) {
    const Document *document = checker->document;
    for (uint32_t s = 0; s < document->skins.count; s++) {
        const Indices joints = document->skins.items[s].joints;
        for (uint32_t j = 0; j < joints.count; j++) {
            is_joint[joints.items[j]] = true;
            namesake(document, names, joints.items[j]);
        }
    }
    uint32_t repeats = 0;
    uint32_t example = 0;
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        const uint32_t first = namesake(document, names, n);
        if (is_joint[first] && !is_joint[n]) {
            kiln_find(checker->report, CODE_JOINT_NAME_SHADOWED, kiln_place(document, KIND_NODE, n),
                      "the node is not a joint, but has the name of one (node %u)", first);
        } else if (first != n && repeats++ == 0) {
            example = n;
        }
    }
    if (repeats) {
        kiln_find(checker->report, CODE_NODE_NAME_REPEATED, kiln_place(document, KIND_NODE, example),
                  "node %u has the same name; %u node%s in all repeat%s another's", namesake(document, names, example),
                  repeats, kiln_plural(repeats), repeats == 1 ? "s" : "");
    }
}

// Going by the colour type, and by the chunks before the texels.
static bool png_may_have_alpha(Bytes file) {
    enum {
        FIRST_CHUNK = 8,
        COLOR_TYPE = 25,
        HAS_ALPHA = 4,
        CHUNK_FRAME = 12,
    };
    for (size_t at = FIRST_CHUNK; at + CHUNK_FRAME <= file.size && memcmp(file.data + at + 4, "IDAT", 4) != 0;
         at += CHUNK_FRAME + (size_t)__builtin_bswap32(kiln_load_u32(file.data + at))) {
        if (memcmp(file.data + at + 4, "tRNS", 4) == 0) {
            return true;
        }
    }
    return file.data[COLOR_TYPE] & HAS_ALPHA;
}

// Only colour: normals and data have reason to be lossless.
static void examine_png(const Checker *checker, uint32_t image, const ImageUse *use) {
    const size_t heavy = 1 << 20;
    const Bytes file = checker->document->images.items[image].bytes;
    if (file.size > heavy && kiln_image_format(file) == IMAGE_FORMAT_PNG && use->has_role &&
        use->usage.kind == TEXEL_COLOR && !use->usage.is_impostor &&
        (use->usage.alpha == ALPHA_UNUSED || !png_may_have_alpha(file))) {
        kiln_find(checker->report, CODE_PNG_HEAVY, kiln_place(checker->document, KIND_IMAGE, image),
                  "the image is a PNG of %.1f MB, and is drawn as opaque colour", (double)file.size / 1e6);
    }
}

bool kiln_examine_for_advice(const Checker *checker) {
    const Document *document = checker->document;
    Arena scratch = {0};
    IndexSet names = kiln_index_set_create(&scratch, document->nodes.count);
    bool *is_joint = KILN_ZEROED(&scratch, bool, document->nodes.count);
    const ImageUse *uses = kiln_image_uses(document, &scratch);
    const bool ok = !scratch.failed && examine_size(checker);
    if (ok) {
        compare_names(checker, &names, is_joint);
    }
    for (uint32_t i = 0; ok && i < document->images.count; i++) {
        examine_png(checker, i, &uses[i]);
    }
    kiln_arena_free(&scratch);
    return ok && examine_lightmap_layouts(checker);
}
