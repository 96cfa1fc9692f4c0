// How a model is stored: its extensions, and where the bytes of its files go. Each byte counts once, so the parts sum
// to the size of the files. Reading undoes compression and forgets it, so these tables come from the file's own text.
#include "gltf/accessor.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "gltf/read/loader.h"
#include "gltf/references.h"
#include "inspect/info/info.h"

#include <stdlib.h>

// A file that has loaded, opened again as far as its outline. It starts out zeroed, and must not be moved.
typedef struct Original {
    Document document; // has the declared extensions, and no objects
    Storage storage;
    Report unheard; // loading has said it all
    Work work;

    Loader loader;
} Original;

// False when memory runs out. Close it whatever the result.
static bool open_original(Original *original, const Work *work, const kiln_read_options *settings, Bytes file) {
    original->document.storage = &original->storage;
    original->work = *work;
    original->work.report = &original->unheard;
    Loader *loader = &original->loader;
    *loader = (Loader){&original->work, &original->unheard, settings, .document = &original->document};
    return kiln_read_container(loader, file) && kiln_read_outline(loader) && kiln_read_root(loader);
}

static void close_original(Original *original) {
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        kiln_heap_free(original->loader.elements[kind].items);
    }
    kiln_arena_free(&original->loader.scratch);
    kiln_document_free(&original->document);
    kiln_storage_free(&original->storage);
    kiln_report_clear(&original->unheard);
}

// The compressed bytes of a view of `loaded` that was stored with meshopt.
static Bytes packed_view(const Original *original, const Document *loaded, const View *view, Arena *arena) {
    const Spans *spans = &original->loader.elements[KIND_VIEW];
    const Span span = view->object.origin < spans->count ? spans->items[view->object.origin] : (Span){0};
    json_t *json = kiln_json_parse((Bytes){original->loader.json.data + span.start, span.end - span.start},
                                   JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL, &arena->failed);
    const json_t *stream =
        kiln_extension(json, kiln_extension(json, KILN_MESHOPT_KHR) ? KILN_MESHOPT_KHR : KILN_MESHOPT);
    const uint32_t buffer = kiln_json_index_or(stream, "buffer", KILN_NONE);
    const size_t offset = kiln_json_index_or(stream, "byteOffset", 0);
    const size_t size = kiln_json_index_or(stream, "byteLength", 0);
    json_decref(json);
    const Bytes whole = buffer < loaded->buffers.count ? loaded->buffers.items[buffer].bytes : (Bytes){0};
    return whole.data && offset + size <= whole.size ? (Bytes){whole.data + offset, size} : (Bytes){0};
}

typedef enum Part {
    PART_GEOMETRY, // Draco stores vertices and indices as one
    PART_VERTICES,
    PART_INDICES,
    PART_MORPHS,
    PART_SKINS,
    PART_CLIPS,
    PART_INSTANCES,
    PART_IMAGES,
    PART_JSON,
    PART_BASE64,
    PART_OTHER,
    PART_COUNT,
} Part;

typedef enum Packing {
    PACKING_NONE,
    PACKING_DRACO,
    PACKING_MESHOPT,
    PACKING_COUNT,
} Packing;

// Stored bytes, which are shared out among parts by their weights.
typedef struct Claim {
    uintptr_t start;
    uint64_t size;
    Packing packing;
    uint64_t weights[PART_COUNT];
} Claim;

// A file that is named twice is read twice, and counts as its first copy.
typedef struct Region {
    FileId id;
    uintptr_t start;
    size_t size;
    uintptr_t first_copy;
} Region;

typedef struct ByteCounts {
    Region *regions; // by address
    uint32_t region_count;
    uint64_t total;
    uint64_t bytes[PART_COUNT][PACKING_COUNT];
} ByteCounts;

