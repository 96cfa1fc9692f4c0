// A porcelain vase, turned around the Y axis. U runs around it; V runs from the floor inside, over the lip, and down.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    SEGMENTS = 64,
    RINGS = 80,
    VERTEX_COUNT = (SEGMENTS + 1) * (RINGS + 1),
    INDEX_COUNT = SEGMENTS * (RINGS - 1) * 6, // the first and last rings are fans
    TEXTURE_SIDE = 1024,
};

// A point of the outline in metres, and how fast it moves with V.
typedef struct OutlinePoint {
    double radius;
    double height;
    double radius_rate;
    double height_rate;
    bool inside;
} OutlinePoint;

typedef struct Vertex {
    float position[3];
    float normal[3];
    float tangent[4];
    float uv[2];
} Vertex;

typedef struct VaseMesh {
    Vertex vertices[VERTEX_COUNT];
    uint16_t indices[INDEX_COUNT];
} VaseMesh;

typedef enum MapKind {
    MAP_COLOR,
    MAP_NORMAL,
    MAP_ORM, // occlusion, roughness, metalness
    MAP_COUNT,
} MapKind;

typedef struct Glaze {
    uint8_t maps[MAP_COUNT][TEXTURE_SIDE][TEXTURE_SIDE][3];
    float relief[TEXTURE_SIDE][TEXTURE_SIDE]; // metres
} Glaze;

OutlinePoint vase_outline(double v);
void vase_turn(VaseMesh *shape);
void vase_paint(Glaze *glaze);
