#include "query/streams.h"

#include "gltf/accessor.h"

#include <math.h>

static bool are_finite(const float *values, size_t count) {
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        finite &= fabsf(values[i]) < INFINITY;
    }
    return finite;
}

const float *kiln_stream_read(const Document *document, uint32_t accessor, size_t width, Arena *arena) {
    if (accessor == KILN_NONE) {
        return NULL;
    }
    const Accessor *source = &document->accessors.items[accessor];
    const size_t stored = kiln_shape_width(source->format.shape);
    const float *values = kiln_accessor_floats(source, arena);
    if (!values || (stored == width && are_finite(values, source->count * width))) {
        return values;
    }
    float *repaired = KILN_ALLOC(arena, float, source->count *width);
    for (size_t v = 0; repaired && v < source->count; v++) {
        for (size_t c = 0; c < width; c++) {
            const float value = c < stored ? values[v * stored + c] : 1;
            repaired[v * width + c] = isfinite(value) ? value : 0;
        }
    }
    return repaired;
}
