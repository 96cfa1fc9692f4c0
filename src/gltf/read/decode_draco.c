// Undoes KHR_draco_mesh_compression, a compressed view to each job.
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "gltf/read/draco_shim.h"
#include "gltf/read/loader.h"

#include "base/buckets.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct PackedPrimitive {
    uint32_t mesh;
    uint32_t index;
    Primitive *primitive;
    json_t *ids;
    Accessor *attributes; // one for each of the primitive's; without data where Draco does not hold it
    Accessor indices;
} PackedPrimitive;

typedef struct PackedView {
    uint32_t view;
    Failure failure;
} PackedView;

typedef struct Unpacking {
    Loader *loader;
    KILN_ARRAY(PackedPrimitive) primitives;
    KILN_ARRAY(uint32_t) view_of; // for each of `primitives`
    KILN_ARRAY(PackedView) views;
    Buckets by_view;
} Unpacking;

// Primitives that share a view share what was decoded from it.
static const Accessor *find_decoded(const PackedPrimitive *first, uint32_t id, Format format) {
    for (uint32_t i = 0; i < first->primitive->attributes.count; i++) {
        if (first->attributes[i].data && kiln_same_format(first->attributes[i].format, format) &&
            kiln_json_index_or(first->ids, first->primitive->attributes.items[i].name, KILN_NONE) == id) {
            return &first->attributes[i];
        }
    }
    return NULL;
}

static bool unpack_attributes(const Document *document, const DracoMesh *draco, const PackedPrimitive *first,
                              PackedPrimitive *packed, Arena *arena, Failure *failure) {
    const Attributes attributes = packed->primitive->attributes;
    const uint32_t count = kiln_draco_vertex_count(draco);
    packed->attributes = KILN_ZEROED(arena, Accessor, attributes.count);
    for (uint32_t i = 0; packed->attributes && i < attributes.count; i++) {
        const uint32_t id = kiln_json_index_or(packed->ids, attributes.items[i].name, KILN_NONE);
        const Accessor *declared = &document->accessors.items[attributes.items[i].accessor];
        const Accessor *known = find_decoded(first, id, declared->format);
        if (id == KILN_NONE) {
            continue;
        }
        void *data = known ? NULL : kiln_arena_zeroed(arena, count, kiln_element_size(declared->format));
        if (data && !kiln_draco_read_attribute(draco, id, declared->format.component,
                                               kiln_shape_width(declared->format.shape), data)) {
            return kiln_fail(failure, "it has no attribute %u that can serve as %.40s", id, attributes.items[i].name);
        }
        packed->attributes[i] = kiln_accessor_over(declared->format, count, known ? known->data : data);
        if (packed->attributes[i].data && (declared->min || declared->max)) {
            kiln_accessor_set_bounds(&packed->attributes[i], arena);
        }
    }
    return !arena->failed;
}

static bool unpack_indices(const DracoMesh *draco, Accessor *indices, Arena *arena, Failure *failure) {
    const uint32_t vertex_count = kiln_draco_vertex_count(draco);
    const size_t count = (size_t)kiln_draco_triangle_count(draco) * 3;
    if (vertex_count == 0 || count >= KILN_NONE) {
        return kiln_fail(failure, "it holds %u vertices and %zu triangles", vertex_count, count / 3);
    }
    Arena scratch = {0};
    uint32_t *decoded = KILN_ALLOC(&scratch, uint32_t, count);
    bool ok = decoded;
    if (ok) {
        kiln_draco_read_indices(draco, decoded);
    }
    for (size_t i = 0; ok && i < count; i++) {
        ok = decoded[i] < vertex_count || kiln_fail(failure, "a triangle uses a vertex that it does not have");
    }
    if (ok && count) {
        *indices = kiln_accessor_of_indices(decoded, (uint32_t)count, vertex_count, arena);
    }
    kiln_arena_free(&scratch);
    return ok;
}

static bool unpack_view(void *context, size_t index, Arena *arena) {
    const Unpacking *unpacking = context;
    const Document *document = unpacking->loader->document;
    PackedView *view = &unpacking->views.items[index];
    Failure *failure = &view->failure;
    const Bytes bytes = document->views.items[view->view].bytes;
    const uint32_t *members = kiln_bucket(&unpacking->by_view, view->view);
    PackedPrimitive *first = &unpacking->primitives.items[members[0]];
    DracoMesh *draco = kiln_draco_decode(bytes.data, bytes.size, failure->cause, sizeof failure->cause);
    bool ok = draco && unpack_indices(draco, &first->indices, arena, failure);
    for (uint32_t i = 0; ok && i < kiln_bucket_size(&unpacking->by_view, view->view); i++) {
        PackedPrimitive *packed = &unpacking->primitives.items[members[i]];
        packed->indices = first->indices;
        ok = unpack_attributes(document, draco, first, packed, arena, failure);
    }
    kiln_draco_free(draco);
    return ok || *failure->cause;
}

