#include "query/equal_vertices.h"

#include "gltf/accessor.h"
#include "mesh/weld.h"

static VertexStream stream_of(const Accessor *accessor, Arena *arena) {
    enum {
        WIDEST_STRIDE = 256
    };
    // As a sparse accessor with no entries, it is copied tightly.
    static const Sparse NO_ENTRIES = {0};
    Accessor readable = *accessor;
    readable.sparse = readable.sparse || readable.stride <= WIDEST_STRIDE ? readable.sparse : &NO_ENTRIES;
    const Strided elements = kiln_accessor_elements(&readable, arena);
    return (VertexStream){elements.data, kiln_element_size(accessor->format), elements.stride};
}

uint32_t *kiln_find_equal_vertices(const Document *document, Indices streams, uint32_t vertex_count, Arena *arena) {
    Weld weld = kiln_weld_start(vertex_count, arena);
    for (uint32_t first = 0; first < streams.count && !arena->failed && !kiln_weld_is_settled(&weld);
         first += KILN_WELD_BATCH) {
        Arena scratch = {0};
        VertexStream batch[KILN_WELD_BATCH];
        const uint32_t count = KILN_MIN(streams.count - first, KILN_WELD_BATCH);
        for (uint32_t i = 0; i < count; i++) {
            batch[i] = stream_of(&document->accessors.items[streams.items[first + i]], &scratch);
        }
        if (!scratch.failed) {
            kiln_weld_refine(&weld, batch, count, &scratch);
        }
        arena->failed |= scratch.failed;
        kiln_arena_free(&scratch);
    }
    return arena->failed ? NULL : kiln_weld_finish(&weld);
}
