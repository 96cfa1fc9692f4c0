// Sorts a level's triangles back into their primitives, gives those new normals or enlarged leaf cards where they need
// them, and adds them to the document as a mesh.
#include "bake/lod/parts.h"

#include "base/buckets.h"
#include "gltf/clone.h"
#include "gltf/primitive.h"
#include "mesh/order.h"
#include "query/skinning/influences.h"

#include <string.h>

// Cards that touch may share a vertex, which then goes two ways.
static void number_vertices(LevelPart *part, const uint32_t *cards, uint32_t *card_of, Arena *results) {
    Arena scratch = {0};
    uint32_t highest = 0;
    for (uint32_t i = 0; i < part->indices.count; i++) {
        highest = KILN_MAX(part->indices.items[i], highest);
    }
    uint32_t *latest = kiln_unset_indices(&scratch, (size_t)highest + 1);
    part->vertices.items = KILN_ALLOC(results, uint32_t, part->indices.count);
    for (uint32_t i = 0; latest && part->vertices.items && i < part->indices.count; i++) {
        const uint32_t source = part->indices.items[i];
        if (latest[source] == KILN_NONE || card_of[latest[source]] != cards[i]) {
            latest[source] = part->vertices.count++;
            part->vertices.items[latest[source]] = source;
            card_of[latest[source]] = cards[i];
        }
        part->indices.items[i] = latest[source];
    }
    results->failed |= !kiln_arena_finish(&scratch);
}

// Gives a part vertices of its own if it has enlarged cards. `cards` is for each index, and `growths` for each card.
static void grow_part(LevelPart *part, const uint32_t *cards, const Growth *growths, Arena *results) {
    bool has_cards = false;
    for (uint32_t i = 0; i < part->indices.count; i++) {
        has_cards |= cards[i] != KILN_NONE && !kiln_growth_is_none(&growths[cards[i]]);
    }
    // A part that has its own vertices already has one for each corner.
    uint32_t *card_of = has_cards ? KILN_COPY(results, uint32_t, cards, part->indices.count) : NULL;
    if (card_of && part->vertices.count == 0) {
        number_vertices(part, cards, card_of, results);
    }
    part->card_of = card_of;
    part->growths = growths;
}

void kiln_part_grow_positions(const LevelPart *part, float *positions) {
    for (size_t v = 0; v < part->vertices.count; v++) {
        if (part->card_of[v] != KILN_NONE) {
            kiln_vec3_store(positions + v * 3,
                            kiln_grow_point(&part->growths[part->card_of[v]], kiln_vec3_load(positions + v * 3)));
        }
    }
}

// A card moves as far as it did, and turns or shrinks by as much. Its vertices are consecutive.
static void grow_offsets(const LevelPart *part, float *offsets) {
    for (size_t first = 0, end = 0; first < part->vertices.count; first = end) {
        const uint32_t card = part->card_of[first];
        Vec3 sum = {0};
        for (; end < part->vertices.count && part->card_of[end] == card; end++) {
            sum = kiln_add(sum, kiln_vec3_load(offsets + end * 3));
        }
        const Vec3 mean = kiln_scale(sum, 1 / (double)(end - first));
        for (size_t v = first; card != KILN_NONE && v < end; v++) {
            const Vec3 own = kiln_sub(kiln_vec3_load(offsets + v * 3), mean);
            kiln_vec3_store(offsets + v * 3, kiln_add(mean, kiln_symmetric_apply(&part->growths[card].stretch, own)));
        }
    }
}

// The result is in floats, as grown cards do not lie on a quantised mesh's grid.
static void grow_stream(Document *document, Attribute *attribute, const LevelPart *part, bool is_morph) {
    Arena *arena = kiln_document_arena(document);
    const float *before = kiln_accessor_floats(&document->accessors.items[attribute->accessor], arena);
    float *after = before ? KILN_COPY(arena, float, before, (size_t)part->vertices.count * 3) : NULL;
    if (after) {
        (is_morph ? grow_offsets : kiln_part_grow_positions)(part, after);
        Accessor grown = kiln_accessor_over(KILN_FLOATS(SHAPE_VEC3), part->vertices.count, after);
        kiln_accessor_set_bounds(&grown, arena);
        attribute->accessor = KILN_ADD(document, accessors, grown);
    }
}

// Moves the positions of a primitive that has the part's vertices, and stretches its morph targets to match.
static void grow_primitive(Document *document, Primitive *primitive, const LevelPart *part) {
    for (uint32_t set = 0; set <= primitive->target_count; set++) {
        const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
        for (Attribute *attribute = attributes.items; attribute < attributes.items + attributes.count; attribute++) {
            if (strcmp(attribute->name, "POSITION") == 0 && !kiln_document_arena(document)->failed) {
                grow_stream(document, attribute, part, set > 0);
            }
        }
    }
}

// The cosine of one degree.
static const double SAME_DIRECTION = 0.99985;

static double agreement(const LodSurface *surface, uint32_t vertex, Vec3 face) {
    return kiln_dot(kiln_normalize(kiln_vec3_load(surface->normals + (size_t)vertex * 3)), face);
}

