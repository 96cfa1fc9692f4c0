// The primitives of a document as things to join, and the joining itself.
#pragma once

#include "base/hash.h"
#include "base/vector.h"
#include "base/work.h"
#include "gltf/primitive.h"

typedef struct MergePart {
    const Primitive *primitive;
    uint32_t layout; // the first part that one draw call could hold together with this; KILN_NONE if none may
    bool is_wanted;  // kiln_read_parts fills in the rest only then
    uint32_t vertex_count;
    Indices indices;         // as a list
    const Accessor *streams; // of the vertices in use, in the order of kiln_sorted_streams
    Box box;
    Digest digest; // of the indices and streams
} MergePart;

typedef struct MergeParts {
    const Document *document;
    MergePart *items;
    uint32_t count;
    const uint32_t *firsts; // for each mesh, and one beyond
} MergeParts;

// A part as one node draws it.
typedef struct MergePiece {
    uint32_t part;
    const Matrix *matrix; // NULL leaves the vertices as they are
} MergePiece;

// Pieces of one layout, and the primitive that they become.
typedef struct MergeBatch {
    const MergePiece *pieces;
    uint32_t count;
    Vec3 origin; // subtracted from transformed positions
    Accessor *streams;
    Accessor indices;
} MergeBatch;

// What a round of merging did.
typedef struct MergeCounts {
    uint32_t pieces;
    uint32_t batches;
} MergeCounts;

// Check the arena before use.
MergeParts kiln_list_parts(const Document *document, Arena *arena);
bool kiln_read_parts(const Work *work, MergeParts *parts, Arena *arena);
// Its attributes, then those of each morph target, each set sorted by name. Check the arena before use.
const Attribute *kiln_sorted_streams(const Primitive *primitive, Arena *arena);

// Whether one accessor can count the vertices and indices of these pieces.
bool kiln_batch_fits(const MergeParts *parts, const MergeBatch *batch);
// Fills in the streams and indices, which the document's arena holds.
bool kiln_join_batches(const Work *work, const MergeParts *parts, MergeBatch *batches, uint32_t count);
// Adds the accessors. Check the document's arena afterwards.
Primitive kiln_commit_batch(Document *document, const MergeParts *parts, const MergeBatch *batch);
