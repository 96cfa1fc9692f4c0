#include "check/uv_moves.h"

#include "base/union_find.h"
#include "check/data/data.h"
#include "gltf/accessor.h"
#include "gltf/json.h"
#include "query/materials.h"
#include "query/scene.h"
#include "query/streams.h"

#include <string.h>

static uint32_t bit_of(uint32_t set) {
    return set < KILN_MAX_UV_SETS ? 1U << set : 0;
}

// Finds each textureInfo by its keys, so that those of unknown extensions count too. Changes nothing if `moves` is
// NULL. Returns the sets as they were.
static uint32_t visit_texcoords(json_t *json, const UvMoves *moves) {
    json_t *stated = json_object_get(json, "texCoord");
    const bool is_overridden = json_object_get(kiln_extension(json, "KHR_texture_transform"), "texCoord");
    const uint32_t set = kiln_json_index_or(json, "texCoord", 0);
    uint32_t sets = stated || (json_object_get(json, "index") && !is_overridden) ? bit_of(set) : 0;
    if (moves && moves->moving & sets && json_integer_set(stated, moves->to[set]) != 0) {
        json_real_set(stated, moves->to[set]);
    }
    for (size_t i = 0; i < json_array_size(json); i++) {
        sets |= visit_texcoords(json_array_get(json, i), moves);
    }
    for (void *member = json_object_iter(json); member; member = json_object_iter_next(json, member)) {
        if (strcmp(json_object_iter_key(member), "extras") != 0) {
            sets |= visit_texcoords(json_object_iter_value(member), moves);
        }
    }
    return sets;
}

static uint32_t join_material(const MaterialGroups *groups, uint32_t group, uint32_t material) {
    const json_t *ids =
        material == KILN_NONE ? NULL : kiln_lod_ids(groups->document->materials.items[material].object.rest);
    for (size_t i = 0; i <= json_array_size(ids); i++) {
        if (i) {
            kiln_json_to_index(json_array_get(ids, i - 1), &material);
        }
        if (material != KILN_NONE && groups->sampled[material]) {
            group = kiln_sets_join(groups->roots, group == KILN_NONE ? material : group, material);
        }
    }
    return group;
}

uint32_t kiln_uv_group_of(const MaterialGroups *groups, const Primitive *primitive) {
    uint32_t group = KILN_NONE;
    for (uint32_t choice = 0; choice < kiln_material_choices(primitive); choice++) {
        group = join_material(groups, group, kiln_material_choice(primitive, choice));
    }
    return group;
}

