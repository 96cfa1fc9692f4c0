// Frees TEXCOORD_1 for the lightmap, where a material samples it.
#include "base/union_find.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "passes/lightmap/plan.h"

#include <string.h>

// Every textureInfo has a texCoord, and so does KHR_texture_transform, in any extension. Points those that sample set 1
// at `set` unless that is 1, and returns whether there are any.
static bool retarget(json_t *json, uint32_t set) {
    bool found = kiln_json_index_or(json, "texCoord", 0) == 1;
    if (found && set != 1 && json_integer_set(json_object_get(json, "texCoord"), set) != 0) {
        json_real_set(json_object_get(json, "texCoord"), set);
    }
    for (size_t i = 0; i < json_array_size(json); i++) {
        found |= retarget(json_array_get(json, i), set);
    }
    for (void *member = json_object_iter(json); member; member = json_object_iter_next(json, member)) {
        found |= strcmp(json_object_iter_key(member), "extras") != 0 && retarget(json_object_iter_value(member), set);
    }
    return found;
}

// Materials that meet on a primitive, as variants or levels, must agree on the new set: they form a family.
typedef struct Families {
    const Document *document;
    uint32_t *sets;
    bool *samples;       // for each material
    bool *moves;         // for each family: whether a lightmapped primitive has one of its materials
    uint32_t *set_count; // the most that any primitive of the family has, and so its first free set
} Families;

static uint32_t join_material(const Families *families, uint32_t family, uint32_t material) {
    const json_t *ids =
        material == KILN_NONE
            ? NULL
            : json_object_get(kiln_extension(families->document->materials.items[material].object.rest, KILN_MSFT_LOD),
                              "ids");
    for (size_t i = 0; i <= json_array_size(ids); i++) {
        if (i) {
            kiln_json_to_index(json_array_get(ids, i - 1), &material);
        }
        if (material != KILN_NONE && families->samples[material]) {
            family = kiln_sets_join(families->sets, family == KILN_NONE ? material : family, material);
        }
    }
    return family;
}

// KILN_NONE when none of the primitive's materials samples set 1.
static uint32_t family_of(const Families *families, const Primitive *primitive) {
    const json_t *mappings = json_object_get(kiln_extension(primitive->rest, KILN_VARIANTS), "mappings");
    uint32_t family = join_material(families, KILN_NONE, primitive->material);
    for (size_t i = 0; i < json_array_size(mappings); i++) {
        family =
            join_material(families, family, kiln_json_index_or(json_array_get(mappings, i), "material", KILN_NONE));
    }
    return family;
}

static uint32_t count_sets(Attributes attributes) {
    uint32_t count = 0;
    while (kiln_attribute_of_set(attributes, "TEXCOORD", count) != KILN_NONE) {
        count++;
    }
    return count;
}

// Set numbers may have no gaps, so any between repeat it too.
static void repeat_second_set(Attributes *attributes, uint32_t first, uint32_t last, Arena *arena) {
    const uint32_t accessor = kiln_attribute(*attributes, "TEXCOORD_1");
    Attribute *items =
        accessor == KILN_NONE ? NULL : KILN_ALLOC(arena, Attribute, attributes->count + last - first + 1);
    if (items) {
        attributes->items = memcpy(items, attributes->items, attributes->count * sizeof *items);
        for (uint32_t set = first; set <= last; set++) {
            const char *name = kiln_arena_format(arena, "TEXCOORD_%u", set);
            if (name && kiln_attribute(*attributes, name) == KILN_NONE) {
                items[attributes->count++] = (Attribute){name, accessor};
            }
        }
    }
}

typedef enum Round {
    ROUND_JOIN,
    ROUND_COUNT,
    ROUND_MOVE,
} Round;

// Returns whether the primitive has a TEXCOORD_1 that is about to be lost.
static bool visit_primitive(const Families *families, Primitive *primitive, bool is_lightmapped, Round round) {
    const uint32_t family = family_of(families, primitive);
    const uint32_t count = count_sets(primitive->attributes);
    if (family != KILN_NONE && round == ROUND_COUNT) {
        families->set_count[family] = KILN_MAX(families->set_count[family], count);
        families->moves[family] |= is_lightmapped && count > 1;
    } else if (family != KILN_NONE && round == ROUND_MOVE && families->moves[family]) {
        for (uint32_t set = 0; set <= primitive->target_count; set++) {
            repeat_second_set(set ? &primitive->targets[set - 1] : &primitive->attributes, count,
                              families->set_count[family], kiln_document_arena(families->document));
        }
    }
    return is_lightmapped && family == KILN_NONE && count > 1;
}

void kiln_move_sampled_uvs(Document *document, const bool *is_lightmapped, Report *report) {
    Arena scratch = {0};
    const uint32_t count = document->materials.count;
    const Families families = {document, kiln_sets_create(&scratch, count), KILN_ALLOC(&scratch, bool, count),
                               KILN_ZEROED(&scratch, bool, count), KILN_ZEROED(&scratch, uint32_t, count)};
    const bool is_allocated = families.sets && families.samples && families.moves && families.set_count;
    for (uint32_t m = 0; is_allocated && m < count; m++) {
        families.samples[m] = retarget(document->materials.items[m].object.rest, 1);
    }
    uint32_t replaced = 0;
    for (Round round = ROUND_JOIN; is_allocated && round <= ROUND_MOVE; round++) {
        replaced = 0;
        for (uint32_t m = 0; m < document->meshes.count; m++) {
            const Mesh *mesh = &document->meshes.items[m];
            for (uint32_t p = 0; p < mesh->primitive_count; p++) {
                replaced +=
                    visit_primitive(&families, &mesh->primitives[p],
                                    is_lightmapped[m] && kiln_is_workable(document, mesh, &mesh->primitives[p]), round);
            }
        }
    }
    for (uint32_t m = 0; is_allocated && m < count; m++) {
        const uint32_t family = kiln_sets_find(families.sets, m);
        if (families.samples[m] && families.moves[family]) {
            retarget(document->materials.items[m].object.rest, families.set_count[family]);
            kiln_diagnose(report, CODE_UV_SET_MOVED, kiln_place(document, KIND_MATERIAL, m),
                          "the UVs that the material samples move from TEXCOORD_1 to TEXCOORD_%u",
                          families.set_count[family]);
        }
    }
    if (replaced) {
        kiln_diagnose(report, CODE_UV_SET_REPLACED, KILN_WHOLE_FILE,
                      "lightmap UVs replace the TEXCOORD_1 of %u primitive%s, which no material samples", replaced,
                      kiln_plural(replaced));
    }
    kiln_document_arena(document)->failed |= scratch.failed;
    kiln_arena_free(&scratch);
}
