// Writes a level's parts into the document: their indices, and the vertices that they have beside level 0's.
#include "bake/lod/parts.h"

#include "gltf/clone.h"
#include "gltf/primitive.h"
#include "mesh/order.h"
#include "query/skinning/influences.h"

#include <assert.h>
#include <string.h>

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

// `set` is 0 for the attributes, and counts the morph targets from 1.
static Attributes attributes_of(const Primitive *primitive, uint32_t set) {
    return set ? primitive->targets[set - 1] : primitive->attributes;
}

// The surface locks what lies between primitives whose streams differ in format, so the bytes fit.
static void copy_foreign_anchors(const Document *document, const Mesh *full, uint32_t own, uint32_t set,
                                 const char *name, const LevelPart *part, Accessor *copy, Arena *arena) {
    const size_t size = kiln_element_size(copy->format);
    Arena scratch = {0};
    uint8_t *elements = NULL;
    for (size_t v = 0; !arena->failed && !scratch.failed && v < copy->count; v++) {
        const Anchor anchor = part->anchors[v];
        if (anchor.primitive == own) {
            continue;
        }
        if (!elements) {
            const Strided old = kiln_accessor_elements(copy, &scratch);
            elements = KILN_ALLOC(arena, uint8_t, copy->count * size);
            for (size_t i = 0; elements && old.data && i < copy->count; i++) {
                memcpy(elements + i * size, old.data + i * old.stride, size);
            }
        }
        const Accessor *other =
            &document->accessors.items[kiln_attribute(attributes_of(&full->primitives[anchor.primitive], set), name)];
        assert(kiln_same_format(other->format, copy->format));
        const Accessor one = kiln_accessor_gather(other, &anchor.vertex, 1, &scratch);
        const Strided element = scratch.failed ? (Strided){0} : kiln_accessor_elements(&one, &scratch);
        if (elements && element.data) {
            memcpy(elements + v * size, element.data, size);
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    if (elements && !arena->failed) {
        *copy = kiln_accessor_over(copy->format, copy->count, elements);
        if (strcmp(name, "POSITION") == 0) {
            kiln_accessor_set_bounds(copy, arena);
        }
    }
}

static void replace_values(const LevelPart *part, const char *name, Accessor *copy, Arena *arena) {
    for (WeighedStream stream = 0; stream < WEIGHED_COUNT; stream++) {
        if (part->streams[stream] && strcmp(name, KILN_WEIGHED_NAMES[stream]) == 0) {
            *copy = kiln_accessor_over(KILN_FLOATS(copy->format.shape), copy->count, part->streams[stream]);
        }
    }
    if (part->streams[WEIGHED_NORMAL] && strcmp(name, "TANGENT") == 0) {
        *copy = perpendicular_tangents(copy, part->streams[WEIGHED_NORMAL], arena);
    } else if (part->positions && strcmp(name, "POSITION") == 0) {
        *copy = kiln_accessor_over(KILN_FLOATS(SHAPE_VEC3), copy->count, part->positions);
        kiln_accessor_set_bounds(copy, arena);
    }
}

// Gives `primitive`, which is a copy of one of `full` or that one itself, the part's vertices.
static void copy_vertices(Document *document, const Mesh *full, uint32_t index, const LevelPart *part,
                          Primitive *primitive, Arena *scratch) {
    Arena *arena = kiln_document_arena(document);
    const uint32_t count = part->vertices.count;
    uint32_t *places = part->anchors ? KILN_ALLOC(scratch, uint32_t, count) : NULL;
    for (uint32_t v = 0; places && v < count; v++) {
        places[v] = part->anchors[v].primitive == index ? part->anchors[v].vertex : part->vertices.items[v];
    }
    for (uint32_t set = 0; set <= primitive->target_count; set++) {
        const Attributes attributes = attributes_of(primitive, set);
        for (Attribute *attribute = attributes.items; !arena->failed && attribute < attributes.items + attributes.count;
             attribute++) {
            const bool is_anchored = places && kiln_places_vertices(attribute->name);
            Accessor copy = kiln_accessor_gather(&document->accessors.items[attribute->accessor],
                                                 is_anchored ? places : part->vertices.items, count, arena);
            if (is_anchored && !arena->failed) {
                copy_foreign_anchors(document, full, index, set, attribute->name, part, &copy, arena);
            }
            if (set == 0 && !arena->failed) {
                replace_values(part, attribute->name, &copy, arena);
            }
            copy.object.origin = KILN_NONE;
            const uint32_t added = KILN_ADD(document, accessors, copy);
            attribute->accessor = arena->failed ? attribute->accessor : added;
        }
    }
}

static void extend_primitive(Document *document, uint32_t mesh, uint32_t index, LevelPart *const *levels,
                             uint32_t count, Arena *scratch) {
    Arena *arena = kiln_document_arena(document);
    const Mesh *full = &document->meshes.items[mesh];
    Primitive *primitive = &full->primitives[index];
    const uint32_t stored = kiln_vertex_count(document, primitive);
    size_t total = stored;
    for (uint32_t level = 0; level < count; level++) {
        total += levels[level][index].extends_level_0 ? levels[level][index].vertices.count : 0;
    }
    if (total == stored) {
        return;
    }
    Anchor *anchors = KILN_ALLOC(scratch, Anchor, total);
    LevelPart all = {.vertices = {KILN_ALLOC(scratch, uint32_t, total), stored}, .anchors = anchors};
    if (scratch->failed) {
        return;
    }
    for (uint32_t v = 0; v < stored; v++) {
        anchors[all.vertices.items[v] = v] = (Anchor){index, v};
    }
    if (primitive->indices == KILN_NONE) {
        primitive->indices = KILN_ADD(document, accessors, kiln_accessor_of_index_list(all.vertices, arena));
    }
    for (uint32_t level = 0; level < count; level++) {
        LevelPart *part = &levels[level][index];
        for (uint32_t i = 0; part->extends_level_0 && i < part->indices.count; i++) {
            part->indices.items[i] += part->indices.items[i] >= stored ? all.vertices.count - stored : 0;
        }
        for (uint32_t v = 0; part->extends_level_0 && v < part->vertices.count; v++) {
            anchors[all.vertices.count] = part->anchors[v];
            all.vertices.items[all.vertices.count++] = part->vertices.items[v];
        }
        *part = part->extends_level_0 ? (LevelPart){.indices = part->indices} : *part;
    }
    copy_vertices(document, full, index, &all, primitive, scratch);
}

void kiln_parts_extend_mesh(Document *document, uint32_t mesh, LevelPart *const *levels, uint32_t count) {
    Arena *arena = kiln_document_arena(document);
    for (uint32_t p = 0; !arena->failed && p < document->meshes.items[mesh].primitive_count; p++) {
        Arena scratch = {0};
        extend_primitive(document, mesh, p, levels, count, &scratch);
        arena->failed |= !kiln_arena_finish(&scratch);
    }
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

static void fill_primitive(Document *document, const Mesh *full, uint32_t index, LevelPart part, const Folding *folding,
                           uint32_t joint_count, Primitive *primitive) {
    assert(!part.extends_level_0);
    Arena scratch = {0};
    Arena *arena = kiln_document_arena(document);
    if (folding && part.indices.count == 0) {
        part.indices = kiln_primitive_indices(document, primitive, &scratch);
    }
    if (folding && part.vertices.count == 0) {
        part = with_own_vertices(document, primitive, part, &scratch);
    }
    if (part.vertices.count && !scratch.failed) {
        copy_vertices(document, full, index, &part, primitive, &scratch);
    }
    if (part.card_of && !scratch.failed && !arena->failed) {
        grow_primitive(document, primitive, &part);
    }
    const Influences influences = folding && !scratch.failed && !arena->failed
                                      ? kiln_influences_read_all(document, primitive, joint_count, &scratch)
                                      : (Influences){0};
    if (influences.width && !scratch.failed) {
        kiln_influences_fold(&influences, folding->table);
        kiln_influences_store(document, &influences, primitive);
    }
    if (part.indices.count && !scratch.failed && !arena->failed) {
        primitive->indices = KILN_ADD(document, accessors, kiln_accessor_of_index_list(part.indices, arena));
        primitive->mode = kiln_draws_triangles(primitive) ? MODE_TRIANGLES : primitive->mode;
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

Mesh kiln_parts_make_mesh(Document *document, uint32_t source, const LevelPart *parts, const Folding *folding,
                          uint32_t joint_count) {
    const Mesh *full = &document->meshes.items[source];
    Mesh mesh = kiln_clone_mesh(document->storage, full);
    uint32_t kept = 0;
    for (uint32_t p = 0; !kiln_document_arena(document)->failed && p < mesh.primitive_count; p++) {
        if (parts[p].indices.count || !kiln_is_workable(document, full, &full->primitives[p])) {
            mesh.primitives[kept] = mesh.primitives[p];
            fill_primitive(document, full, p, parts[p], folding, joint_count, &mesh.primitives[kept++]);
        }
    }
    mesh.primitive_count = kept;
    return mesh;
}
