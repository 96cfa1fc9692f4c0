#include "bake/lod/grown.h"

#include "base/buckets.h"
#include "gltf/primitive.h"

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
    results->failed |= scratch.failed;
    kiln_arena_free(&scratch);
}

void kiln_part_grow(LevelPart *part, const uint32_t *cards, const Growth *growths, Arena *results) {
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

static void grow_positions(const LevelPart *part, float *positions) {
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
        (is_morph ? grow_offsets : grow_positions)(part, after);
        Accessor grown = kiln_accessor_over(KILN_FLOATS(SHAPE_VEC3), part->vertices.count, after);
        kiln_accessor_set_bounds(&grown, arena);
        attribute->accessor = KILN_ADD(document, accessors, grown);
    }
}

void kiln_grow_primitive(Document *document, Primitive *primitive, const LevelPart *part) {
    for (uint32_t set = 0; set <= primitive->target_count; set++) {
        const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
        for (Attribute *attribute = attributes.items; attribute < attributes.items + attributes.count; attribute++) {
            if (strcmp(attribute->name, "POSITION") == 0 && !kiln_document_arena(document)->failed) {
                grow_stream(document, attribute, part, set > 0);
            }
        }
    }
}
