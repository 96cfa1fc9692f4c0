// Stores equal accessor and image bytes once. The objects themselves merge only when nothing tells them apart.
#include "bake/passes.h"
#include "base/hash.h"
#include "gltf/accessor.h"
#include "gltf/json.h"
#include "gltf/references.h"
#include "gltf/write/packing.h"

#include <string.h>

typedef struct Deduplication {
    Document *document;
    Kind kind;
    const Usage *usages; // of accessors
    const bool *referenced;
    uint64_t *hashes;
    uint32_t *same_bytes_as;
    // Under --compress, the accessors that are only triangle lists. The codec may start a triangle at any corner, so
    // lists that differ only in that would be equal on the next bake.
    const bool *may_rotate;
} Deduplication;

static uint64_t hash_accessor(const Accessor *accessor, Arena *results) {
    const size_t size = kiln_element_size(accessor->format);
    uint64_t hash = accessor->count;
    if (accessor->sparse) {
        hash = kiln_hash(accessor->sparse->indices, accessor->sparse->count * sizeof(uint32_t), hash);
        hash = kiln_hash(accessor->sparse->values, accessor->sparse->count * size, hash);
    }
    if (!accessor->data || accessor->stride == size) {
        return accessor->data ? kiln_hash(accessor->data, accessor->count * size, hash) : hash;
    }
    Arena scratch = {0};
    uint8_t *tight = kiln_arena_alloc(&scratch, accessor->count, size);
    for (size_t i = 0; tight && i < accessor->count; i++) {
        memcpy(tight + i * size, accessor->data + i * accessor->stride, size);
    }
    hash = tight ? kiln_hash(tight, accessor->count * size, hash) : 0;
    results->failed |= !kiln_arena_finish(&scratch);
    return hash;
}

static uint32_t index_at(const Accessor *accessor, size_t i) {
    uint32_t index = 0;
    memcpy(&index, accessor->data + i * accessor->stride, kiln_element_size(accessor->format));
    return index;
}

// A sample of the triangles is enough, as equal hashes are confirmed.
static uint64_t hash_triangles(const Accessor *list) {
    uint64_t hash = list->count;
    for (size_t i = 0; i < list->count; i += (size_t)3 * (list->count / 1024 + 1)) {
        hash = hash * 1000003 + index_at(list, i) + index_at(list, i + 1) + index_at(list, i + 2);
    }
    return kiln_hash(&hash, sizeof hash, 0);
}

static bool same_triangles(const Accessor *a, const Accessor *b) {
    bool same = kiln_same_format(a->format, b->format) && a->count == b->count;
    for (size_t i = 0; same && i < a->count; i += 3) {
        same = false;
        for (size_t k = 0; !same && k < 3; k++) {
            same = index_at(a, i) == index_at(b, i + k) && index_at(a, i + 1) == index_at(b, i + (k + 1) % 3) &&
                   index_at(a, i + 2) == index_at(b, i + (k + 2) % 3);
        }
    }
    return same;
}

static bool may_rotate(const Deduplication *pass, size_t index) {
    const Accessor *accessor = &pass->document->accessors.items[index];
    return pass->may_rotate && pass->may_rotate[index] && accessor->data && !accessor->sparse &&
           accessor->count % 3 == 0;
}

static bool hash_object(void *context, size_t index, Arena *results) {
    const Deduplication *pass = context;
    if (pass->kind == KIND_IMAGE) {
        const Bytes bytes = pass->document->images.items[index].bytes;
        // Equal hashes are confirmed byte by byte, so the ends of a compressed file are enough to go by.
        const size_t part = KILN_MIN(bytes.size, 4096);
        pass->hashes[index] = kiln_hash(bytes.data + bytes.size - part, part, kiln_hash(bytes.data, part, bytes.size));
    } else if (may_rotate(pass, index)) {
        pass->hashes[index] = hash_triangles(&pass->document->accessors.items[index]);
    } else if (pass->referenced[index]) {
        pass->hashes[index] = hash_accessor(&pass->document->accessors.items[index], results);
    }
    return true;
}

static size_t weigh(const void *context, size_t index) {
    const Deduplication *pass = context;
    return pass->kind == KIND_IMAGE ? 0 : pass->document->accessors.items[index].count / 32;
}

static bool same_sparse(const Sparse *a, const Sparse *b, size_t size) {
    return a == b ||
           (a && b && a->count == b->count && memcmp(a->indices, b->indices, a->count * sizeof(uint32_t)) == 0 &&
            memcmp(a->values, b->values, a->count * size) == 0);
}

static bool same_elements(const Accessor *a, const Accessor *b) {
    const size_t size = kiln_element_size(a->format);
    if (!kiln_same_format(a->format, b->format) || a->count != b->count || !a->data != !b->data ||
        !same_sparse(a->sparse, b->sparse, size)) {
        return false;
    }
    const size_t run = a->stride == size && b->stride == size ? a->count : 1;
    for (size_t i = 0; a->data && i < a->count; i += run) {
        if (memcmp(a->data + i * a->stride, b->data + i * b->stride, run * size) != 0) {
            return false;
        }
    }
    return true;
}

