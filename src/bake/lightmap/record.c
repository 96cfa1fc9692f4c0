// Decides whether a file's lightmap UVs can stay.
#include "bake/lightmap/plan.h"
#include "bake/passes.h"
#include "base/hash.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "query/scene.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    DIGEST_SIZE = 17
};

static uint64_t hash_stream(const Document *document, uint32_t index, uint64_t seed, Arena *arena) {
    const Accessor *accessor = &document->accessors.items[index];
    const float *values = kiln_accessor_floats(accessor, arena);
    const size_t count = (size_t)accessor->count * kiln_shape_width(accessor->format.shape);
    return values ? kiln_hash(values, count * sizeof *values, seed) : seed;
}

// Compression turns triangles, so each starts at its lowest index here.
static uint64_t hash_triangles(const Document *document, const Primitive *primitive, Arena *arena) {
    const Indices indices = kiln_primitive_indices(document, primitive, arena);
    if (arena->failed) {
        return 0;
    }
    for (uint32_t i = 0; i + 2 < indices.count; i += 3) {
        uint32_t *at = indices.items + i;
        const uint32_t ring[] = {at[0], at[1], at[2], at[0], at[1], at[2]};
        size_t first = 0;
        for (size_t k = 1; k < 3; k++) {
            first = ring[k] < ring[first] || (ring[k] == ring[first] && ring[k + 1] < ring[first + 1]) ? k : first;
        }
        memcpy(at, ring + first, 3 * sizeof *at);
    }
    return kiln_hash(indices.items, indices.count * sizeof *indices.items, 0);
}

// 0 for a mesh without a second UV set.
static uint64_t hash_mesh(const Document *document, const Mesh *mesh, Arena *arena) {
    uint64_t sum = 0;
    for (const Primitive *primitive = mesh->primitives; primitive < mesh->primitives + mesh->primitive_count;
         primitive++) {
        const uint32_t uvs = kiln_attribute(primitive->attributes, "TEXCOORD_1");
        if (uvs != KILN_NONE && kiln_is_workable(document, mesh, primitive)) {
            Arena scratch = {0};
            const uint64_t shape = hash_stream(document, kiln_attribute(primitive->attributes, "POSITION"),
                                               hash_triangles(document, primitive, &scratch), &scratch);
            sum += hash_stream(document, uvs, shape, &scratch);
            arena->failed |= !kiln_arena_finish(&scratch);
        }
    }
    return sum;
}

// The lengths of a transform's axes and the angles between them, to a thousandth. Moving or turning a node changes
// neither, so its UVs stay.
static uint64_t hash_scale(const Matrix *world, uint64_t seed) {
    double measures[6];
    for (size_t i = 0; i < 3; i++) {
        const Vec3 axis = kiln_matrix_column(world, i), next = kiln_matrix_column(world, (i + 1) % 3);
        // Adding zero turns -0 into 0.
        measures[i] = rint(log(fmax(kiln_length(axis), DBL_MIN)) * 1000) + 0.0;
        measures[3 + i] = rint(fmax(kiln_dot(kiln_normalize(axis), kiln_normalize(next)), -1) * 1000) + 0.0;
    }
    return kiln_hash(measures, sizeof measures, seed);
}

// A sum, so that the order of nodes does not count. Lower levels are left out, as they may go to other files.
static bool digest_geometry(const Document *document, char digest[DIGEST_SIZE]) {
    Arena scratch = {0};
    const SceneView scene = kiln_scene_view(document, (SceneRequest){.parts = SCENE_WORLD | SCENE_CHAINS}, &scratch);
    const ChainLink *links = scene.chains;
    uint64_t *of_meshes = KILN_ALLOC(&scratch, uint64_t, document->meshes.count);
    uint64_t sum = 0;
    if (!scratch.failed) {
        for (uint32_t m = 0; m < document->meshes.count; m++) {
            of_meshes[m] = hash_mesh(document, &document->meshes.items[m], &scratch);
        }
        for (uint32_t n = 0; n < document->nodes.count; n++) {
            const uint32_t mesh = document->nodes.items[n].mesh;
            if (mesh == KILN_NONE || !of_meshes[mesh] || (links[n].level > 0 && links[links[n].head].level == 0)) {
                continue;
            }
            const Instances instances = kiln_node_instances(document, &document->nodes.items[n], &scratch);
            for (uint32_t i = 0; !scratch.failed && i < instances.count; i++) {
                const Matrix placed = kiln_matrix_multiply(&scene.world[n], &instances.matrices[i]);
                sum += hash_scale(&placed, of_meshes[mesh]);
            }
        }
    }
    snprintf(digest, DIGEST_SIZE, "%016" PRIx64, sum);
    return kiln_arena_finish(&scratch);
}

