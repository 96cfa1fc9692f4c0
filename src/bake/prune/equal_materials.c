// Merges equal materials. Images are compared first, then samplers, textures and materials, each with its references
// replaced by the first of their equals.
#include "bake/prune/parts.h"
#include "base/hash.h"
#include "gltf/clone.h"
#include "gltf/json.h"
#include "gltf/references.h"
#include "query/node_roles.h"

#include <string.h>

// All that sets an object apart.
typedef struct Content {
    const json_t *rest;
    Bytes bytes;
    uint32_t numbers[2];
} Content;

typedef struct Equals {
    Pruning *pruning;
    Storage copies;
    bool *is_singled_out[KIND_COUNT]; // NULL for the kinds that are not compared
    uint32_t *firsts[KIND_COUNT];
} Equals;

// Each refers only to those before it.
static const Kind COMPARED[] = {KIND_IMAGE, KIND_SAMPLER, KIND_TEXTURE, KIND_MATERIAL};

// Neither the order of keys nor the spelling of numbers counts, here or in same_json.
static uint64_t hash_json(const json_t *json) {
    if (json_is_number(json)) {
        const double number = json_number_value(json) + 0.0; // -0 becomes 0
        return kiln_hash(&number, sizeof number, 0);
    }
    if (json_is_string(json)) {
        return kiln_hash(json_string_value(json), json_string_length(json), 1);
    }
    uint64_t hash = json_is_true(json);
    for (size_t i = 0; i < json_array_size(json); i++) {
        hash += kiln_hash(&i, sizeof i, hash_json(json_array_get(json, i)));
    }
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)json, key, member) {
        hash += kiln_hash(key, strlen(key), hash_json(member));
    }
    return hash;
}

static bool same_json(const json_t *a, const json_t *b) {
    if (json_is_number(a) && json_is_number(b) && json_typeof(a) != json_typeof(b)) {
        return json_number_value(a) == json_number_value(b);
    }
    if (json_is_array(a) && json_is_array(b)) {
        bool same = json_array_size(a) == json_array_size(b);
        for (size_t i = 0; same && i < json_array_size(a); i++) {
            same = same_json(json_array_get(a, i), json_array_get(b, i));
        }
        return same;
    }
    if (!json_is_object(a) || !json_is_object(b)) {
        return kiln_json_equal(a, b);
    }
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)a, key, member) {
        if (!same_json(member, json_object_get(b, key))) {
            return false;
        }
    }
    return json_object_size(a) == json_object_size(b);
}

static uint64_t hash_content(const Content *content) {
    const uint64_t hash = kiln_hash(content->numbers, sizeof content->numbers, hash_json(content->rest));
    // Equal hashes are confirmed byte by byte, so the ends of a compressed file are enough to go by.
    const Bytes bytes = content->bytes;
    const size_t part = KILN_MIN(bytes.size, 4096);
    return part ? kiln_hash(bytes.data + bytes.size - part, part, kiln_hash(bytes.data, part, hash + bytes.size))
                : hash;
}

static bool same_content(const void *context, uint32_t first, uint32_t second) {
    const Content *a = (const Content *)context + first;
    const Content *b = (const Content *)context + second;
    return memcmp(a->numbers, b->numbers, sizeof a->numbers) == 0 && same_json(a->rest, b->rest) &&
           a->bytes.size == b->bytes.size &&
           (!a->bytes.size || a->bytes.data == b->bytes.data ||
            memcmp(a->bytes.data, b->bytes.data, a->bytes.size) == 0);
}

static uint32_t first_equal(void *context, const Reference *reference) {
    const Equals *equals = context;
    const bool is_settled = reference->kind != KIND_COUNT && equals->firsts[reference->kind];
    return is_settled ? equals->firsts[reference->kind][reference->index] : reference->index;
}