MaterialGroups kiln_find_uv_groups(Document *document, uint32_t max_sets, Arena *arena) {
    const uint32_t material_count = document->materials.count;
    size_t count = kiln_primitive_count(document);
    uint32_t *sampled = KILN_ALLOC(arena, uint32_t, material_count);
    uint32_t *keys = KILN_ALLOC(arena, uint32_t, KILN_MAX(count, material_count));
    MaterialGroups groups = {document, max_sets ? KILN_MIN(max_sets, KILN_MAX_UV_SETS) : KILN_MAX_UV_SETS, sampled,
                             kiln_sets_create(arena, material_count),
                             .primitives = KILN_ALLOC(arena, Primitive *, count)};
    if (!sampled || !keys || !groups.roots || !groups.primitives) {
        return groups;
    }
    for (uint32_t m = 0; m < material_count; m++) {
        sampled[m] = visit_texcoords(document->materials.items[m].object.rest, NULL);
    }
    count = 0;
    for (const Mesh *mesh = document->meshes.items; mesh && mesh < document->meshes.items + document->meshes.count;
         mesh++) {
        for (uint32_t p = 0; p < mesh->primitive_count; p++, count++) {
            groups.primitives[count] = &mesh->primitives[p];
            keys[count] = kiln_uv_group_of(&groups, &mesh->primitives[p]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        keys[i] = keys[i] == KILN_NONE ? KILN_NONE : kiln_sets_find(groups.roots, keys[i]);
    }
    groups.members = kiln_buckets_create(arena, keys, count, material_count);
    for (uint32_t m = 0; m < material_count; m++) {
        keys[m] = kiln_sets_find(groups.roots, m);
    }
    groups.materials = kiln_buckets_create(arena, keys, material_count, material_count);
    return groups;
}

uint32_t kiln_group_uv_sets(const MaterialGroups *groups, uint32_t group) {
    uint32_t sets = 0;
    for (uint32_t i = 0; i < kiln_bucket_size(&groups->materials, group); i++) {
        sets |= groups->sampled[kiln_bucket(&groups->materials, group)[i]];
    }
    return sets;
}

static Primitive *member_of(const MaterialGroups *groups, uint32_t group, uint32_t index) {
    return groups->primitives[kiln_bucket(&groups->members, group)[index]];
}

// Stream 0 is the primitive's own attributes, and its morph targets follow.
static Attributes *attributes_of(Primitive *primitive, uint32_t index) {
    return index ? &primitive->targets[index - 1] : &primitive->attributes;
}

static uint32_t count_sets(Attributes attributes) {
    uint32_t count = 0;
    while (kiln_attribute_of_set(attributes, "TEXCOORD", count) != KILN_NONE) {
        count++;
    }
    return count;
}

static bool hold_same_values(const Document *document, uint32_t first, uint32_t second, Arena *arena) {
    if (first == second || first == KILN_NONE || second == KILN_NONE) {
        return first == second;
    }
    const Accessor *a = &document->accessors.items[first], *b = &document->accessors.items[second];
    if (a->count != b->count || a->format.shape != b->format.shape) {
        return false;
    }
    Arena scratch = {0};
    const void *left = kiln_accessor_floats(a, &scratch), *right = kiln_accessor_floats(b, &scratch);
    const bool same =
        left && right && memcmp(left, right, sizeof(float) * a->count * kiln_shape_width(a->format.shape)) == 0;
    arena->failed |= !kiln_arena_finish(&scratch);
    return same;
}

static bool are_same_sets(const MaterialGroups *groups, uint32_t group, uint32_t first, uint32_t second, Arena *arena) {
    bool same = true;
    for (uint32_t i = 0; same && i < kiln_bucket_size(&groups->members, group); i++) {
        Primitive *primitive = member_of(groups, group, i);
        for (uint32_t t = 0; same && t <= primitive->target_count; t++) {
            const Attributes attributes = *attributes_of(primitive, t);
            same = hold_same_values(groups->document, kiln_attribute_of_set(attributes, "TEXCOORD", first),
                                    kiln_attribute_of_set(attributes, "TEXCOORD", second), arena);
        }
    }
    return same;
}

bool kiln_plan_uv_moves(const MaterialGroups *groups, uint32_t group, bool frees_second, Arena *arena, UvMoves *moves) {
    const uint32_t sampled = kiln_group_uv_sets(groups, group);
    const uint32_t allowed = (bit_of(groups->max_sets) - 1) & ~(frees_second ? bit_of(1) : 0);
    *moves = (UvMoves){.moving = sampled & ~allowed};
    uint32_t first_free = 2;
    for (uint32_t i = 0; moves->moving && i < kiln_bucket_size(&groups->members, group); i++) {
        first_free = KILN_MAX(first_free, count_sets(member_of(groups, group, i)->attributes));
    }
    uint32_t placed = sampled & allowed;
    uint32_t vacant = allowed & ~sampled;
    for (uint32_t set = 0; set < KILN_MAX_UV_SETS; set++) {
        moves->to[set] = (uint8_t)set;
    }
    // In order of preference: a new set, one that holds the same UVs, and one that nothing samples.
    for (uint32_t waiting = moves->moving; waiting; waiting &= waiting - 1) {
        const uint32_t set = (uint32_t)__builtin_ctz(waiting);
        const bool is_new = vacant & bit_of(first_free);
        uint32_t twins = is_new ? 0 : placed;
        while (twins && !are_same_sets(groups, group, set, (uint32_t)__builtin_ctz(twins), arena)) {
            twins &= twins - 1;
        }
        if (twins) {
            moves->to[set] = moves->to[__builtin_ctz(twins)];
        } else if (vacant) {
            moves->to[set] = (uint8_t)(is_new ? first_free++ : KILN_MAX_UV_SETS - 1 - (uint32_t)__builtin_clz(vacant));
            moves->copied |= bit_of(set);
            vacant &= ~bit_of(moves->to[set]);
            placed |= bit_of(set);
        } else {
            return false;
        }
    }
    return true;
}

// KILN_NONE removes the set. The list is copied, as primitives may share it.
static void put_set(Attributes *attributes, uint32_t set, uint32_t accessor, Arena *arena) {
    const char *name = kiln_arena_format(arena, "TEXCOORD_%u", set);
    if (name) {
        kiln_attribute_remove(attributes, name, arena);
    }
    if (accessor != KILN_NONE) {
        kiln_attribute_set(attributes, name, accessor, arena);
    }
}

static void copy_set(Primitive *primitive, uint32_t from, uint32_t to, bool swaps, Arena *arena) {
    for (uint32_t t = 0; t <= primitive->target_count; t++) {
        Attributes *attributes = attributes_of(primitive, t);
        const uint32_t displaced = kiln_attribute_of_set(*attributes, "TEXCOORD", to);
        put_set(attributes, to, kiln_attribute_of_set(*attributes, "TEXCOORD", from), arena);
        if (swaps) {
            put_set(attributes, from, displaced, arena);
        }
    }
}

uint32_t kiln_copy_to_free_uv_set(Document *document, Primitive *primitive, uint32_t set) {
    const uint32_t first_free = count_sets(primitive->attributes);
    copy_set(primitive, set, first_free, false, kiln_document_arena(document));
    return first_free;
}

static void move_set(Document *document, Primitive *primitive, uint32_t from, uint32_t to) {
    const uint32_t count = count_sets(primitive->attributes);
    if (from >= count) {
        return;
    }
    if (from == 1 && to < count) {
        kiln_copy_to_free_uv_set(document, primitive, to);
    }
    // Set numbers may have no gaps, so any between repeat it too.
    for (uint32_t set = KILN_MIN(to, count); set <= to; set++) {
        copy_set(primitive, from, set, from != 1 && to < count, kiln_document_arena(document));
    }
}

void kiln_apply_uv_moves(const MaterialGroups *groups, uint32_t group, const UvMoves *moves) {
    for (uint32_t i = 0; moves->copied && i < kiln_bucket_size(&groups->members, group); i++) {
        for (uint32_t waiting = moves->copied; waiting; waiting &= waiting - 1) {
            const uint32_t set = (uint32_t)__builtin_ctz(waiting);
            move_set(groups->document, member_of(groups, group, i), set, moves->to[set]);
        }
    }
    for (uint32_t i = 0; i < kiln_bucket_size(&groups->materials, group); i++) {
        const uint32_t material = kiln_bucket(&groups->materials, group)[i];
        visit_texcoords(groups->document->materials.items[material].object.rest, moves);
    }
}
