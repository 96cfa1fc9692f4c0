#include "gltf/document.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *key;
    const char *word;
    size_t size;
} KINDS[] = {
#define KIND_ROW(NAME, Type, member, key, word) {key, word, sizeof(Type)},
    KILN_KINDS(KIND_ROW)
#undef KIND_ROW
};

void kiln_document_free(Document *document) {
#define FREE_LIST(NAME, Type, member, key, word) kiln_heap_free(document->member.items);
    KILN_KINDS(FREE_LIST)
#undef FREE_LIST
    kiln_heap_free(document->extensions_used.items);
    kiln_heap_free(document->extensions_required.items);
    kiln_heap_free(document->compression_required.items);
    *document = (Document){0};
}

void kiln_storage_free(Storage *storage) {
    for (uint32_t i = 0; i < storage->json.count; i++) {
        json_decref(storage->json.items[i]);
    }
    kiln_heap_free(storage->json.items);
    kiln_files_free(&storage->files);
    kiln_arena_free(&storage->arena);
    *storage = (Storage){0};
}

json_t *kiln_storage_keep(Storage *storage, json_t *json) {
    if (json && KILN_PUSH(storage->json, json)) {
        return json;
    }
    json_decref(json);
    storage->arena.failed = true;
    return NULL;
}

const char *kiln_kind_key(Kind kind) {
    return KINDS[kind].key;
}

const char *kiln_kind_word(Kind kind) {
    return KINDS[kind].word;
}

size_t kiln_kind_size(Kind kind) {
    return KINDS[kind].size;
}

uint32_t kiln_object_count(const Document *document, Kind kind) {
#define COUNT_OF_LIST(NAME, Type, member, key, word) document->member.count,
    const uint32_t counts[] = {KILN_KINDS(COUNT_OF_LIST)};
#undef COUNT_OF_LIST
    return counts[kind];
}

Object *kiln_object(const Document *document, Kind kind, uint32_t index) {
    switch (kind) {
#define OBJECT_CASE(NAME, Type, member, key, word)                                                                     \
    case KIND_##NAME: return &document->member.items[index].object;
        KILN_KINDS(OBJECT_CASE)
#undef OBJECT_CASE
    default: __builtin_unreachable();
    }
}

bool kiln_objects_resize(Document *document, Kind kind, uint32_t count) {
    const uint32_t before = kiln_object_count(document, kind);
    const uint32_t added = count > before ? count - before : 0;
    switch (kind) {
#define RESIZE_CASE(NAME, Type, member, key, word)                                                                     \
    case KIND_##NAME:                                                                                                  \
        if (!KILN_RESERVE(document->member, added)) {                                                                  \
            return false;                                                                                              \
        }                                                                                                              \
        document->member.count = count;                                                                                \
        break;
        KILN_KINDS(RESIZE_CASE)
#undef RESIZE_CASE
    default: __builtin_unreachable();
    }
    if (added) {
        memset(kiln_object(document, kind, before), 0, added * kiln_kind_size(kind));
    }
    return true;
}

Place kiln_place(const Document *document, Kind kind, uint32_t index) {
    return (Place){.list = kiln_kind_key(kind), .index = index, .name = kiln_object(document, kind, index)->name};
}

bool kiln_names_include(const NameList *names, const char *name) {
    for (uint32_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i], name) == 0) {
            return true;
        }
    }
    return false;
}

static void add_name(Document *document, NameList *names, const char *name) {
    if (!kiln_names_include(names, name) && !KILN_PUSH(*names, name)) {
        kiln_document_arena(document)->failed = true;
    }
}

void kiln_declare_extension(Document *document, const char *name, bool required) {
    add_name(document, &document->extensions_used, name);
    if (required) {
        add_name(document, &document->extensions_required, name);
    }
}

static void remove_name(NameList *names, const char *name) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i], name) != 0) {
            names->items[kept++] = names->items[i];
        }
    }
    names->count = kept;
}

void kiln_undeclare_extension(Document *document, const char *name) {
    remove_name(&document->extensions_used, name);
    remove_name(&document->extensions_required, name);
}

uint32_t kiln_attribute(Attributes attributes, const char *name) {
    for (uint32_t i = 0; i < attributes.count; i++) {
        if (strcmp(attributes.items[i].name, name) == 0) {
            return attributes.items[i].accessor;
        }
    }
    return KILN_NONE;
}

uint32_t kiln_attribute_of_set(Attributes attributes, const char *set, uint32_t number) {
    char name[32];
    snprintf(name, sizeof name, "%s_%u", set, number);
    return kiln_attribute(attributes, name);
}

void kiln_attribute_set(Attributes *attributes, const char *name, uint32_t accessor, Arena *arena) {
    Attribute *items = KILN_ALLOC(arena, Attribute, attributes->count + 1);
    if (!items || !name) {
        return;
    }
    uint32_t place = attributes->count;
    for (uint32_t i = 0; i < attributes->count; i++) {
        items[i] = attributes->items[i];
        place = strcmp(items[i].name, name) == 0 ? i : place;
    }
    items[place] = (Attribute){name, accessor};
    *attributes = (Attributes){items, KILN_MAX(attributes->count, place + 1)};
}