static bool same_bytes(const void *context, uint32_t a, uint32_t b) {
    const Deduplication *pass = context;
    const Document *document = pass->document;
    if (pass->kind == KIND_ACCESSOR) {
        return pass->usages[a] == pass->usages[b] && may_rotate(pass, a) == may_rotate(pass, b) &&
               (may_rotate(pass, a) ? same_triangles : same_elements)(&document->accessors.items[a],
                                                                      &document->accessors.items[b]);
    }
    const Bytes first = document->images.items[a].bytes;
    const Bytes second = document->images.items[b].bytes;
    return first.size == second.size && (first.data == second.data || memcmp(first.data, second.data, first.size) == 0);
}

static bool same_labels(const Object *a, const Object *b) {
    static const Object BARE = {0};
    a = a ? a : &BARE;
    b = b ? b : &BARE;
    return strcmp(a->name ? a->name : "", b->name ? b->name : "") == 0 && kiln_json_equal(a->rest, b->rest);
}

static const Object *view_label(const Deduplication *pass, uint32_t index) {
    const Document *document = pass->document;
    const uint32_t view =
        pass->kind == KIND_IMAGE ? document->images.items[index].view : document->accessors.items[index].view;
    return view == KILN_NONE ? NULL : &document->views.items[view].object;
}

static bool same_accessor_details(const Accessor *a, const Accessor *b) {
    return !a->min == !b->min && !a->max == !b->max &&
           (!a->sparse || (kiln_json_equal(a->sparse->rest, b->sparse->rest) &&
                           kiln_json_equal(a->sparse->indices_rest, b->sparse->indices_rest) &&
                           kiln_json_equal(a->sparse->values_rest, b->sparse->values_rest)));
}

static bool same_object(const void *context, uint32_t a, uint32_t b) {
    const Deduplication *pass = context;
    const Document *document = pass->document;
    return pass->same_bytes_as[a] == pass->same_bytes_as[b] &&
           same_labels(kiln_object(document, pass->kind, a), kiln_object(document, pass->kind, b)) &&
           same_labels(view_label(pass, a), view_label(pass, b)) &&
           (pass->kind == KIND_IMAGE ||
            same_accessor_details(&document->accessors.items[a], &document->accessors.items[b]));
}

static int hash_json_text(const char *text, size_t length, void *hash) {
    *(uint64_t *)hash = kiln_hash(text, length, *(uint64_t *)hash);
    return 0;
}

static uint64_t hash_labels(const Object *object, uint64_t hash, Arena *scratch) {
    if (object && object->name && *object->name) {
        hash = kiln_hash(object->name, strlen(object->name), hash);
    }
    if (object && object->rest) {
        scratch->failed |= json_dump_callback(object->rest, hash_json_text, &hash, JSON_SORT_KEYS) != 0;
    }
    return hash;
}

static void borrow_bytes(const Deduplication *pass, uint32_t index, uint32_t from) {
    const Document *document = pass->document;
    if (pass->kind == KIND_IMAGE) {
        document->images.items[index].bytes = document->images.items[from].bytes;
    } else {
        document->accessors.items[index].data = document->accessors.items[from].data;
        document->accessors.items[index].stride = document->accessors.items[from].stride;
        document->accessors.items[index].filtered = document->accessors.items[from].filtered;
    }
}

static bool merge(const Deduplication *pass, uint32_t count, Arena *scratch) {
    IndexSet by_bytes = kiln_index_set_create(scratch, count);
    IndexSet by_object = kiln_index_set_create(scratch, count);
    uint32_t *table = KILN_ALLOC(scratch, uint32_t, count);
    bool merged = false;
    for (uint32_t i = 0; !scratch->failed && i < count; i++) {
        const Object *object = kiln_object(pass->document, pass->kind, i);
        table[i] = i;
        if (!pass->referenced[i] && (pass->kind == KIND_ACCESSOR || !object->pinned)) {
            continue;
        }
        pass->same_bytes_as[i] = kiln_index_set_intern(&by_bytes, i, pass->hashes[i], same_bytes, pass);
        borrow_bytes(pass, i, pass->same_bytes_as[i]);
        if (!pass->document->frozen && !object->pinned) {
            const uint64_t seed = kiln_hash(&pass->same_bytes_as[i], sizeof(uint32_t), 0);
            const uint64_t hash = hash_labels(view_label(pass, i), hash_labels(object, seed, scratch), scratch);
            table[i] = kiln_index_set_intern(&by_object, i, hash, same_object, pass);
            merged |= table[i] != i;
        }
    }
    if (merged) {
        kiln_renumber(pass->document, pass->kind, table);
    }
    return !scratch->failed;
}

static bool deduplicate(const Work *work, Document *document, Kind kind, bool rotates) {
    Arena scratch = {0};
    const uint32_t count = kiln_object_count(document, kind);
    Deduplication pass = {document,
                          kind,
                          kind == KIND_ACCESSOR ? kiln_accessor_usages(document, &scratch) : NULL,
                          kiln_mark_referenced(document, kind, &scratch),
                          KILN_ALLOC(&scratch, uint64_t, count),
                          KILN_ALLOC(&scratch, uint32_t, count),
                          rotates && !document->frozen ? kiln_packing_plan(document, &scratch).is_triangles : NULL};
    const bool ok = !scratch.failed &&
                    kiln_work_run(work, &(Jobs){count, hash_object, &pass, .weight = weigh}, &scratch) &&
                    merge(&pass, count, &scratch);
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_pass_deduplicate(const Work *work, const BakeSettings *settings, Document *document) {
    return deduplicate(work, document, KIND_ACCESSOR, settings->options.compress) &&
           deduplicate(work, document, KIND_IMAGE, false);
}