static int compare(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int by_file(const void *a, const void *b) {
    const FileId ids[] = {((const Region *)a)->id, ((const Region *)b)->id};
    return ids[0].device != ids[1].device ? compare(ids[0].device, ids[1].device) : compare(ids[0].inode, ids[1].inode);
}

static int by_address(const void *a, const void *b) {
    return compare(((const Region *)a)->start, ((const Region *)b)->start);
}

static int against_region(const void *address, const void *element) {
    const Region *region = element;
    return (uintptr_t)address < region->start ? -1 : (uintptr_t)address - region->start >= region->size;
}

// Claims that start together go by their contents, so that the result does not depend on the sort.
static int by_start(const void *a, const void *b) {
    const Claim *claims[] = {a, b};
    int order = compare(claims[0]->start, claims[1]->start);
    for (Part part = 0; order == 0 && part < PART_COUNT; part++) {
        order = compare(claims[1]->weights[part], claims[0]->weights[part]);
    }
    return order;
}

static void map_files(ByteCounts *counts, const InputFiles *files) {
    Region *regions = counts->regions;
    for (uint32_t i = 0; i < files->count; i++) {
        regions[i] = (Region){files->items[i].id, (uintptr_t)files->items[i].bytes.data, files->items[i].bytes.size, 0};
    }
    qsort(regions, files->count, sizeof *regions, by_file);
    for (uint32_t i = 0; i < files->count; i++) {
        const bool repeats = i && kiln_same_file(regions[i].id, regions[i - 1].id);
        regions[i].first_copy = repeats ? regions[i - 1].first_copy : regions[i].start;
        counts->total += repeats ? 0 : regions[i].size;
    }
    qsort(regions, files->count, sizeof *regions, by_address);
}

// NULL for what was decoded from a data URI.
static const Region *region_of(const ByteCounts *counts, const uint8_t *data) {
    return data ? bsearch(data, counts->regions, counts->region_count, sizeof(Region), against_region) : NULL;
}

static Claim claim_on(const ByteCounts *counts, Bytes bytes, Packing packing) {
    const Region *region = region_of(counts, bytes.data);
    const uintptr_t start = (uintptr_t)bytes.data;
    return (Claim){region ? region->first_copy + (start - region->start) : start, bytes.size, packing, {0}};
}

static const Part *find_accessor_parts(const Document *document, Arena *arena) {
    static const Part PARTS[] = {
        [USAGE_NONE] = PART_OTHER,          [USAGE_VERTICES] = PART_VERTICES,   [USAGE_INDICES] = PART_INDICES,
        [USAGE_INVERSE_BINDS] = PART_SKINS, [USAGE_KEY_TIMES] = PART_CLIPS,     [USAGE_KEY_VALUES] = PART_CLIPS,
        [USAGE_CUBIC_VALUES] = PART_CLIPS,  [USAGE_INSTANCES] = PART_INSTANCES, [USAGE_OTHER] = PART_OTHER};
    const Usage *usages = kiln_accessor_usages(document, arena);
    Part *parts = usages ? KILN_ALLOC(arena, Part, document->accessors.count) : NULL;
    for (uint32_t i = 0; parts && i < document->accessors.count; i++) {
        parts[i] = PARTS[usages[i]];
    }
    for (uint32_t m = 0; parts && m < document->meshes.count; m++) {
        for (uint32_t p = 0; p < document->meshes.items[m].primitive_count; p++) {
            const Primitive *primitive = &document->meshes.items[m].primitives[p];
            for (uint32_t t = 0; t < primitive->target_count; t++) {
                for (uint32_t a = 0; a < primitive->targets[t].count; a++) {
                    parts[primitive->targets[t].items[a].accessor] = PART_MORPHS;
                }
            }
        }
    }
    return parts;
}

// `claims` has one for each view.
static void weigh_accessor(const Document *document, const Accessor *accessor, Part part, Claim *claims) {
    const uint64_t size = kiln_element_size(accessor->format);
    if (accessor->view != KILN_NONE) {
        const Bytes view = document->views.items[accessor->view].bytes;
        const bool is_draco = (uintptr_t)accessor->data - (uintptr_t)view.data >= view.size;
        claims[accessor->view].packing = is_draco ? PACKING_DRACO : claims[accessor->view].packing;
        claims[accessor->view].weights[is_draco ? PART_GEOMETRY : part] += size * accessor->count;
    }
    const Sparse *sparse = accessor->sparse;
    if (sparse && sparse->indices_view != KILN_NONE && sparse->values_view != KILN_NONE) {
        claims[sparse->indices_view].weights[part] += sparse->count * sizeof(uint16_t);
        claims[sparse->values_view].weights[part] += sparse->count * size;
    }
}

// One for each view, then one for each image.
static Claim *list_claims(const InfoSubject *subject, const Original *original, const ByteCounts *counts) {
    const Document *document = subject->document;
    const Part *parts = find_accessor_parts(document, subject->arena);
    Claim *claims = parts ? KILN_ZEROED(subject->arena, Claim, document->views.count + document->images.count) : NULL;
    for (uint32_t v = 0; claims && v < document->views.count; v++) {
        const View *view = &document->views.items[v];
        claims[v] = view->offset == KILN_NONE
                        ? claim_on(counts, packed_view(original, document, view, subject->arena), PACKING_MESHOPT)
                        : claim_on(counts, view->bytes, PACKING_NONE);
    }
    for (uint32_t a = 0; claims && a < document->accessors.count; a++) {
        weigh_accessor(document, &document->accessors.items[a], parts[a], claims);
    }
    for (uint32_t i = 0; claims && i < document->images.count; i++) {
        const Image *image = &document->images.items[i];
        Claim *claim = &claims[image->view == KILN_NONE ? document->views.count + i : image->view];
        *claim = image->view == KILN_NONE ? claim_on(counts, image->bytes, PACKING_NONE) : *claim;
        claim->weights[PART_IMAGES] += image->bytes.size;
    }
    return claims;
}

static void count_claims(ByteCounts *counts, Claim *claims, size_t count) {
    qsort(claims, count, sizeof *claims, by_start);
    uintptr_t counted_to = 0;
    for (const Claim *claim = claims; claim < claims + count; claim++) {
        uint64_t weight = 0;
        for (Part part = 0; part < PART_COUNT; part++) {
            weight += claim->weights[part];
        }
        const uintptr_t end = claim->start + claim->size;
        if (weight == 0 || end <= counted_to) {
            continue;
        }
        uint64_t left = end - KILN_MAX(claim->start, counted_to);
        counted_to = end;
        for (Part part = 0; weight && part < PART_COUNT; weight -= claim->weights[part++]) {
            const uint64_t portion = (uint64_t)rint((double)left * ((double)claim->weights[part] / (double)weight));
            counts->bytes[part][claim->packing] += portion;
            left -= portion;
        }
    }
}

// Data URIs count as what they hold, and the third that base64 adds counts on its own.
static void count_text(ByteCounts *counts, const Document *document, uint64_t text_size) {
    uint64_t embedded = 0;
    for (uint32_t i = 0; i < document->buffers.count + document->images.count; i++) {
        const Image *image = i < document->buffers.count ? NULL : &document->images.items[i - document->buffers.count];
        const Bytes bytes = image ? image->bytes : document->buffers.items[i].bytes;
        const bool is_own = bytes.data && (!image || image->view == KILN_NONE);
        embedded += is_own && !region_of(counts, bytes.data) ? bytes.size : 0;
    }
    text_size -= KILN_MIN(embedded, text_size);
    counts->bytes[PART_BASE64][PACKING_NONE] = KILN_MIN(embedded / 3, text_size);
    counts->bytes[PART_JSON][PACKING_NONE] = text_size - counts->bytes[PART_BASE64][PACKING_NONE];
}

static void add_rows(Report *report, const ByteCounts *counts) {
    static const TableShape BYTES = {"bytes", false, {"part", "compression", "bytes", "share"}};
    static const char *const PARTS[] = {"geometry",  "vertices", "indices", "morphTargets", "skins", "clips",
                                        "instances", "images",   "json",    "base64",       "other"};
    static const char *const PACKINGS[] = {NULL, "draco", "meshopt"};
    uint64_t left = counts->total;
    for (Part part = 0; part < PART_COUNT; part++) {
        for (Packing packing = 0; packing < PACKING_COUNT; packing++) {
            const uint64_t bytes = part == PART_OTHER ? left : KILN_MIN(counts->bytes[part][packing], left);
            left -= bytes;
            if (bytes) {
                kiln_report_add_row(
                    report, &BYTES,
                    (const Cell[]){KILN_TEXT(PARTS[part]), KILN_TEXT(PACKINGS[packing]), KILN_NUMBER(bytes),
                                   KILN_NUMBER(rint(1e4 * (double)bytes / (double)counts->total) / 1e4)});
            }
        }
    }
}

static void describe_bytes(const InfoSubject *subject, const Original *original) {
    static const TableShape STORED = {"stored", true, {"files", "bytes"}};
    const Document *document = subject->document;
    const InputFiles *files = &document->storage->files;
    ByteCounts counts = {KILN_ALLOC(subject->arena, Region, files->count), .region_count = files->count};
    if (!counts.regions) {
        return;
    }
    map_files(&counts, files);
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < files->count; i++) {
        distinct += counts.regions[i].first_copy == counts.regions[i].start;
    }
    Claim *claims = list_claims(subject, original, &counts);
    if (claims) {
        count_claims(&counts, claims, (size_t)document->views.count + document->images.count);
        count_text(&counts, document, original->loader.json.size);
        kiln_report_add_row(subject->report, &STORED, (const Cell[]){KILN_NUMBER(distinct), KILN_NUMBER(counts.total)});
        add_rows(subject->report, &counts);
    }
}

static void describe_extensions(const InfoSubject *subject, const Document *declaring) {
    static const TableShape EXTENSIONS = {"extensions", false, {"name", "required"}};
    json_t *required = json_object();
    subject->arena->failed |= !required;
    for (uint32_t i = 0; required && i < declaring->extensions_required.count; i++) {
        subject->arena->failed |=
            json_object_set_new_nocheck(required, declaring->extensions_required.items[i], json_true()) != 0;
    }
    for (uint32_t i = 0; i < declaring->extensions_used.count; i++) {
        const char *name = declaring->extensions_used.items[i];
        kiln_report_add_row(subject->report, &EXTENSIONS,
                            (const Cell[]){KILN_TEXT(name), KILN_NUMBER(json_object_get(required, name) != NULL)});
    }
    json_decref(required);
}

void kiln_describe_storage(const InfoSubject *subject, const Work *work, const kiln_read_options *read_with) {
    if (!read_with) {
        describe_extensions(subject, subject->document);
        return;
    }
    Original original = {0};
    if (open_original(&original, work, read_with, subject->document->storage->files.items[0].bytes)) {
        describe_extensions(subject, &original.document);
        describe_bytes(subject, &original);
    } else {
        subject->arena->failed = true;
    }
    close_original(&original);
}
