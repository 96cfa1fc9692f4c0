// What --quantize does to meshes: a grid for each family of meshes, and a job for each stream.
#pragma once

#include "base/buckets.h"
#include "base/work.h"
#include "passes/chains.h"
#include "passes/settings.h"

typedef enum Form {
    FORM_KEPT,
    FORM_INTEGERS, // which a transform takes back to the mesh's space
    FORM_ROUNDED,  // floats, on a grid through the origin whose step is a power of two
} Form;

// Meshes that share positions or are levels of each other, and so share a grid.
typedef struct Family {
    bool is_wanted;
    bool needs_floats; // no transform can be added
    double scale;      // the most that anything enlarges it by
    size_t vertices;
    Form form;
    uint32_t bits;
    double step;
    Vec3 origin;
    const char *fault; // why it has no grid
} Family;

typedef enum Role {
    ROLE_NONE,
    ROLE_POSITION,
    ROLE_NORMAL, // and tangents
    ROLE_UV,
    ROLE_LIGHTMAP,
    ROLE_COLOR,
    ROLE_WEIGHTS,
    ROLE_JOINTS,
    ROLE_POSITION_DELTA,
    ROLE_NORMAL_DELTA,
    ROLE_COUNT,
} Role;

enum {
    MOST_WEIGHT_SETS = 8,
    MOST_UV_BITS = 24,
};

// Equal requests are served by one job.
typedef struct StreamRequest {
    uint32_t accessor;
    uint32_t role;
    uint32_t detail; // the family of positions, the bits of UVs, or the set of weights and joints
    uint32_t set_count;
    uint32_t weights[MOST_WEIGHT_SETS];
} StreamRequest;

typedef struct Stream {
    StreamRequest request;
    const Primitive *primitive; // the first to ask
    const Accessor *result;     // NULL when it stays as it is
    double error;               // a distance between elements, in the mesh's units
    uint32_t added;
    bool has_non_finite;
} Stream;

typedef struct StreamUse {
    uint32_t mesh;
    uint32_t stream;
    Attribute *attribute;
} StreamUse;

typedef struct QuantizePlan {
    Document *document;
    const PackingSettings *settings;
    Arena scratch;
    Hierarchy hierarchy;
    const ChainLink *links;
    bool *is_left;       // for each mesh
    uint32_t *family_of; // for each mesh, the first of its family
    Family *families;    // at those indices
    Buckets members;
    uint32_t *family_of_skin; // the last that it serves; with more than one, all need floats
    Stream *streams;
    StreamUse *uses; // by mesh
    uint32_t stream_count;
    uint32_t use_count;
} QuantizePlan;

// For each node, the most that it and its ancestors enlarge by, at rest or at any key. Check the arena before use.
const double *kiln_quantize_node_scales(QuantizePlan *plan);
// The same for what a node draws, with its instances or through a skin.
double kiln_quantize_drawn_scale(const Document *document, const double *scales, uint32_t node, uint32_t skin,
                                 Arena *scratch);

bool kiln_quantize_find_families(QuantizePlan *plan, TextList skip);
bool kiln_quantize_list_streams(QuantizePlan *plan);

// Jobs over the plan's families and streams.
bool kiln_quantize_choose_grid(void *context, size_t index, Arena *results);
bool kiln_quantize_stream(void *context, size_t index, Arena *results);
void kiln_quantize_influences(const QuantizePlan *plan, Stream *stream, Arena *scratch, Arena *results);

// Adds the transforms that take integer positions back to where they were.
bool kiln_quantize_place(QuantizePlan *plan);

// To the nearest whole number, for magnitudes below 2^51. Baseline x86-64 would call a function for rint.
static inline double kiln_round_even(double value) {
    return (value + 0x1.8p52) - 0x1.8p52;
}

static inline double kiln_power_of_two_below(double value) {
    return ldexp(1, ilogb(value));
}
