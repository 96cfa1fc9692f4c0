#include "gltf/write/layout.h"

#include "base/buckets.h"
#include "base/hash.h"
#include "gltf/glb.h"
#include "gltf/write/packing.h"

#include <assert.h>
#include <string.h>

enum {
    USAGE_SPARSE = USAGE_OTHER + 1,
    USAGE_WHOLE, // an image, which has its group to itself
    USAGE_PINNED,
};

typedef struct Builder {
    const Document *document;
    FileLayout *layout;
    IndexSet groups;
    IndexSet pieces;
    uint32_t *group_of_pinned;
} Builder;

static bool same_codec(ViewCodec a, ViewCodec b) {
    return a.stride == b.stride && a.mode == b.mode && a.filter == b.filter;
}

static bool same_group(const void *context, uint32_t a, uint32_t b) {
    const Group *groups = ((const FileLayout *)context)->groups.items;
    return groups[a].label == groups[b].label && groups[a].usage == groups[b].usage &&
           groups[a].stride == groups[b].stride && same_codec(groups[a].codec, groups[b].codec);
}

static bool same_source(const ViewPiece *a, const ViewPiece *b) {
    return a->source.data == b->source.data && a->source.stride == b->source.stride && a->size == b->size &&
           a->count == b->count;
}

static bool same_piece(const void *context, uint32_t a, uint32_t b) {
    const ViewPiece *pieces = ((const FileLayout *)context)->pieces.items;
    return same_source(&pieces[a], &pieces[b]) && pieces[a].group == pieces[b].group;
}

static uint64_t hash_source(const ViewPiece *piece, uint64_t seed) {
    const uint64_t key[] = {(uintptr_t)piece->source.data, piece->count};
    return kiln_hash(key, sizeof key, seed);
}

// Room for every group and piece is reserved beforehand.
static uint32_t add_group(Builder *builder, uint32_t label_index, uint32_t usage, uint32_t stride) {
    const Object *label = label_index == KILN_NONE ? NULL : &builder->document->views.items[label_index].object;
    label = label && (label->name || label->rest) ? label : NULL;
    const uint32_t target = usage == USAGE_VERTICES ? TARGET_VERTICES : usage == USAGE_INDICES ? TARGET_INDICES : 0;
    const Group group = {
        label, label ? label_index : KILN_NONE, usage, stride, target, .first_piece = KILN_NONE, .view = KILN_NONE};
    return KILN_APPEND(builder->layout->groups, group);
}

static uint32_t shared_group(Builder *builder, uint32_t label_index, uint32_t usage, uint32_t stride, ViewCodec codec) {
    FileLayout *layout = builder->layout;
    // A pinned view's extensions describe its own bytes, not a copy that has been packed anew.
    const bool pinned = label_index != KILN_NONE && builder->document->views.items[label_index].object.pinned;
    const uint32_t added = add_group(builder, pinned ? KILN_NONE : label_index, usage, stride);
    layout->groups.items[added].codec = builder->document->encoder ? codec : (ViewCodec){0};
    const uint32_t key[] = {layout->groups.items[added].label_index, usage, stride};
    const uint32_t group =
        kiln_index_set_intern(&builder->groups, added, kiln_hash(key, sizeof key, 0), same_group, layout);
    layout->groups.count -= group != added;
    return group;
}

// Until the views are numbered, a location's `view` is the index of a group.
static AccessorLocation place(Builder *builder, uint32_t group_index, ViewPiece piece) {
    FileLayout *layout = builder->layout;
    Group *group = &layout->groups.items[group_index];
    const uint32_t unit = group->codec.stride ? group->codec.stride : 4;
    const uint64_t offset = (group->size + unit - 1) / unit * unit;
    piece.group = group_index;
    piece.offset = (uint32_t)offset;
    piece.next = KILN_NONE;
    const uint32_t added = KILN_APPEND(layout->pieces, piece);
    const uint32_t known =
        kiln_index_set_intern(&builder->pieces, added, hash_source(&piece, group_index), same_piece, layout);
    if (known != added) {
        layout->pieces.count--;
        return (AccessorLocation){group_index, layout->pieces.items[known].offset};
    }
    *(group->first_piece == KILN_NONE ? &group->first_piece : &layout->pieces.items[group->last_piece].next) = added;
    group->last_piece = added;
    group->size = offset + (uint64_t)piece.count * KILN_MAX(group->stride, piece.size);
    return (AccessorLocation){group_index, piece.offset};
}

