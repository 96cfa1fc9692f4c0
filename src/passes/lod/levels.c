#include "passes/lod/levels.h"

#include "base/buckets.h"
#include "gltf/clone.h"
#include "gltf/primitive.h"
#include "passes/lod/surface.h"

static const double MOST_KEPT = 0.85;

static LevelPart *split_by_primitive(const Surface *surface, Indices corners, Arena *scratch, Arena *results) {
    const uint32_t triangle_count = corners.count / 3;
    uint32_t *owners = KILN_ALLOC(scratch, uint32_t, triangle_count);
    uint32_t *local = KILN_ALLOC(scratch, uint32_t, corners.count);
    LevelPart *parts = KILN_ZEROED(results, LevelPart, surface->mesh->primitive_count);
    if (!owners || !local || !parts) {
        return NULL;
    }
    for (size_t t = 0; t < triangle_count; t++) {
        owners[t] = surface->primitive_of[corners.items[t * 3]];
    }
    const Buckets buckets = kiln_buckets_create(scratch, owners, triangle_count, surface->mesh->primitive_count);
    for (uint32_t p = 0; !scratch->failed && p < surface->mesh->primitive_count; p++) {
        const uint32_t *triangles = kiln_bucket(&buckets, p);
        const uint32_t count = kiln_bucket_size(&buckets, p) * 3;
        uint32_t largest = 0;
        for (size_t i = 0; i < count; i++) {
            local[i] = surface->source_of[corners.items[(size_t)triangles[i / 3] * 3 + i % 3]];
            largest = KILN_MAX(largest, local[i]);
        }
        parts[p].indices = kiln_accessor_of_indices(local, count, largest + 1, results);
    }
    return parts;
}

// Each level is made from the one before, so errors add up.
static void simplify_chain(const Surface *surface, const LodSettings *settings, MeshLevels *mesh, Arena *scratch,
                           Arena *results) {
    Indices from = surface->corners;
    double error_so_far = 0;
    for (uint32_t i = 0; i < settings->ratios.count; i++) {
        Level *level = &mesh->levels[mesh->level_count++];
        Indices to = {.items = KILN_ALLOC(scratch, uint32_t, from.count)};
        if (!to.items) {
            return;
        }
        const size_t target = KILN_MAX((size_t)((double)mesh->triangles * settings->ratios.items[i]), 1);
        const SimplifyGoal goal = {target * 3, .error = (float)KILN_MAX(settings->error - error_so_far, 0)};
        float error = 0;
        to.count = (uint32_t)kiln_meshopt_simplify(&surface->input, from.items, from.count, goal, to.items, &error);
        *level = (Level){settings->ratios.items[i], to.count / 3, .error = (error_so_far + error) * surface->size};
        if (to.count && to.count <= from.count * MOST_KEPT) {
            level->parts = split_by_primitive(surface, to, scratch, results);
            error_so_far += error;
            from = to;
        }
    }
}

bool kiln_simplify_mesh(const Document *document, const LodSettings *settings, MeshLevels *mesh, Arena *results) {
    Arena scratch = {0};
    Surface surface;
    if (kiln_surface_build(document, &document->meshes.items[mesh->mesh], &scratch, &surface) &&
        surface.corners.count) {
        mesh->size = surface.size;
        simplify_chain(&surface, settings, mesh, &scratch, results);
    }
    const bool ok = !scratch.failed;
    kiln_arena_free(&scratch);
    return ok;
}

static uint32_t add_level_mesh(Document *document, uint32_t source, const Level *level, uint32_t number) {
    const Mesh *full = &document->meshes.items[source];
    Mesh mesh = kiln_clone_mesh(document->storage, full);
    mesh.object.origin = KILN_NONE;
    if (mesh.object.name) {
        mesh.object.name = kiln_arena_format(kiln_document_arena(document), "%s_LOD%u", mesh.object.name, number);
    }
    uint32_t kept = 0;
    for (uint32_t p = 0; p < mesh.primitive_count; p++) {
        Primitive primitive = mesh.primitives[p];
        if (level->parts[p].indices.count) {
            primitive.indices = KILN_ADD(document, accessors, level->parts[p].indices);
            primitive.mode = MODE_TRIANGLES;
        } else if (kiln_is_simplifiable(document, full, &full->primitives[p])) {
            continue;
        }
        mesh.primitives[kept++] = primitive;
    }
    mesh.primitive_count = kept;
    return KILN_ADD(document, meshes, mesh);
}

void kiln_commit_levels(Document *document, MeshLevels *mesh) {
    uint32_t number = 0;
    for (uint32_t i = 0; i < mesh->level_count; i++) {
        if (mesh->levels[i].parts) {
            mesh->levels[i].mesh = add_level_mesh(document, mesh->mesh, &mesh->levels[i], ++number);
        }
    }
}