// A collapse across a hard edge can leave a corner with the normal of the face next door.
static uint32_t best_normal_variant(const LodSurface *surface, uint32_t vertex, Vec3 face, double margin) {
    enum {
        MAX_TRIED = 32
    };
    uint32_t best = vertex;
    double to_beat = surface->next_variant[vertex] == vertex ? 0 : agreement(surface, vertex, face) + margin;
    for (uint32_t variant = surface->next_variant[vertex], tried = 0; variant != vertex && tried < MAX_TRIED;
         variant = surface->next_variant[variant], tried++) {
        const double score = agreement(surface, variant, face);
        best = score > to_beat ? variant : best;
        to_beat = KILN_MAX(score, to_beat);
    }
    return best;
}

static void give_own_vertices(LevelPart *part, const float *face_normals, Arena *results) {
    uint32_t *indices = KILN_ALLOC(results, uint32_t, part->indices.count);
    float *normals = KILN_ALLOC(results, float, (size_t)part->indices.count * 3);
    for (uint32_t i = 0; indices && normals && i < part->indices.count; i++) {
        indices[i] = i;
        memcpy(normals + (size_t)i * 3, face_normals + (size_t)(i / 3) * 3, 3 * sizeof(float));
    }
    *part = (LevelPart){{indices, part->indices.count}, part->indices, .normals = normals};
}

static LevelPart build_part(const LodSurface *surface, uint32_t index, const uint32_t *all_indices, Indices chosen,
                            Arena *scratch, Arena *results) {
    const SoupPatch *patch = &surface->soup.patches[index];
    const bool is_faceted = surface->is_faceted[index];
    LevelPart part = {.indices = {KILN_ALLOC(results, uint32_t, (size_t)chosen.count * 3), chosen.count * 3}};
    float *face_normals = KILN_ALLOC(scratch, float, is_faceted ? (size_t)chosen.count * 3 : 0);
    bool needs_new_normals = false;
    for (size_t t = 0; part.indices.items && face_normals && t < chosen.count; t++) {
        const uint32_t *indices = all_indices + (size_t)chosen.items[t] * 3;
        bool has_choice = is_faceted;
        for (size_t c = 0; c < 3; c++) {
            has_choice |= surface->next_variant[surface->original_of[indices[c]]] != surface->original_of[indices[c]];
        }
        const Vec3 face = has_choice ? kiln_normalize(kiln_triangle_normal(surface->positions, indices)) : (Vec3){0};
        const bool has_area = kiln_dot(face, face) > 0;
        for (size_t c = 0; c < 3; c++) {
            const uint32_t vertex =
                best_normal_variant(surface, surface->original_of[indices[c]], face, is_faceted ? 0 : 0.2);
            part.indices.items[t * 3 + c] = patch->sources.items[vertex - patch->first_vertex];
            needs_new_normals |= is_faceted && has_area && agreement(surface, vertex, face) < SAME_DIRECTION;
        }
        if (is_faceted) {
            kiln_vec3_store(face_normals + t * 3, has_area ? face : (Vec3){0, 1, 0});
        }
    }
    if (needs_new_normals) {
        give_own_vertices(&part, face_normals, results);
    }
    return part;
}

static const uint32_t *cards_of_corners(const uint32_t *card_of, Triangles triangles, Indices chosen, Arena *scratch) {
    uint32_t *cards = KILN_ALLOC(scratch, uint32_t, (size_t)chosen.count * 3);
    for (size_t i = 0; cards && i < (size_t)chosen.count * 3; i++) {
        cards[i] = card_of[triangles.indices[(size_t)chosen.items[i / 3] * 3]];
    }
    return cards;
}

LevelPart *kiln_parts_build(const LodSurface *surface, Triangles triangles, const uint32_t *card_of,
                            const Growth *growths, Arena *results) {
    Arena scratch = {0};
    const uint32_t count = surface->soup.mesh->primitive_count;
    uint32_t *owners = KILN_ALLOC(&scratch, uint32_t, triangles.count);
    LevelPart *parts = KILN_ZEROED(results, LevelPart, count);
    for (size_t t = 0; owners && t < triangles.count; t++) {
        // The borders between patches are protected, so a triangle's corners agree.
        const uint32_t *indices = triangles.indices + t * 3;
        const uint32_t *patch_of = surface->patch_of;
        const bool agree = patch_of[indices[0]] == patch_of[indices[1]] && patch_of[indices[1]] == patch_of[indices[2]];
        owners[t] = agree ? patch_of[indices[0]] : KILN_NONE;
    }
    const Buckets buckets = kiln_buckets_create(&scratch, owners, owners ? triangles.count : 0, count);
    for (uint32_t p = 0; parts && !scratch.failed && p < count; p++) {
        const Indices chosen = {(uint32_t *)kiln_bucket(&buckets, p), kiln_bucket_size(&buckets, p)};
        parts[p] = build_part(surface, p, triangles.indices, chosen, &scratch, results);
        const uint32_t *cards = growths ? cards_of_corners(card_of, triangles, chosen, &scratch) : NULL;
        if (cards && !scratch.failed && !results->failed) {
            grow_part(&parts[p], cards, growths, results);
        }
    }
    results->failed |= !kiln_arena_finish(&scratch);
    return results->failed ? NULL : parts;
}

