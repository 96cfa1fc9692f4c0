#include "query/streams.h"

#include "base/text.h"
#include "gltf/accessor.h"
#include "mesh/weld.h"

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

Box kiln_position_bounds(const Document *document, Attributes attributes, Arena *scratch) {
    Box box = KILN_EMPTY_BOX;
    const uint32_t index = kiln_attribute(attributes, "POSITION");
    const Accessor *accessor = index == KILN_NONE ? NULL : &document->accessors.items[index];
    const float *points =
        accessor && accessor->format.shape == SHAPE_VEC3 ? kiln_accessor_floats(accessor, scratch) : NULL;
    for (size_t i = 0; points && i < accessor->count; i++) {
        kiln_box_include(&box, kiln_vec3_load(points + i * 3));
    }
    return box;
}

size_t kiln_primitive_count(const Document *document) {
    size_t count = 0;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        count += document->meshes.items[m].primitive_count;
    }
    return count;
}

static bool has_quantized_attributes(const Document *document, const Primitive *primitive) {
    bool found = false;
    for (uint32_t set = 0; set <= primitive->target_count; set++) {
        const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
        for (const Attribute *own = attributes.items; own < attributes.items + attributes.count; own++) {
            const Format format = document->accessors.items[own->accessor].format;
            const bool is_signed = format.component == COMPONENT_I8 || format.component == COMPONENT_I16;
            found |= format.component != COMPONENT_F32 &&
                     (kiln_text_starts(own->name, "TEXCOORD_")
                          ? set || is_signed || !format.normalized
                          : kiln_text_listed((kiln_strings){(const char *[]){"POSITION", "NORMAL", "TANGENT"}, 3},
                                             own->name));
        }
    }
    return found;
}

bool kiln_needs_quantization(const Document *document) {
    bool found = false;
    for (uint32_t m = 0; !found && m < document->meshes.count; m++) {
        for (uint32_t p = 0; !found && p < document->meshes.items[m].primitive_count; p++) {
            found = has_quantized_attributes(document, &document->meshes.items[m].primitives[p]);
        }
    }
    return found;
}

const Matrix *kiln_inverse_binds(const Document *document, const Skin *skin, Arena *arena) {
    const Accessor *accessor =
        skin->inverse_binds == KILN_NONE ? NULL : &document->accessors.items[skin->inverse_binds];
    const float *floats =
        accessor && accessor->format.shape == SHAPE_MAT4 ? kiln_accessor_floats(accessor, arena) : NULL;
    Matrix *binds = KILN_ALLOC(arena, Matrix, skin->joints.count);
    for (size_t j = 0; binds && j < skin->joints.count; j++) {
        binds[j] = KILN_IDENTITY;
        for (size_t i = 0; floats && j < accessor->count && i < 16; i++) {
            binds[j].m[i] = floats[j * 16 + i];
        }
    }
    return binds;
}

enum {
    MAX_STREAMS = 15 // streams compared at once, so that sparse ones need not all be unpacked together
};

uint32_t *kiln_find_equal_vertices(const Document *document, Indices streams, uint32_t vertex_count, Arena *arena) {
    uint32_t *firsts = KILN_ZEROED(arena, uint32_t, vertex_count);
    uint32_t distinct = KILN_MIN(vertex_count, 1);
    for (uint32_t next = 0; next < streams.count && !arena->failed && distinct < vertex_count;) {
        Arena scratch = {0};
        VertexStream batch[MAX_STREAMS + 1];
        size_t count = 0;
        while (count < MAX_STREAMS && next < streams.count) {
            const Accessor *accessor = &document->accessors.items[streams.items[next++]];
            const Strided elements = kiln_accessor_elements(accessor, &scratch);
            batch[count++] = (VertexStream){elements.data, kiln_element_size(accessor->format), elements.stride, false};
        }
        if (distinct > 1) {
            batch[count++] = kiln_byte_stream(KILN_COPY(&scratch, uint32_t, firsts, vertex_count), sizeof *firsts);
        }
        distinct = kiln_weld_into(batch, count, vertex_count, firsts, &scratch);
        arena->failed |= !kiln_arena_finish(&scratch);
    }
    return arena->failed ? NULL : firsts;
}