static uint32_t place_whole(Builder *builder, uint32_t label_index, Bytes bytes) {
    const uint32_t group = add_group(builder, label_index, USAGE_WHOLE, 0);
    place(builder, group, (ViewPiece){{bytes.data, bytes.size}, (uint32_t)bytes.size, .count = 1});
    return group;
}

static void place_pinned_views(Builder *builder) {
    const Document *document = builder->document;
    for (uint32_t i = 0; i < document->views.count; i++) {
        const View *view = &document->views.items[i];
        if (!view->object.pinned) {
            continue;
        }
        const bool stays = document->whole_buffers && view->offset != KILN_NONE;
        builder->group_of_pinned[i] =
            stays ? add_group(builder, i, USAGE_WHOLE, 0) : place_whole(builder, i, view->bytes);
        Group *group = &builder->layout->groups.items[builder->group_of_pinned[i]];
        group->usage = USAGE_PINNED;
        group->label_index = i;
        group->stride = view->stride;
        group->target = view->target;
        group->buffer = stays ? view->buffer : 0;
        group->offset = stays ? view->offset : 0;
        group->size = view->bytes.size;
    }
}

static bool lies_in_pinned_view(const Builder *builder, uint32_t index, Strided elements, uint32_t size) {
    const View *view = index == KILN_NONE ? NULL : &builder->document->views.items[index];
    return view && view->object.pinned && (uintptr_t)elements.data - (uintptr_t)view->bytes.data < view->bytes.size &&
           elements.stride == (view->stride ? view->stride : size);
}

static AccessorLocation place_accessor(Builder *builder, const Accessor *accessor, Usage usage, bool is_triangles) {
    const uint32_t size = kiln_element_size(accessor->format);
    const Strided source = {accessor->data, accessor->stride};
    if (!accessor->data) {
        return (AccessorLocation){KILN_NONE, 0};
    }
    if (lies_in_pinned_view(builder, accessor->view, source, size)) {
        return (AccessorLocation){builder->group_of_pinned[accessor->view],
                                  (uint32_t)(source.data - builder->document->views.items[accessor->view].bytes.data)};
    }
    const uint32_t stride = usage == USAGE_VERTICES ? (uint32_t)kiln_align_up(size, 4) : 0;
    const ViewCodec codec = kiln_codec_of_accessor(accessor, usage, is_triangles);
    const uint8_t *filtered = codec.filter == MESHOPT_UNFILTERED ? NULL : accessor->filtered->elements;
    return place(builder, shared_group(builder, accessor->view, usage, stride, codec),
                 (ViewPiece){source, size, accessor->count, .filtered = filtered});
}

static SparseLocation place_sparse(Builder *builder, const Accessor *accessor) {
    const Sparse *sparse = accessor->sparse;
    const Accessor indices =
        kiln_accessor_of_indices(sparse->indices, sparse->count, accessor->count, &builder->layout->arena);
    const uint32_t size = kiln_element_size(accessor->format);
    SparseLocation location = {.indices_component = indices.format.component};
    const ViewCodec sequence = {indices.stride, MESHOPT_INDICES, MESHOPT_UNFILTERED};
    location.indices = place(builder, shared_group(builder, sparse->indices_view, USAGE_SPARSE, 0, sequence),
                             (ViewPiece){{indices.data, indices.stride}, indices.stride, .count = sparse->count});
    location.values =
        place(builder, shared_group(builder, sparse->values_view, USAGE_SPARSE, 0, kiln_codec_of_elements(size)),
              (ViewPiece){{sparse->values, size}, size, .count = sparse->count});
    return location;
}

static void place_accessors(Builder *builder, const Usage *usages, const PackingPlan *plan) {
    for (uint32_t turn = 0; turn < builder->document->accessors.count; turn++) {
        const uint32_t i = plan->order ? plan->order[turn] : turn;
        const Accessor *accessor = &builder->document->accessors.items[i];
        builder->layout->accessors[i] =
            place_accessor(builder, accessor, usages[i], plan->order && plan->is_triangles[i]);
        if (accessor->sparse) {
            builder->layout->sparse[i] = place_sparse(builder, accessor);
        }
    }
}

static bool same_image_bytes(const void *context, uint32_t a, uint32_t b) {
    const Image *images = context;
    return images[a].bytes.data == images[b].bytes.data && images[a].bytes.size == images[b].bytes.size;
}

