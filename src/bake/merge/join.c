// Makes one primitive of several.
#include "bake/merge/parts.h"
#include "gltf/clone.h"

#include <assert.h>
#include <string.h>

typedef struct Joining {
    const MergeParts *parts;
    MergeBatch *batches;
} Joining;

typedef enum Meaning {
    MEANING_OTHER, // which a transform does not change
    MEANING_POSITION,
    MEANING_NORMAL,
    MEANING_TANGENT,
} Meaning;

typedef struct Size {
    size_t vertices;
    size_t indices;
} Size;

static Size size_of(const MergeParts *parts, const MergeBatch *batch) {
    Size size = {0};
    for (uint32_t i = 0; i < batch->count; i++) {
        size.vertices += parts->items[batch->pieces[i].part].vertex_count;
        size.indices += parts->items[batch->pieces[i].part].indices.count;
    }
    return size;
}

bool kiln_batch_fits(const MergeParts *parts, const MergeBatch *batch) {
    // Vertices are never more than indices, and the widest takes 16 bytes of a view that 32 bits measure.
    return size_of(parts, batch).indices < UINT32_MAX / 16;
}

static Meaning meaning_of(const char *name) {
    return strcmp(name, "POSITION") == 0  ? MEANING_POSITION
           : strcmp(name, "NORMAL") == 0  ? MEANING_NORMAL
           : strcmp(name, "TANGENT") == 0 ? MEANING_TANGENT
                                          : MEANING_OTHER;
}

static bool mirrors(const MergePiece *piece) {
    return piece->matrix && kiln_matrix_determinant(piece->matrix) < 0;
}

static void transform(float *values, size_t count, Meaning meaning, const MergePiece *piece, Vec3 origin) {
    if (meaning == MEANING_POSITION) {
        const Matrix matrix = kiln_matrix_from(piece->matrix, origin);
        for (float *v = values; v < values + count * 3; v += 3) {
            kiln_vec3_store(v, kiln_transform_point(&matrix, kiln_vec3_load(v)));
        }
        return;
    }
    const size_t width = meaning == MEANING_TANGENT ? 4 : 3;
    const Matrix matrix = meaning == MEANING_TANGENT ? *piece->matrix : kiln_normal_matrix(piece->matrix);
    const bool flips = meaning == MEANING_TANGENT && mirrors(piece);
    for (float *v = values; v < values + count * width; v += width) {
        kiln_vec3_store(v, kiln_normalize(kiln_transform_direction(&matrix, kiln_vec3_load(v))));
        if (flips) {
            v[3] = -v[3];
        }
    }
}

// Floats, unless all the pieces agree on another format and keep their values.
static Format joined_format(const MergeParts *parts, const MergeBatch *batch, uint32_t stream, bool is_transformed) {
    const Format first = parts->items[batch->pieces[0].part].streams[stream].format;
    bool keeps = !is_transformed;
    for (uint32_t i = 1; keeps && i < batch->count; i++) {
        keeps = kiln_same_format(first, parts->items[batch->pieces[i].part].streams[stream].format);
    }
    return keeps ? first : KILN_FLOATS(first.shape);
}

static Accessor join_stream(const MergeParts *parts, const MergeBatch *batch, uint32_t stream, Meaning meaning,
                            Arena *arena) {
    assert(batch->count >= 2);
    const bool is_transformed = meaning != MEANING_OTHER && batch->pieces[0].matrix;
    const Format format = joined_format(parts, batch, stream, is_transformed);
    const size_t count = size_of(parts, batch).vertices;
    uint8_t *to = kiln_arena_alloc(arena, count, kiln_element_size(format));
    Accessor joined = kiln_accessor_over(format, (uint32_t)count, to);
    for (uint32_t i = 0; !arena->failed && i < batch->count; i++) {
        Arena scratch = {0};
        const Accessor *source = &parts->items[batch->pieces[i].part].streams[stream];
        const void *from = kiln_same_format(source->format, format) ? (const void *)source->data
                                                                    : kiln_accessor_floats(source, &scratch);
        if (from) {
            memcpy(to, from, (size_t)source->count * joined.stride);
        }
        if (from && is_transformed) {
            transform((float *)(void *)to, source->count, meaning, &batch->pieces[i], batch->origin);
        }
        to += (size_t)source->count * joined.stride;
        arena->failed |= !kiln_arena_finish(&scratch);
    }
    if (meaning == MEANING_POSITION && !arena->failed) {
        kiln_accessor_set_bounds(&joined, arena);
    }
    return joined;
}

