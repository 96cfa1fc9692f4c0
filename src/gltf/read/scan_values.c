#include "gltf/read/scan_values.h"

#include "gltf/influences.h"
#include "gltf/primitive.h"

#include <math.h>
#include <string.h>

static inline bool is_not_finite(const uint8_t *bytes) {
    return (kiln_load_u32(bytes) & 0x7F800000) == 0x7F800000;
}

static uint32_t count_not_finite(const uint8_t *bytes, size_t count) {
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++) {
        found += is_not_finite(bytes + i * 4);
    }
    return found;
}

// `numbers` gives each element's number, or is NULL when they count up.
static void scan_floats(Strided elements, size_t count, size_t width, const uint32_t *numbers, ValueScan *scan) {
    if (elements.stride == width * 4 && count_not_finite(elements.data, count * width) == 0) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t found = count_not_finite(elements.data + i * elements.stride, width);
        if (found && scan->bad_count == 0) {
            scan->first_bad = numbers ? numbers[i] : (uint32_t)i;
        }
        scan->bad_count += found;
    }
}

static inline uint32_t largest_of(const uint8_t *bytes, size_t count, size_t stride, size_t size) {
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        uint16_t half;
        memcpy(&half, bytes + i * stride, size == 1 ? 1 : 2);
        const uint32_t value = size == 4 ? kiln_load_u32(bytes + i * stride) : size == 2 ? half : bytes[i * stride];
        largest = KILN_MAX(largest, value);
    }
    return largest;
}

static uint32_t find_largest(Strided elements, size_t count, size_t size) {
    // Constant strides let the compiler vectorise.
    if (elements.stride == 2 && size == 2) {
        return largest_of(elements.data, count, 2, 2);
    }
    if (elements.stride == 4 && size == 4) {
        return largest_of(elements.data, count, 4, 4);
    }
    return largest_of(elements.data, count, elements.stride, size);
}

static void scan_part(Format format, Strided elements, size_t count, const uint32_t *numbers, ValueScan *scan) {
    if (format.component == COMPONENT_F32) {
        scan_floats(elements, count, kiln_shape_width(format.shape), numbers, scan);
    } else {
        const uint32_t largest = find_largest(elements, count, kiln_component_size(format.component));
        scan->largest = KILN_MAX(scan->largest, largest);
    }
}

ValueScan kiln_scan_values(const Accessor *accessor, bool as_indices) {
    ValueScan scan = {0};
    if (accessor->format.component != COMPONENT_F32 && !as_indices) {
        return scan;
    }
    if (accessor->data) {
        scan_part(accessor->format, (Strided){accessor->data, accessor->stride}, accessor->count, NULL, &scan);
    }
    if (accessor->sparse) {
        scan_part(accessor->format, (Strided){accessor->sparse->values, kiln_element_size(accessor->format)},
                  accessor->sparse->count, accessor->sparse->indices, &scan);
    }
    return scan;
}

uint32_t kiln_joints_needed(const Document *document, const Primitive *primitive, Arena *scratch) {
    const size_t count = (size_t)kiln_vertex_count(document, primitive) * 4;
    const Indices sets = kiln_influence_sets(primitive->attributes, scratch);
    float largest = -1;
    for (uint32_t stream = 0; stream < sets.count; stream += 2) {
        const float *joints = kiln_accessor_floats(&document->accessors.items[sets.items[stream]], scratch);
        const float *weights = kiln_accessor_floats(&document->accessors.items[sets.items[stream + 1]], scratch);
        for (size_t i = 0; joints && weights && i < count; i++) {
            if (weights[i] != 0 && !(joints[i] >= 0 && joints[i] <= largest)) {
                largest = joints[i] >= 0 ? joints[i] : INFINITY;
            }
        }
    }
    return largest < 1e9F ? (uint32_t)(largest + 1) : KILN_NONE;
}