static void place_images(Builder *builder, Embedding embedding) {
    const Document *document = builder->document;
    FileLayout *layout = builder->layout;
    IndexSet files = kiln_index_set_create(&layout->arena, document->images.count);
    for (uint32_t i = 0; !layout->arena.failed && i < document->images.count; i++) {
        const Image *image = &document->images.items[i];
        const View *view = image->view == KILN_NONE ? NULL : &document->views.items[image->view];
        const bool embed = embedding == EMBED_ALL || (embedding == EMBED_UNSHARED && !image->shared_stem);
        const bool keeps_view = view && (view->object.rest || (view->object.name && embedding != EMBED_REQUIRED));
        if (view && view->object.pinned && view->bytes.data == image->bytes.data) {
            layout->image_views[i] = builder->group_of_pinned[image->view];
        } else if ((embed && !image->stays_untyped) || keeps_view) {
            layout->image_views[i] =
                place_whole(builder, view && view->object.pinned ? KILN_NONE : image->view, image->bytes);
        } else {
            const uint64_t hash = kiln_hash(&image->bytes, sizeof image->bytes, 0);
            layout->image_files[i] = kiln_index_set_intern(&files, i, hash, same_image_bytes, document->images.items);
        }
    }
}

static bool same_single_piece(const void *context, uint32_t a, uint32_t b) {
    const FileLayout *layout = context;
    const Group *groups = layout->groups.items;
    return groups[a].size == groups[b].size && groups[a].stride == groups[b].stride &&
           same_codec(groups[a].codec, groups[b].codec) &&
           same_source(&layout->pieces.items[groups[a].last_piece], &layout->pieces.items[groups[b].last_piece]);
}

// Views that hold the same bytes under different names share their range.
static void assign_offsets(FileLayout *layout) {
    IndexSet singles = kiln_index_set_create(&layout->arena, layout->groups.count);
    layout->size = layout->prefix.size;
    for (uint32_t i = 0; !layout->arena.failed && i < layout->groups.count; i++) {
        Group *group = &layout->groups.items[i];
        if (group->first_piece == KILN_NONE) {
            continue;
        }
        if (group->packed.size) {
            group->fallback_offset = kiln_align_up(layout->fallback_size, 4);
            layout->fallback_size = group->fallback_offset + group->size;
        }
        const uint64_t hash = hash_source(&layout->pieces.items[group->first_piece], 0);
        const uint32_t twin = group->first_piece == group->last_piece
                                  ? kiln_index_set_intern(&singles, i, hash, same_single_piece, layout)
                                  : i;
        if (twin == i) {
            // An extension may keep doubles in its view.
            const bool pinned = group->usage == USAGE_PINNED;
            group->offset = kiln_align_up(layout->size, pinned ? 8 : 4);
            layout->size = group->offset + (group->packed.size ? group->packed.size : group->size);
        } else {
            group->offset = layout->groups.items[twin].offset;
            group->first_piece = KILN_NONE;
        }
    }
}

static void number_views(const Document *document, FileLayout *layout) {
    layout->group_of_view = kiln_unset_indices(&layout->arena, (size_t)document->views.count + layout->groups.count);
    if (!layout->group_of_view) {
        return;
    }
    for (uint32_t i = 0; i < layout->groups.count; i++) {
        Group *group = &layout->groups.items[i];
        const uint32_t wanted = group->label_index;
        if (wanted != KILN_NONE && layout->group_of_view[wanted] == KILN_NONE &&
            (document->frozen || document->views.items[wanted].object.pinned)) {
            layout->group_of_view[group->view = wanted] = i;
            layout->view_count = KILN_MAX(layout->view_count, wanted + 1);
        }
    }
    uint32_t next = 0;
    for (uint32_t i = 0; i < layout->groups.count; i++) {
        Group *group = &layout->groups.items[i];
        for (; group->view == KILN_NONE; next++) {
            if (layout->group_of_view[next] == KILN_NONE) {
                layout->group_of_view[group->view = next] = i;
            }
        }
    }
    layout->view_count = KILN_MAX(layout->view_count, next);
}

static void group_to_view(const FileLayout *layout, uint32_t *index) {
    *index = *index == KILN_NONE ? KILN_NONE : layout->groups.items[*index].view;
}

static void resolve_locations(const Document *document, FileLayout *layout) {
    for (uint32_t i = 0; i < document->accessors.count; i++) {
        group_to_view(layout, &layout->accessors[i].view);
        if (document->accessors.items[i].sparse) {
            group_to_view(layout, &layout->sparse[i].indices.view);
            group_to_view(layout, &layout->sparse[i].values.view);
        }
    }
    for (uint32_t i = 0; i < document->images.count; i++) {
        group_to_view(layout, &layout->image_views[i]);
    }
}