// Fills the declared accessor if it is still a bare description. Another primitive may have filled it with other
// data, or it may hold an uncompressed fallback; then a new one is added.
static uint32_t install(Loader *loader, uint32_t declared, Accessor decoded, uint32_t view) {
    Document *document = loader->document;
    const AccessorSource source = {.was_compressed = true};
    if (declared != KILN_NONE) {
        Accessor *slot = &document->accessors.items[declared];
        if (slot->data == decoded.data) {
            return declared;
        }
        kiln_accessor_inherit(&decoded, slot);
        decoded.view = view;
        if (!slot->data && !slot->sparse) {
            *slot = decoded;
            loader->accessors.items[declared] = source;
            return declared;
        }
    }
    decoded.view = view;
    kiln_document_arena(document)->failed |= !KILN_PUSH(loader->accessors, source);
    return KILN_ADD(document, accessors, decoded);
}

static bool commit_primitive(Loader *loader, const PackedPrimitive *packed, uint32_t view) {
    Primitive *primitive = packed->primitive;
    for (uint32_t i = 0; i < primitive->attributes.count; i++) {
        uint32_t *accessor = &primitive->attributes.items[i].accessor;
        *accessor = packed->attributes[i].data ? install(loader, *accessor, packed->attributes[i], view) : *accessor;
    }
    if (packed->indices.data) {
        primitive->indices = install(loader, primitive->indices, packed->indices, view);
        primitive->mode = MODE_TRIANGLES;
    }
    kiln_extension_remove(primitive->rest, KILN_DRACO);
    primitive->rest = json_object_size(primitive->rest) ? primitive->rest : NULL;
    return !kiln_document_arena(loader->document)->failed;
}

static bool refuse(const Loader *loader, uint32_t mesh, uint32_t primitive, const char *cause) {
    char below[32];
    snprintf(below, sizeof below, "/primitives/%u", primitive);
    Place place = kiln_place(loader->document, KIND_MESH, mesh);
    place.below = below;
    return kiln_diagnose(loader->report, CODE_COMPRESSION_DAMAGED, place, "the Draco data cannot be decoded: %s",
                         cause);
}

enum {
    // Exporters often declare the counts from before compression, which welds, splits and drops vertices and triangles.
    MAX_UNDECLARED = 1 << 16,
    // An even grid packs into almost nothing, so entropy-coded data may claim this many whatever its size.
    MAX_UNSTORED = 1 << 20,
    MAX_PER_ENTROPY_CODED_BYTE = 1 << 14,
    // Edgebreaker spends a bit or more on each symbol, and three symbols make at most four triangles.
    MAX_TRIANGLES_PER_BYTE = 11,
};

static bool check_counts(const Document *document, const Primitive *primitive, DracoCounts counts, size_t size,
                         Failure *failure) {
    const uint64_t vertices = kiln_vertex_count(document, primitive);
    const uint64_t indices = kiln_element_count(document, primitive);
    // Without indices, an exporter may have declared only the vertices, of which a surface has half as many.
    const uint64_t triangles =
        primitive->indices == KILN_NONE ? 2 * vertices : kiln_triangle_count(document, primitive);
    if (counts.vertices > 2 * vertices + MAX_UNDECLARED || counts.triangles > 2 * triangles + MAX_UNDECLARED) {
        return kiln_fail(
            failure, "it claims %u vertices and %u triangles, but its accessors have %llu vertices and %llu indices",
            counts.vertices, counts.triangles, (unsigned long long)vertices, (unsigned long long)indices);
    }
    const uint64_t max_count = MAX_UNSTORED + (uint64_t)size * MAX_PER_ENTROPY_CODED_BYTE;
    const uint64_t max_triangles = counts.is_entropy_coded ? max_count : (uint64_t)size * MAX_TRIANGLES_PER_BYTE;
    return (counts.vertices <= max_count && counts.triangles <= max_triangles) ||
           kiln_fail(failure, "it claims %u vertices and %u triangles, which its %zu bytes cannot hold",
                     counts.vertices, counts.triangles, size);
}

