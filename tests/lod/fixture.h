// Small documents, and the plan of the LOD pass for them.
#pragma once

#include "support/test.h"

#include "bake/lod/plan.h"
#include "base/buffer.h"

enum {
    MAX_TEST_VERTICES = 4096
};

// Its indices meet the vertices in order, so that a soup numbers them alike.
typedef struct TestMesh {
    float positions[MAX_TEST_VERTICES][3];
    float uvs[MAX_TEST_VERTICES][2];
    uint32_t indices[MAX_TEST_VERTICES * 6];
    uint32_t vertex_count;
    uint32_t index_count;
} TestMesh;

typedef Vec3 Surface(double u, double v);

// Adds a surface over the unit square, which is also its UVs, multiplied by `scale` and then moved.
void add_grid(TestMesh *mesh, uint32_t columns, uint32_t rows, Surface *surface, double scale, Vec3 offset);
// Closed once equal positions are joined. Its radius is 1 and it faces outwards, or inwards under a negative scale.
Surface ball;

// Zero is empty.
typedef struct Fixture {
    ByteBuffer binary;
    ByteBuffer views;
    ByteBuffer accessors;
    uint32_t view_count;
    uint32_t accessor_count;
    Storage storage;
    Document document;
    Report report;
    Work work;
    BakeSettings settings;
    LodPlan plan;
} Fixture;

// With --lod 0.5 --lod-min-triangles 0.
Fixture *fixture_create(void);
void fixture_destroy(Fixture *fixture);
TestMesh *fixture_mesh(Fixture *fixture);

// Each returns the index of what it adds. `format` is JSON members such as "'type':'VEC4','componentType':5121".
uint32_t fixture_view(Fixture *fixture, Bytes bytes);
uint32_t fixture_accessor(Fixture *fixture, Bytes bytes, uint32_t count, const char *format);
// The JSON of a primitive. `attributes` and `members` are more of those, each after a comma.
const char *fixture_primitive(Fixture *fixture, const TestMesh *mesh, const char *attributes, const char *members);

// Reads a document with these root members, in which ' stands for ", and plans it.
KILN_PRINTF(2, 3) void fixture_plan(Fixture *fixture, const char *format, ...);