static size_t count_pieces(const Document *document) {
    size_t count = (size_t)document->accessors.count + document->images.count + 1;
    for (uint32_t i = 0; i < document->accessors.count; i++) {
        count += document->accessors.items[i].sparse ? 2 : 0;
    }
    for (uint32_t i = 0; i < document->views.count; i++) {
        count += document->views.items[i].object.pinned;
    }
    return count;
}

bool kiln_buffer_layout_build(const Work *work, const Document *document, Embedding embedding, FileLayout *layout) {
    *layout = (FileLayout){0};
    Arena *arena = &layout->arena;
    const size_t max_pieces = count_pieces(document);
    const Usage *usages = kiln_accessor_usages(document, arena);
    const PackingPlan plan = document->encoder ? kiln_packing_plan(document, arena) : (PackingPlan){0};
    Builder builder = {document, layout, kiln_index_set_create(arena, max_pieces),
                       kiln_index_set_create(arena, max_pieces), KILN_ALLOC(arena, uint32_t, document->views.count)};
    layout->accessors = KILN_ALLOC(arena, AccessorLocation, document->accessors.count);
    layout->sparse = KILN_ALLOC(arena, SparseLocation, document->accessors.count);
    layout->image_views = kiln_unset_indices(arena, document->images.count);
    layout->image_files = kiln_unset_indices(arena, document->images.count);
    if (arena->failed || !KILN_RESERVE(layout->groups, max_pieces) || !KILN_RESERVE(layout->pieces, max_pieces)) {
        return false;
    }
    if (document->whole_buffers && document->buffers.count && document->buffers.items[0].bytes.data) {
        layout->prefix = document->buffers.items[0].bytes;
    }
    place_pinned_views(&builder);
    place_accessors(&builder, usages, &plan);
    place_images(&builder, embedding);
    if (arena->failed || (document->encoder && !kiln_pack_groups(work, document->encoder, layout))) {
        return false;
    }
    assign_offsets(layout);
    number_views(document, layout);
    if (!arena->failed) {
        resolve_locations(document, layout);
    }
    return !arena->failed;
}

void kiln_buffer_layout_free(FileLayout *layout) {
    kiln_heap_free(layout->pieces.items);
    kiln_heap_free(layout->groups.items);
    kiln_arena_free(&layout->arena);
}

// ---- Writing the bytes ----

static void emit_zeros(Sink sink, size_t count) {
    static const uint8_t ZEROS[256] = {0}; // the longest stride that a piece is aligned to
    assert(count <= sizeof ZEROS);
    if (count) {
        sink.write(sink.context, ZEROS, count);
    }
}

static void emit_piece(Sink sink, const ViewPiece *piece, size_t stride) {
    if (stride == piece->size && piece->source.stride == piece->size) {
        sink.write(sink.context, piece->source.data, stride * piece->count);
        return;
    }
    uint8_t batch[16384] = {0};
    const size_t per_batch = sizeof batch / stride;
    for (size_t first = 0; first < piece->count; first += per_batch) {
        const size_t count = KILN_MIN(per_batch, piece->count - first);
        for (size_t i = 0; i < count; i++) {
            memcpy(batch + i * stride, piece->source.data + (first + i) * piece->source.stride, piece->size);
        }
        sink.write(sink.context, batch, count * stride);
    }
}

void kiln_buffer_layout_emit(const FileLayout *layout, Sink sink) {
    uint64_t written = layout->prefix.size;
    if (written) {
        sink.write(sink.context, layout->prefix.data, layout->prefix.size);
    }
    for (uint32_t g = 0; g < layout->groups.count; g++) {
        const Group *group = &layout->groups.items[g];
        if (group->packed.size && group->first_piece != KILN_NONE) {
            emit_zeros(sink, group->offset - written);
            sink.write(sink.context, group->packed.data, group->packed.size);
            written = group->offset + group->packed.size;
            continue;
        }
        for (uint32_t p = group->first_piece; p != KILN_NONE; p = layout->pieces.items[p].next) {
            const ViewPiece *piece = &layout->pieces.items[p];
            // A pinned view is one piece, whatever its stride.
            const size_t stride = KILN_MIN(KILN_MAX(group->stride, piece->size), group->size);
            emit_zeros(sink, group->offset + piece->offset - written);
            emit_piece(sink, piece, stride);
            written = group->offset + piece->offset + stride * piece->count;
        }
    }
}