static Accessor perpendicular_tangents(const Accessor *old, const float *normals, Arena *arena) {
    const float *before = kiln_accessor_floats(old, arena);
    float *after = before ? KILN_COPY(arena, float, before, (size_t)old->count * 4) : NULL;
    for (size_t v = 0; after && v < old->count; v++) {
        const Vec3 normal = kiln_vec3_load(normals + v * 3);
        Vec3 tangent = kiln_vec3_load(before + v * 4);
        tangent = kiln_sub(tangent, kiln_scale(normal, kiln_dot(normal, tangent)));
        if (!(kiln_length(tangent) > 1e-6 && isfinite(kiln_length(tangent)))) {
            tangent = kiln_cross(normal, fabs(normal.x) < 0.5 ? (Vec3){1, 0, 0} : (Vec3){0, 1, 0});
        }
        kiln_vec3_store(after + v * 4, kiln_normalize(tangent));
    }
    return kiln_accessor_over(KILN_FLOATS(SHAPE_VEC4), old->count, after);
}

static void copy_vertices(Document *document, Primitive *primitive, Indices vertices, const float *normals) {
    Arena *arena = kiln_document_arena(document);
    const Indices streams = {KILN_ALLOC(arena, uint32_t, kiln_stream_count(primitive)), kiln_stream_count(primitive)};
    if (!streams.items) {
        return;
    }
    kiln_list_streams(primitive, streams.items);
    Accessor *copies = kiln_remap_vertices(document, streams, vertices.items, vertices.count, arena);
    for (uint32_t i = 0; !arena->failed && i < streams.count; i++) {
        const char *name = normals && i < primitive->attributes.count ? primitive->attributes.items[i].name : "";
        if (strcmp(name, "NORMAL") == 0) {
            copies[i] = kiln_accessor_over(KILN_FLOATS(SHAPE_VEC3), vertices.count, normals);
        } else if (strcmp(name, "TANGENT") == 0) {
            copies[i] = perpendicular_tangents(&copies[i], normals, arena);
        }
        copies[i].object.origin = KILN_NONE;
        streams.items[i] = KILN_ADD(document, accessors, copies[i]);
    }
    kiln_set_streams(primitive, streams.items);
}

// New weights for all of level 0's vertices would cost more than a copy of the few that the level uses.
static LevelPart with_own_vertices(const Document *document, const Primitive *primitive, LevelPart part,
                                   Arena *scratch) {
    Numbering used = kiln_numbering_start(kiln_vertex_count(document, primitive), scratch);
    part.indices.items = KILN_COPY(scratch, uint32_t, part.indices.items, part.indices.count);
    if (!scratch->failed) {
        kiln_numbering_apply(&used, part.indices.items, part.indices.count);
        part.vertices = (Indices){used.old_of_new, used.count};
    }
    return part;
}

static void fill_primitive(Document *document, Primitive *primitive, LevelPart part, const Folding *folding,
                           uint32_t joint_count) {
    Arena scratch = {0};
    Arena *arena = kiln_document_arena(document);
    if (folding && part.indices.count == 0) {
        part.indices = kiln_primitive_indices(document, primitive, &scratch);
    }
    if (folding && part.vertices.count == 0) {
        part = with_own_vertices(document, primitive, part, &scratch);
    }
    const Influences influences = folding && !scratch.failed
                                      ? kiln_influences_read(document, primitive, part.vertices, joint_count, &scratch)
                                      : (Influences){0};
    if (part.vertices.count && !scratch.failed) {
        copy_vertices(document, primitive, part.vertices, part.normals);
    }
    if (part.card_of && !scratch.failed && !arena->failed) {
        grow_primitive(document, primitive, &part);
    }
    if (influences.width && !scratch.failed && !arena->failed) {
        kiln_influences_fold(&influences, folding->table);
        kiln_influences_store(document, &influences, primitive);
    }
    if (part.indices.count && !scratch.failed && !arena->failed) {
        primitive->indices = KILN_ADD(document, accessors, kiln_accessor_of_index_list(part.indices, arena));
        primitive->mode = kiln_draws_triangles(primitive) ? MODE_TRIANGLES : primitive->mode;
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

uint32_t kiln_parts_add_mesh(Document *document, uint32_t source, const LevelPart *parts, const Folding *folding,
                             uint32_t joint_count) {
    const Mesh *full = &document->meshes.items[source];
    Mesh mesh = kiln_clone_mesh(document->storage, full);
    mesh.object.origin = source;
    uint32_t kept = 0;
    for (uint32_t p = 0; !kiln_document_arena(document)->failed && p < mesh.primitive_count; p++) {
        if (parts[p].indices.count || !kiln_is_workable(document, full, &full->primitives[p])) {
            mesh.primitives[kept] = mesh.primitives[p];
            fill_primitive(document, &mesh.primitives[kept++], parts[p], folding, joint_count);
        }
    }
    mesh.primitive_count = kept;
    return KILN_ADD(document, meshes, mesh);
}
