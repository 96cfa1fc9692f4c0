// What --quantize does to meshes: a grid for each group of meshes, finer steps where the shape needs them, and a job
// for each stream.
#pragma once

#include "base/buckets.h"
#include "base/work.h"
#include "options/settings.h"
#include "query/scene.h"

// Meshes that share positions or are levels of each other, and so share a grid. The grid passes through the origin and
// its step is a power of two, so its points are floats that need no transform.
typedef struct GridGroup {
    bool is_skipped; // the positions of one of its meshes must stay
    bool is_sound;   // all its positions are finite
    double scale;    // the most that anything enlarges it by
    uint32_t first_vertex;
    uint32_t vertex_count;
    uint32_t bits;
    double step;       // 0 when its positions stay as they are
    const char *fault; // why it has no grid
} GridGroup;

// What a primitive draws, as indices of points.
typedef struct SurfacePatch {
    Indices indices;
    uint32_t triangle_count; // 0 for points and lines
    uint32_t material;
    Box bounds;
} SurfacePatch;

// A triangle that stands for its surface in the search for close layers.
typedef struct Sample {
    const uint32_t *points;
    uint32_t material;
} Sample;

typedef struct MeshShape {
    SurfacePatch *patches;
    uint32_t patch_count;
    Indices points; // each once
    Box bounds;
    Sample *samples;
    uint32_t sample_count;
} MeshShape;

// The vertices of all POSITION accessors in one list. Of a group's vertices with equal positions, the first is the
// point that stands for them all.
typedef struct Vertices {
    uint32_t *first_of_accessor;
    uint32_t count;
    float *positions; // four floats each, of which the last is 0
    uint32_t *point_of;
    uint32_t *island_of; // for each point, the first of those that triangles connect it to
    uint8_t *extra_bits; // for each point, how often its group's step is halved
} Vertices;

enum {
    EXACT_BITS = 64, // extra bits that leave a point where it is
};

// Spreads the bits of a key over the top of a product.
#define KILN_GOLDEN_RATIO 0x9E3779B97F4A7C15U

// A mesh where it is drawn at rest.
typedef struct GridInstance {
    uint32_t mesh;
    Matrix matrix;
    double step;  // of its grid, in metres
    double noise; // how far the rounding of floats may have moved its points, in metres
} GridInstance;

typedef enum StreamRole {
    STREAM_NONE,
    STREAM_POSITION,
    STREAM_NORMAL, // and tangents
    STREAM_UV,
    STREAM_EXACT_UV,
    STREAM_LIGHTMAP,
    STREAM_COLOR,
    STREAM_WEIGHTS,
    STREAM_JOINTS,
    STREAM_POSITION_DELTA,
    STREAM_NORMAL_DELTA,
    STREAM_COUNT,
} StreamRole;

enum {
    MAX_WEIGHT_SETS = 8,
    MAX_UV_BITS = 24,
};

// Equal requests are served by one job.
typedef struct StreamRequest {
    uint32_t accessor;
    uint32_t role;
    uint32_t detail; // the accessor of the positions, the bits of UVs and normals, or the set of weights and joints
    uint32_t group;  // of positions
    uint32_t weight_bits;
    uint32_t set_count;
    uint32_t weights[MAX_WEIGHT_SETS];
    uint32_t joints[MAX_WEIGHT_SETS]; // KILN_NONE for a set that lacks them
    uint32_t skin;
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
    const kiln_bake_options *settings;
    Arena scratch;
    SceneView scene;
    const double *node_scales;
    bool *is_skipped;   // for each mesh
    bool *is_hidden;    // for each mesh: players never see it as it is
    uint32_t *group_of; // for each mesh, the first of its group
    GridGroup *groups;  // at those indices
    Buckets members;
    Vertices vertices;
    MeshShape *shapes; // for each mesh
    uint32_t *skin_of; // for each mesh, a skin that it is drawn with, or KILN_NONE
    GridInstance *instances;
    uint32_t instance_count;
    Stream *streams;
    StreamUse *uses; // by mesh
    uint32_t stream_count;
    uint32_t use_count;
} QuantizePlan;

// The accessor, or KILN_NONE unless it holds three components.
uint32_t kiln_quantize_positions_of(const Document *document, const Primitive *primitive);

// `was_quantized` is whether the file came from a bake with the same options.
bool kiln_quantize_find_groups(QuantizePlan *plan, kiln_strings skip, bool was_quantized);
bool kiln_quantize_list_vertices(QuantizePlan *plan);
bool kiln_quantize_list_instances(QuantizePlan *plan);
bool kiln_quantize_list_streams(QuantizePlan *plan);

// For the group at an index, in this order.
void kiln_quantize_find_shapes(const QuantizePlan *plan, uint32_t index, Arena *scratch, Arena *results);
void kiln_quantize_choose_grid(const QuantizePlan *plan, uint32_t index);
void kiln_quantize_choose_samples(const QuantizePlan *plan, uint32_t group, Arena *scratch, Arena *results);
void kiln_quantize_pin_tile_borders(const QuantizePlan *plan, uint32_t index, Arena *scratch);

// Then for all of them, in this order.
bool kiln_quantize_separate_layers(QuantizePlan *plan);
bool kiln_quantize_close_seams(QuantizePlan *plan);

// A job over the plan's streams.
bool kiln_quantize_stream(void *context, size_t index, Arena *results);
uint32_t kiln_quantize_weight_bits(QuantizePlan *plan);
void kiln_quantize_influences(const QuantizePlan *plan, Stream *stream, Arena *scratch, Arena *results);

static inline const float *kiln_point_position(const QuantizePlan *plan, uint32_t point) {
    return plan->vertices.positions + (size_t)point * 4;
}

static inline Vec3 kiln_point_in_world(const QuantizePlan *plan, const GridInstance *instance, uint32_t point) {
    return kiln_transform_point(&instance->matrix, kiln_vec3_load(kiln_point_position(plan, point)));
}

static inline GridGroup *kiln_mesh_group(const QuantizePlan *plan, uint32_t mesh) {
    return &plan->groups[plan->group_of[mesh]];
}