static Content content_of(Equals *equals, Kind kind, uint32_t index) {
    const Document *document = equals->pruning->document;
    const Object *object = kiln_object(document, kind, index);
    json_t *rest = json_object_size(object->rest) ? object->rest : NULL;
    if (kind == KIND_TEXTURE) {
        Texture copy = document->textures.items[index];
        copy.object.rest = kiln_clone_json(&equals->copies, rest);
        kiln_visit_object_references(&(Document){.textures = {&copy, 1, 1}}, kind, 0, first_equal, equals);
        return (Content){.rest = copy.object.rest, .numbers = {copy.source, copy.sampler}};
    }
    if (kind == KIND_MATERIAL) {
        Plain copy = {{.rest = kiln_clone_json(&equals->copies, rest)}};
        kiln_visit_object_references(&(Document){.materials = {&copy, 1, 1}}, kind, 0, first_equal, equals);
        // Games find materials by name. Where the user gives that up, later passes and Godot still read some names.
        const BakeSettings *settings = equals->pruning->settings;
        const char *name = object->name ? object->name : "";
        const bool is_leaf = object->name && kiln_globs_match(settings->options.leaves, name);
        return (Content){.rest = copy.object.rest,
                         .bytes = {(const uint8_t *)name, settings->options.merge_materials ? 0 : strlen(name)},
                         .numbers = {is_leaf, kiln_material_hints(name)}};
    }
    return (Content){.rest = rest, .bytes = kind == KIND_IMAGE ? document->images.items[index].bytes : (Bytes){0}};
}

static void find_firsts(Equals *equals, Kind kind) {
    Arena *scratch = &equals->pruning->scratch;
    const uint32_t count = kiln_object_count(equals->pruning->document, kind);
    Content *contents = KILN_ALLOC(scratch, Content, count);
    uint32_t *firsts = KILN_ALLOC(scratch, uint32_t, count);
    IndexSet set = kiln_index_set_create(scratch, count);
    for (uint32_t i = 0; !scratch->failed && i < count; i++) {
        firsts[i] = i;
        if (!equals->is_singled_out[kind][i]) {
            contents[i] = content_of(equals, kind, i);
            firsts[i] = kiln_index_set_intern(&set, i, hash_content(&contents[i]), same_content, contents);
        }
        scratch->failed |= equals->copies.arena.failed;
    }
    equals->firsts[kind] = firsts;
}

// A clip's target, and a material that an extension names: a variant's, or a level's.
static uint32_t single_out(void *context, const Reference *reference) {
    const Equals *equals = context;
    if (reference->kind != KIND_COUNT && equals->is_singled_out[reference->kind] &&
        (reference->holder == KIND_ANIMATION || (reference->kind == KIND_MATERIAL && reference->path))) {
        equals->is_singled_out[reference->kind][reference->index] = true;
    }
    return reference->index;
}

static void merge(Pruning *pruning, const uint32_t *firsts) {
    static const TableShape MERGED = {"mergedMaterials", false, {"name", "into"}};
    Document *document = pruning->document;
    for (uint32_t i = 0; i < document->materials.count; i++) {
        if (firsts[i] != i) {
            const Cell names[] = {KILN_TEXT(document->materials.items[i].object.name),
                                  KILN_TEXT(document->materials.items[firsts[i]].object.name)};
            kiln_report_add_row(pruning->report, &MERGED, names);
            pruning->merged_materials++;
        }
    }
    if (pruning->merged_materials) {
        kiln_renumber(document, KIND_MATERIAL, firsts);
    }
}

void kiln_merge_equal_materials(Pruning *pruning) {
    const Document *document = pruning->document;
    Arena *scratch = &pruning->scratch;
    if (document->materials.count < 2) {
        return;
    }
    Equals equals = {.pruning = pruning};
    for (size_t k = 0; k < KILN_COUNT_OF(COMPARED); k++) {
        equals.is_singled_out[COMPARED[k]] = KILN_ZEROED(scratch, bool, kiln_object_count(document, COMPARED[k]));
    }
    if (!scratch->failed) {
        kiln_visit_references(document, single_out, &equals);
    }
    for (size_t k = 0; !scratch->failed && k < KILN_COUNT_OF(COMPARED); k++) {
        find_firsts(&equals, COMPARED[k]);
    }
    if (!scratch->failed) {
        merge(pruning, equals.firsts[KIND_MATERIAL]);
    }
    kiln_storage_free(&equals.copies);
}