// What the accessors declare has been charged already.
static uint64_t undeclared_size(const Document *document, const Primitive *primitive, DracoCounts counts) {
    uint64_t size = (counts.triangles - KILN_MIN(counts.triangles, kiln_triangle_count(document, primitive))) *
                    (uint64_t)(3 * sizeof(uint32_t));
    for (uint32_t i = 0; i < primitive->attributes.count; i++) {
        const Accessor *declared = &document->accessors.items[primitive->attributes.items[i].accessor];
        size += (uint64_t)(counts.vertices - KILN_MIN(counts.vertices, declared->count)) *
                kiln_element_size(declared->format);
    }
    return size;
}

static bool check_header(Loader *loader, const PackedPrimitive *packed, uint32_t view) {
    const Document *document = loader->document;
    const Bytes bytes = document->views.items[view].bytes;
    DracoCounts counts;
    Failure failure = {0};
    if (!kiln_draco_read_counts(bytes.data, bytes.size, &counts, &failure.out_of_memory)) {
        return !failure.out_of_memory && refuse(loader, packed->mesh, packed->index, "its header is damaged");
    }
    if (!check_counts(document, packed->primitive, counts, bytes.size, &failure)) {
        return refuse(loader, packed->mesh, packed->index, failure.cause);
    }
    return kiln_charge_decoded(loader, undeclared_size(document, packed->primitive, counts),
                               kiln_place(document, KIND_MESH, packed->mesh));
}

static bool plan_mesh(Unpacking *unpacking, uint32_t index) {
    const Mesh *mesh = &unpacking->loader->document->meshes.items[index];
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const json_t *json = kiln_extension(mesh->primitives[p].rest, KILN_DRACO);
        if (!json) {
            continue;
        }
        const uint32_t view = kiln_json_index_or(json, "bufferView", KILN_NONE);
        const PackedPrimitive packed = {index, p, &mesh->primitives[p], .ids = json_object_get(json, "attributes")};
        if (view == KILN_NONE || !json_is_object(packed.ids)) {
            return refuse(unpacking->loader, index, p, "the extension lacks its bufferView or attributes");
        }
        if (!check_header(unpacking->loader, &packed, view) || !KILN_PUSH(unpacking->primitives, packed) ||
            !KILN_PUSH(unpacking->view_of, view)) {
            return false;
        }
    }
    return true;
}

static bool plan(Unpacking *unpacking) {
    Loader *loader = unpacking->loader;
    const Document *document = loader->document;
    for (uint32_t i = 0; i < document->meshes.count; i++) {
        if (!plan_mesh(unpacking, i)) {
            return false;
        }
    }
    const uint32_t view_count = unpacking->primitives.count ? document->views.count : 0;
    unpacking->by_view =
        kiln_buckets_create(&loader->scratch, unpacking->view_of.items, unpacking->view_of.count, view_count);
    for (uint32_t view = 0; !loader->scratch.failed && view < view_count; view++) {
        if (kiln_bucket_size(&unpacking->by_view, view) && !KILN_PUSH(unpacking->views, (PackedView){.view = view})) {
            return false;
        }
    }
    return !loader->scratch.failed;
}

bool kiln_decode_draco(Loader *loader) {
    Unpacking unpacking = {.loader = loader};
    bool ok = plan(&unpacking) &&
              kiln_work_run(loader->work,
                            &(Jobs){unpacking.views.count, unpack_view, .context = &unpacking, .stage = "decompress"},
                            kiln_document_arena(loader->document));
    for (uint32_t i = 0; ok && i < unpacking.views.count; i++) {
        const PackedView *view = &unpacking.views.items[i];
        const PackedPrimitive *first = &unpacking.primitives.items[*kiln_bucket(&unpacking.by_view, view->view)];
        ok = !*view->failure.cause || refuse(loader, first->mesh, first->index, view->failure.cause);
    }
    for (uint32_t i = 0; ok && i < unpacking.primitives.count; i++) {
        ok = commit_primitive(loader, &unpacking.primitives.items[i], unpacking.view_of.items[i]);
    }
    kiln_undeclare_extension(loader->document, KILN_DRACO);
    kiln_heap_free(unpacking.primitives.items);
    kiln_heap_free(unpacking.view_of.items);
    kiln_heap_free(unpacking.views.items);
    return ok;
}
