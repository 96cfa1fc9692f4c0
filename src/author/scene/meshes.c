// Meshes and accessors. An array is written once for each way in which it is converted, however many meshes use it.
#include "author/scene/scene.h"
#include "author/scene/streams.h"
#include "base/hash.h"
#include "gltf/accessor.h"

// What an accessor was made from. It has no padding, as it is hashed.
typedef struct Source {
    const void *data;
    size_t stride;
    uint32_t count;
    uint32_t size;
    uint32_t role; // STREAM_ROLE_COUNT for indices
    uint32_t conversion;
} Source;

typedef struct Builder {
    SceneExport *job;
    Source *sources;   // by accessor
    uint32_t *largest; // by accessor of indices
    IndexSet accessors;
    SceneDraws *lists; // by mesh of the document
    IndexSet meshes;
    bool *is_drawn; // by mesh of the scene
} Builder;

static bool same_source(const void *context, uint32_t a, uint32_t b) {
    const Source *sources = context;
    return memcmp(&sources[a], &sources[b], sizeof *sources) == 0;
}

// Sets `*index` to the accessor for `source`, and returns whether that is a new one, which the caller is to fill.
static bool claim_accessor(Builder *builder, Source source, uint32_t *index) {
    Document *document = builder->job->document;
    const uint32_t next = document->accessors.count;
    builder->sources[next] = source;
    *index = kiln_index_set_intern(&builder->accessors, next, kiln_hash(&source, sizeof source, 0), same_source,
                                   builder->sources);
    return *index == next && KILN_ADD(document, accessors, (Accessor){0}) != KILN_NONE;
}

static uint32_t negated_components(SceneStreamRole role, kiln_scene_axis mirror) {
    // A mirror reverses the cross product that gives the bitangent.
    return role <= STREAM_NORMALS ? 1U << mirror : role == STREAM_TANGENTS ? 1U << mirror | 1U << 3 : 0;
}

static bool repair_stream(const SceneExport *job, Place place, SceneStream *stream) {
    if (!stream->packed) {
        stream->packed =
            kiln_arena_copy(kiln_document_arena(job->document), stream->source, stream->count, stream->size);
    }
    const uint32_t changed = stream->packed ? kiln_stream_repair(stream) : 0;
    if (changed) {
        kiln_diagnose(job->work->report, CODE_SCENE_VALUES_MENDED, place, "%s is %s at %u of %u vertices",
                      kiln_stream_name(stream->role),
                      stream->role == STREAM_COLORS ? "clamped to between 0 and 1" : "brought to unit length", changed,
                      stream->count);
    }
    return stream->packed;
}

static bool finish_stream(const SceneExport *job, Place place, SceneStream *stream, Accessor *accessor) {
    if (!stream->is_finite) {
        return kiln_diagnose(job->work->report, CODE_SCENE_VALUE_INVALID, place, "%s is not finite at vertex %u",
                             kiln_stream_name(stream->role), kiln_stream_first_not_finite(stream));
    }
    if (!kiln_stream_conforms(stream) && !repair_stream(job, place, stream)) {
        return false;
    }
    *accessor = kiln_accessor_over(stream->format, stream->count, stream->packed ? stream->packed : stream->source);
    if (stream->role == STREAM_POSITIONS) {
        const double bounds[] = {stream->low[0],  stream->low[1],  stream->low[2],
                                 stream->high[0], stream->high[1], stream->high[2]};
        accessor->min = KILN_COPY(kiln_document_arena(job->document), double, bounds, 3);
        accessor->max = KILN_COPY(kiln_document_arena(job->document), double, bounds + 3, 3);
    }
    return true;
}