static Accessor join_corners(const MergeParts *parts, const MergeBatch *batch, Arena *scratch, Arena *arena) {
    const Size size = size_of(parts, batch);
    uint32_t *indices = KILN_ALLOC(scratch, uint32_t, size.indices);
    if (!indices) {
        return (Accessor){0};
    }
    uint32_t *to = indices;
    for (uint32_t i = 0, base = 0; i < batch->count; i++) {
        const MergePart *part = &parts->items[batch->pieces[i].part];
        const uint32_t *from = part->indices.items;
        for (uint32_t c = 0; c < part->indices.count; c++) {
            to[c] = base + from[c];
        }
        const bool reverses = kiln_draws_triangles(part->primitive) && mirrors(&batch->pieces[i]);
        for (uint32_t c = 0; reverses && c < part->indices.count; c += 3) {
            to[c + 1] = base + from[c + 2];
            to[c + 2] = base + from[c + 1];
        }
        to += part->indices.count;
        base += part->vertex_count;
    }
    return kiln_accessor_of_indices(indices, (uint32_t)size.indices, (uint32_t)size.vertices, arena);
}

static bool join_batch(void *context, size_t index, Arena *arena) {
    const Joining *joining = context;
    MergeBatch *batch = &joining->batches[index];
    const Primitive *first = joining->parts->items[batch->pieces[0].part].primitive;
    Arena scratch = {0};
    const Attribute *names = kiln_sorted_streams(first, &scratch);
    batch->streams = KILN_ALLOC(arena, Accessor, kiln_stream_count(first));
    for (uint32_t s = 0; names && !arena->failed && s < kiln_stream_count(first); s++) {
        batch->streams[s] = join_stream(joining->parts, batch, s, meaning_of(names[s].name), arena);
    }
    batch->indices = join_corners(joining->parts, batch, &scratch, arena);
    return kiln_arena_finish(&scratch) && !arena->failed;
}

static size_t weigh_batch(const void *context, size_t index) {
    const Joining *joining = context;
    return size_of(joining->parts, &joining->batches[index]).indices;
}

bool kiln_join_batches(const Work *work, const MergeParts *parts, MergeBatch *batches, uint32_t count) {
    return kiln_work_run(work, &(Jobs){count, join_batch, &(Joining){parts, batches}, .weight = weigh_batch},
                         kiln_document_arena(parts->document));
}

Primitive kiln_commit_batch(Document *document, const MergeParts *parts, const MergeBatch *batch) {
    Arena *arena = kiln_document_arena(document);
    Primitive joined = kiln_clone_primitive(document->storage, parts->items[batch->pieces[0].part].primitive);
    const Attribute *names = arena->failed ? NULL : kiln_sorted_streams(&joined, arena);
    for (uint32_t set = 0, s = 0; names && set <= (joined.targets ? joined.target_count : 0); set++) {
        const Attributes attributes = set ? joined.targets[set - 1] : joined.attributes;
        for (uint32_t i = 0; i < attributes.count; i++, s++) {
            attributes.items[i] = (Attribute){names[s].name, KILN_ADD(document, accessors, batch->streams[s])};
        }
    }
    joined.mode = kiln_draws_triangles(&joined) ? MODE_TRIANGLES : joined.mode;
    joined.indices = KILN_ADD(document, accessors, batch->indices);
    return joined;
}
