// Reading accessors, and building new ones. A function that allocates returns NULL, or leaves its arena marked as
// failed, when memory runs out.
#pragma once

#include "gltf/document.h"

#define KILN_FLOATS(element_shape) ((Format){.component = COMPONENT_F32, .shape = (element_shape)})

const char *kiln_shape_name(Shape shape);
uint32_t kiln_shape_width(Shape shape);
uint32_t kiln_component_size(Component component);
// With the padding that the columns of small matrices have.
uint32_t kiln_element_size(Format format);

static inline bool kiln_same_format(Format a, Format b) {
    return a.component == b.component && a.shape == b.shape && a.normalized == b.normalized;
}

// Elements at a fixed distance from each other.
typedef struct Strided {
    const uint8_t *data;
    size_t stride;
} Strided;

// The elements with sparse values and zeros filled in. Borrowed when the accessor is plain.
Strided kiln_accessor_elements(const Accessor *accessor, Arena *arena);
// Every component, tightly packed, with normalised integers brought to -1..1. May be borrowed.
const float *kiln_accessor_floats(const Accessor *accessor, Arena *arena);
// Every component of an unsigned accessor, as a copy.
uint32_t *kiln_accessor_integers(const Accessor *accessor, Arena *arena);

// A new accessor over tightly packed elements, which it borrows.
Accessor kiln_accessor_over(Format format, uint32_t count, const void *elements);
// 16 bits if `vertex_count` allows, otherwise 32.
Accessor kiln_accessor_of_indices(const uint32_t *indices, uint32_t count, uint32_t vertex_count, Arena *arena);
// As narrow as the largest index allows.
Accessor kiln_accessor_of_index_list(Indices indices, Arena *arena);
// Gives `replacement` the name, extras and place in the list of the accessor that it replaces.
void kiln_accessor_inherit(Accessor *replacement, const Accessor *replaced);
void kiln_accessor_set_bounds(Accessor *accessor, Arena *arena);

// Element i of the result is element table[i] of the source. Sparse stays sparse, and bounds are brought up to date.
Accessor kiln_accessor_gather(const Accessor *source, const uint32_t *table, uint32_t count, Arena *arena);
// The components of some elements, as kiln_accessor_floats gives them, at a cost that depends on their number alone.
const float *kiln_accessor_pick(const Accessor *source, Indices elements, Arena *arena);
