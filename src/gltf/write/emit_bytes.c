#include "gltf/write/layout.h"

#include <string.h>

static void emit_zeros(Sink sink, size_t count) {
    static const uint8_t ZEROS[256] = {0}; // the longest stride that a piece is aligned to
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
