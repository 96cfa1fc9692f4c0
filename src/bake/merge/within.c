// Joins the primitives of one mesh, which move and deform together whatever node draws them.
#include "bake/merge/plan.h"
#include "base/buckets.h"
#include "gltf/channels.h"
#include "query/materials.h"
#include "query/node_roles.h"
#include "query/scene.h"

static bool *find_locked_meshes(const Document *document, const BakeSettings *settings, Arena *arena) {
    const Roles *roles =
        kiln_scene_view(document, (SceneRequest){.parts = SCENE_MESH_ROLES, .skip = settings->options.skip}, arena)
            .mesh_roles;
    bool *locked = kiln_find_animated(document, KIND_MESH, false, arena);
    for (uint32_t m = 0; !arena->failed && m < document->meshes.count; m++) {
        locked[m] |= !kiln_may_change_geometry(roles[m]) || (roles[m] & ROLE_REFERENCED) ||
                     kiln_is_marked_unmerged(&document->meshes.items[m]);
    }
    return locked;
}

// For each part, the first of those that it joins.
static uint32_t *find_leaders(MergeParts *parts, const bool *locked, Arena *arena) {
    uint32_t *leaders = kiln_unset_indices(arena, parts->count);
    uint32_t *open = kiln_unset_indices(arena, parts->count); // for each layout, its latest leader
    for (uint32_t m = 0; !arena->failed && m < parts->document->meshes.count; m++) {
        uint32_t last_blended = KILN_NONE;
        for (uint32_t p = parts->firsts[m]; !locked[m] && p < parts->firsts[m + 1]; p++) {
            MergePart *part = &parts->items[p];
            const bool blends = kiln_primitive_blends(parts->document, part->primitive);
            const uint32_t leader = part->layout == KILN_NONE ? KILN_NONE : open[part->layout];
            // What is blended keeps its order, so it cannot pass another blended primitive.
            const bool joins = leader != KILN_NONE && leader >= parts->firsts[m] && (!blends || leader == last_blended);
            leaders[p] = joins ? leader : p;
            last_blended = blends ? leaders[p] : last_blended;
            if (joins) {
                part->is_wanted = parts->items[leader].is_wanted = true;
            } else if (part->layout != KILN_NONE) {
                open[part->layout] = p;
            }
        }
    }
    return leaders;
}

// In the order of their first parts. The parts that are in none are left unwanted.
static uint32_t form_batches(MergeParts *parts, const Buckets *groups, MergeBatch *batches, Arena *arena) {
    uint32_t count = 0;
    for (uint32_t leader = 0; leader < parts->count; leader++) {
        const uint32_t size = kiln_bucket_size(groups, leader);
        MergePiece *pieces = size > 1 ? KILN_ALLOC(arena, MergePiece, size) : NULL;
        if (!pieces) {
            continue;
        }
        for (uint32_t i = 0; i < size; i++) {
            pieces[i] = (MergePiece){kiln_bucket(groups, leader)[i], NULL};
        }
        batches[count] = (MergeBatch){.pieces = pieces, .count = size};
        const bool fits = kiln_batch_fits(parts, &batches[count]);
        for (uint32_t i = 0; i < size; i++) {
            parts->items[pieces[i].part].is_wanted = fits;
        }
        count += fits;
    }
    return count;
}

static void commit(Document *document, const MergeParts *parts, const MergeBatch *batches, uint32_t count,
                   MergeCounts *counts) {
    for (uint32_t m = 0, next = 0; next < count; m++) {
        Mesh *mesh = &document->meshes.items[m];
        if (batches[next].pieces[0].part >= parts->firsts[m + 1]) {
            continue;
        }
        Primitive *primitives = KILN_ALLOC(kiln_document_arena(document), Primitive, mesh->primitive_count);
        if (!primitives) {
            return;
        }
        mesh->primitives = primitives;
        mesh->primitive_count = 0;
        for (uint32_t p = parts->firsts[m]; p < parts->firsts[m + 1]; p++) {
            if (next < count && batches[next].pieces[0].part == p) {
                counts->pieces += batches[next].count;
                counts->batches++;
                primitives[mesh->primitive_count++] = kiln_commit_batch(document, parts, &batches[next++]);
            } else if (!parts->items[p].is_wanted) {
                primitives[mesh->primitive_count++] = *parts->items[p].primitive;
            }
        }
    }
}

static bool merge(const Work *work, const BakeSettings *settings, Document *document, MergeCounts *counts,
                  Arena *scratch) {
    MergeParts parts = kiln_list_parts(document, scratch);
    const uint32_t *leaders = find_leaders(&parts, find_locked_meshes(document, settings, scratch), scratch);
    if (scratch->failed) {
        return false;
    }
    const Buckets groups = kiln_buckets_create(scratch, leaders, parts.count, parts.count);
    MergeBatch *batches = KILN_ALLOC(scratch, MergeBatch, parts.count / 2);
    if (scratch->failed || !kiln_read_parts(work, &parts, scratch)) {
        return false;
    }
    const uint32_t count = form_batches(&parts, &groups, batches, scratch);
    if (scratch->failed || !kiln_join_batches(work, &parts, batches, count)) {
        return false;
    }
    commit(document, &parts, batches, count, counts);
    return !kiln_document_arena(document)->failed;
}

static bool has_several_primitives(const Document *document) {
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        if (document->meshes.items[m].primitive_count > 1) {
            return true;
        }
    }
    return false;
}

bool *kiln_find_joinable_meshes(const Document *document, const BakeSettings *settings, Arena *arena) {
    bool *joinable = KILN_ZEROED(arena, bool, document->meshes.count);
    if (!has_several_primitives(document)) {
        return joinable;
    }
    MergeParts parts = kiln_list_parts(document, arena);
    find_leaders(&parts, find_locked_meshes(document, settings, arena), arena);
    for (uint32_t m = 0; !arena->failed && m < document->meshes.count; m++) {
        for (uint32_t p = parts.firsts[m]; p < parts.firsts[m + 1]; p++) {
            joinable[m] |= parts.items[p].is_wanted;
        }
    }
    return joinable;
}

bool kiln_merge_within_meshes(const Work *work, const BakeSettings *settings, Document *document, MergeCounts *counts) {
    Arena scratch = {0};
    const bool ok = !has_several_primitives(document) || merge(work, settings, document, counts, &scratch);
    kiln_arena_free(&scratch);
    return ok;
}