// Removes the digest if the geometry or a node's scale has changed since it was written. The file of a lower level
// borrows the record and the charts of level 0, so it keeps its digest.
bool kiln_pass_lightmap_check(const Work *work, const BakeSettings *settings, Document *document) {
    (void)work, (void)settings;
    json_t *record = kiln_own_extra(document->rest, "lightmap");
    const char *recorded = kiln_json_text_or(record, "digest", NULL);
    char digest[DIGEST_SIZE];
    if (!recorded || kiln_is_lower_level_file(document)) {
        return true;
    }
    if (!digest_geometry(document, digest)) {
        return false;
    }
    if (strcmp(recorded, digest) != 0) {
        json_object_del(record, "digest");
    }
    return true;
}

// The digest is of the finished file, so what kiln's own passes do cannot outdate it.
bool kiln_pass_lightmap_hash(const Work *work, const BakeSettings *settings, Document *document) {
    (void)work, (void)settings;
    json_t *record = kiln_own_extra(document->rest, "lightmap");
    char digest[DIGEST_SIZE];
    return !json_object_get(record, "digest") || kiln_is_lower_level_file(document) ||
           (digest_geometry(document, digest) && json_object_set_new(record, "digest", json_string(digest)) == 0);
}

json_t *kiln_lightmap_request(const LightmapPlan *plan, kiln_strings skip) {
    const AtlasSettings settings = kiln_atlas_settings(plan->settings);
    const AtlasSettings *atlas = &settings;
    json_int_t instances = 0;
    for (const LightmapDraw *draw = plan->draws; draw < plan->draws + plan->draw_count; draw++) {
        instances += draw->role == DRAW_UNWRAPPED;
    }
    uint64_t patterns = 0;
    for (uint32_t i = 0; i < skip.count; i++) {
        patterns += kiln_hash(skip.items[i], strlen(skip.items[i]), 0);
    }
    const char *key = atlas->density > 0 ? "density" : atlas->may_grow ? "minSize" : "size";
    json_t *resolution = atlas->density > 0 ? json_real(atlas->density) : json_integer(atlas->size);
    return json_pack("{sosIsIsbsssIsIsIsI}", key, resolution, "padding", (json_int_t)atlas->padding, "effort",
                     (json_int_t)atlas->effort, "blockAlign", atlas->block_align, "scope",
                     plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH ? "mesh" : "file", "maxUvSets",
                     (json_int_t)plan->limits->max_uv_sets, "skipHash", (json_int_t)(uint32_t)patterns, "meshNodes",
                     (json_int_t)(plan->draw_count - plan->document->level_files.swap_count), "instances", instances);
}

// A level that was made after the recorded bake has UVs too, but not projected ones. It shows in the count of nodes, or
// as a level that waits for its file.
bool kiln_lightmap_is_current(const LightmapPlan *plan) {
    const Document *document = plan->document;
    const json_t *record = kiln_own_extra(document->rest, "lightmap");
    bool current = json_object_get(record, "digest") && document->level_files.swap_count == 0;
    for (void *member = json_object_iter(plan->request); member;
         member = json_object_iter_next(plan->request, member)) {
        const json_t *asked = json_object_iter_value(member);
        const json_t *recorded = json_object_get(record, json_object_iter_key(member));
        current &= json_is_number(asked)
                       ? json_is_number(recorded) && json_number_value(asked) == json_number_value(recorded)
                       : json_equal(asked, recorded);
    }
    for (const LightmapDraw *draw = plan->draws; current && draw < plan->draws + plan->draw_count; draw++) {
        const Mesh *mesh = &document->meshes.items[draw->mesh];
        for (uint32_t p = 0; draw->role == DRAW_UNWRAPPED && p < mesh->primitive_count; p++) {
            current &= !kiln_is_workable(document, mesh, &mesh->primitives[p]) ||
                       kiln_attribute(mesh->primitives[p].attributes, "TEXCOORD_1") != KILN_NONE;
        }
    }
    return current;
}
