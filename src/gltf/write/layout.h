// Numbers the output's views and decides where each byte of its buffer goes.
#pragma once

#include "base/work.h"
#include "gltf/accessor.h"

typedef struct AccessorLocation {
    uint32_t view; // KILN_NONE when there are no bytes
    uint32_t offset;
} AccessorLocation;

typedef struct SparseLocation {
    AccessorLocation indices;
    AccessorLocation values;
    Component indices_component;
} SparseLocation;

// Elements to be copied into a view.
typedef struct ViewPiece {
    Strided source;
    uint32_t size;
    uint32_t count;
    uint32_t group;
    uint32_t offset;
    uint32_t next;           // in the same group
    const uint8_t *filtered; // the elements as the filter stores them, when the group has one
} ViewPiece;

// How a view is packed, if that makes it smaller.
typedef struct ViewCodec {
    uint32_t stride; // 0 when it is never packed
    MeshoptMode mode;
    MeshoptFilter filter;
} ViewCodec;

// A view of the output.
typedef struct Group {
    const Object *label; // the input's view whose name and extras it carries, or NULL
    uint32_t label_index;
    uint32_t usage;
    uint32_t stride; // 0 for tight elements
    uint32_t target;
    uint32_t first_piece; // KILN_NONE when the bytes are written elsewhere
    uint32_t last_piece;
    uint32_t view;
    uint32_t buffer;
    uint64_t offset;
    uint64_t size;
    ViewCodec codec;
    Bytes packed;          // if not empty, these are stored at `offset`, and the view is in the fallback buffer
    uint32_t packed_count; // of the codec's elements, to which a packed view is padded
    uint64_t fallback_offset;
} Group;

typedef struct FileLayout {
    Arena arena;
    KILN_ARRAY(ViewPiece) pieces;
    KILN_ARRAY(Group) groups;
    uint32_t *group_of_view; // KILN_NONE for a filler, which only keeps later indices in place
    uint32_t view_count;
    AccessorLocation *accessors;
    SparseLocation *sparse;
    uint32_t *image_views; // KILN_NONE for an image that goes into a file of its own
    uint32_t *image_files; // for such an image, the first with the same bytes
    Bytes prefix;          // the input's first buffer, when that must stay whole
    uint64_t size;
    uint64_t fallback_size; // 0 when no view is packed
} FileLayout;

// Which images go into the buffer.
typedef enum Embedding {
    EMBED_NONE,     // except those whose view is pinned, or has a name or extras
    EMBED_REQUIRED, // only those whose view is pinned or has extras
    EMBED_UNSHARED,
    EMBED_ALL,
} Embedding;

// Free the layout whatever the result.
bool kiln_buffer_layout_build(const Work *work, const Document *document, Embedding embedding, FileLayout *layout);
void kiln_buffer_layout_free(FileLayout *layout);

typedef struct Sink {
    void (*write)(void *context, const void *bytes, size_t size);
    void *context;
} Sink;

// Writes `layout->size` bytes.
void kiln_buffer_layout_emit(const FileLayout *layout, Sink sink);