static bool write_vertices(Builder *builder, SceneDraw draw, Attributes *attributes) {
    const SceneExport *job = builder->job;
    Arena *arena = kiln_document_arena(job->document);
    const uint32_t first_new = job->document->accessors.count;
    SceneStream fresh[STREAM_ROLE_COUNT];
    Attribute items[STREAM_ROLE_COUNT];
    uint32_t fresh_count = 0;
    for (SceneStreamRole role = 0; role < STREAM_ROLE_COUNT && !arena->failed; role++) {
        SceneStream stream = kiln_stream_of(&job->scene->meshes.items[draw.mesh], role);
        if (!stream.source) {
            continue;
        }
        stream.negated = draw.is_mirrored ? negated_components(role, job->options.mirror) : 0;
        Attribute *attribute = &items[attributes->count++];
        attribute->name = kiln_stream_name(role);
        const Source source = {stream.source, stream.stride, stream.count, stream.size, role, stream.negated};
        if (claim_accessor(builder, source, &attribute->accessor)) {
            const bool is_borrowed = job->may_borrow && !stream.negated && stream.stride == stream.size;
            stream.packed = is_borrowed ? NULL : kiln_arena_alloc(arena, stream.count, stream.size);
            fresh[fresh_count++] = stream;
        }
    }
    attributes->items = KILN_COPY(arena, Attribute, items, attributes->count);
    if (arena->failed) {
        return false;
    }
    kiln_stream_kernels(job->work->simd)->read_vertices(fresh, fresh_count);
    bool ok = true;
    for (uint32_t i = 0; i < fresh_count; i++) {
        ok &= finish_stream(job, KILN_SCENE_PLACE(job->scene, meshes, draw.mesh), &fresh[i],
                            &job->document->accessors.items[first_new + i]);
    }
    return ok;
}

// Gives the largest index. Check the arena afterwards.
static uint32_t fill_indices(const SceneExport *job, IndexStream stream, bool reverse, Accessor *accessor) {
    const StreamKernels *kernels = kiln_stream_kernels(job->work->simd);
    // 65535 would restart a strip, so glTF forbids it in 16 bits.
    const bool is_wide = (stream.source && stream.size == 4) || kernels->largest_index(stream) >= UINT16_MAX;
    const Format format = {is_wide ? COMPONENT_U32 : COMPONENT_U16, SHAPE_SCALAR, false};
    const uint32_t size = is_wide ? 4 : 2;
    if (job->may_borrow && !reverse && size == stream.size) {
        *accessor = kiln_accessor_over(format, stream.count, stream.source);
        return kernels->largest_index(stream);
    }
    void *copy = kiln_arena_alloc(kiln_document_arena(job->document), stream.count, size);
    *accessor = kiln_accessor_over(format, stream.count, copy);
    return copy ? kernels->convert_indices(stream, reverse, size, copy) : 0;
}

static bool write_indices(Builder *builder, SceneDraw draw, uint32_t *index) {
    const SceneExport *job = builder->job;
    const kiln_scene_mesh *mesh = &job->scene->meshes.items[draw.mesh];
    if (!mesh->indices && !draw.is_reversed) {
        return true;
    }
    const IndexStream stream = mesh->indices
                                   ? (IndexStream){mesh->indices, mesh->index_size, (uint32_t)mesh->index_count}
                                   : (IndexStream){.count = (uint32_t)mesh->vertex_count};
    const Source source = {stream.source, 0, stream.count, stream.size, STREAM_ROLE_COUNT, draw.is_reversed};
    if (claim_accessor(builder, source, index)) {
        builder->largest[*index] = fill_indices(job, stream, draw.is_reversed, &job->document->accessors.items[*index]);
    }
    return !kiln_document_arena(job->document)->failed &&
           (builder->largest[*index] < mesh->vertex_count ||
            kiln_diagnose(job->work->report, CODE_SCENE_INDICES_INVALID,
                          KILN_SCENE_PLACE(job->scene, meshes, draw.mesh), "it has the index %u, and %zu vertices",
                          builder->largest[*index], mesh->vertex_count));
}

static bool same_list(const void *context, uint32_t a, uint32_t b) {
    const SceneDraws *lists = context;
    return lists[a].count == lists[b].count &&
           memcmp(lists[a].items, lists[b].items, lists[a].count * sizeof(SceneDraw)) == 0;
}

// The mesh of the document that draws `list`. It is numbered now and written later.
static uint32_t find_or_add_mesh(Builder *builder, SceneDraws list, uint32_t *count) {
    builder->lists[*count] = list;
    const uint64_t hash = kiln_hash(list.items, list.count * sizeof(SceneDraw), 0);
    const uint32_t index = kiln_index_set_intern(&builder->meshes, *count, hash, same_list, builder->lists);
    *count += index == *count;
    for (uint32_t i = 0; i < list.count; i++) {
        builder->is_drawn[list.items[i].mesh] = true;
    }
    return index;
}

// A mesh that no node draws is kept too, in the space of the options.
static uint32_t number_meshes(Builder *builder, const SceneDraws *draws, SceneDraw *spare) {
    const SceneExport *job = builder->job;
    uint32_t count = 0;
    for (uint32_t i = 0; i < job->document->nodes.count; i++) {
        job->document->nodes.items[i].mesh = draws[i].count ? find_or_add_mesh(builder, draws[i], &count) : KILN_NONE;
    }
    for (uint32_t i = 0; i < job->scene->meshes.count; i++) {
        if (!builder->is_drawn[i]) {
            spare[i] =
                (SceneDraw){i, kiln_space_is_left(job->options.space), kiln_space_is_clockwise(job->options.space)};
            find_or_add_mesh(builder, (SceneDraws){&spare[i], 1}, &count);
        }
    }
    return count;
}

static bool write_mesh(Builder *builder, SceneDraws list) {
    Document *document = builder->job->document;
    Arena *arena = kiln_document_arena(document);
    const kiln_scene_mesh *given = builder->job->scene->meshes.items;
    const Mesh mesh = {KILN_NEW_OBJECT(kiln_scene_keep_name(arena, given[list.items[0].mesh].name)),
                       KILN_ALLOC(arena, Primitive, list.count), .primitive_count = list.count};
    bool ok = true;
    for (uint32_t i = 0; !arena->failed && i < list.count; i++) {
        Primitive *primitive = &mesh.primitives[i];
        *primitive =
            (Primitive){.indices = KILN_NONE, .material = given[list.items[i].mesh].material, .mode = MODE_TRIANGLES};
        ok &= write_vertices(builder, list.items[i], &primitive->attributes) &&
              write_indices(builder, list.items[i], &primitive->indices);
    }
    return KILN_ADD(document, meshes, mesh) != KILN_NONE && ok;
}

bool kiln_scene_write_meshes(SceneExport *job, const SceneDraws *draws) {
    Arena *scratch = &job->scratch;
    const size_t given = job->scene->meshes.count;
    const size_t max_meshes = job->document->nodes.count + given;
    // Three streams and the indices may be needed both converted and not. One more is the candidate for known.
    const size_t max_accessors = given * (STREAM_ROLE_COUNT + 3 + 2) + 1;
    Builder builder = {job,
                       KILN_ALLOC(scratch, Source, max_accessors),
                       KILN_ALLOC(scratch, uint32_t, max_accessors),
                       kiln_index_set_create(scratch, max_accessors),
                       KILN_ALLOC(scratch, SceneDraws, max_meshes),
                       kiln_index_set_create(scratch, max_meshes),
                       KILN_ZEROED(scratch, bool, given)};
    SceneDraw *spare = KILN_ALLOC(scratch, SceneDraw, given);
    if (scratch->failed) {
        return false;
    }
    const uint32_t count = number_meshes(&builder, draws, spare);
    bool ok = true;
    for (uint32_t i = 0; i < count; i++) {
        if (kiln_document_arena(job->document)->failed || !kiln_work_progress(job->work, "export", i, count)) {
            return false;
        }
        ok &= write_mesh(&builder, builder.lists[i]);
    }
    return ok;
}
