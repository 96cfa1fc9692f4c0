// Exports a grid of a million triangles, and copies its bytes. Prints the least seconds of each: wall, then processor.
//
// usage: export-speed right|left packed|interleaved
#include <kiln/scene.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    COLUMNS = 1001,
    ROWS = 501,
    VERTICES = COLUMNS * ROWS,
    CORNERS = (COLUMNS - 1) * (ROWS - 1) * 6,
    RUNS = 21,
};

typedef struct Grid {
    float vertices[VERTICES * 8];
    uint32_t corners[CORNERS];
} Grid;

typedef struct Times {
    double wall, processor;
} Times;

static double seconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static Times now(void) {
    return (Times){seconds(CLOCK_MONOTONIC), seconds(CLOCK_PROCESS_CPUTIME_ID)};
}

static void keep_least(Times *least, Times start) {
    const Times end = now();
    const Times taken = {end.wall - start.wall, end.processor - start.processor};
    least->wall = taken.wall < least->wall ? taken.wall : least->wall;
    least->processor = taken.processor < least->processor ? taken.processor : least->processor;
}

static kiln_scene_mesh fill(Grid *grid, bool interleaved) {
    float *positions = grid->vertices;
    float *normals = positions + (interleaved ? 3 : (size_t)VERTICES * 3);
    float *uvs = positions + (interleaved ? 6 : (size_t)VERTICES * 6);
    uint32_t *corner = grid->corners;
    for (uint32_t i = 0; i < VERTICES; i++) {
        const uint32_t row = i / COLUMNS;
        const float x = (float)(i % COLUMNS);
        const float z = (float)row;
        memcpy(positions + (size_t)i * (interleaved ? 8 : 3), (float[]){x, (float)(i % 7), z}, 12);
        memcpy(normals + (size_t)i * (interleaved ? 8 : 3), (float[]){0.6F, 0.8F, 0}, 12);
        memcpy(uvs + (size_t)i * (interleaved ? 8 : 2), (float[]){x / COLUMNS, z / ROWS}, 8);
        if (i % COLUMNS && row) {
            memcpy(corner, (uint32_t[]){i, i - COLUMNS, i - 1, i - 1, i - COLUMNS, i - COLUMNS - 1}, 24);
            corner += 6;
        }
    }
    const size_t stride = interleaved ? 32 : 0;
    kiln_scene_mesh mesh;
    kiln_scene_mesh_init(&mesh);
    mesh.vertex_count = VERTICES;
    mesh.positions = (kiln_scene_stream){positions, stride};
    mesh.normals = (kiln_scene_stream){normals, stride};
    mesh.uvs[0] = (kiln_scene_stream){uvs, stride};
    mesh.indices = grid->corners;
    mesh.index_count = CORNERS;
    return mesh;
}

int main(int count, char **arguments) {
    static Grid grid;
    if (count != 3) {
        return 2;
    }
    kiln_context *context = kiln_context_create(NULL);
    kiln_scene *scene = kiln_scene_create();
    const kiln_scene_mesh mesh = fill(&grid, strcmp(arguments[2], "interleaved") == 0);
    kiln_scene_node node;
    kiln_scene_node_init(&node);
    node.mesh = kiln_scene_add_mesh(scene, &mesh);
    node.space = strcmp(arguments[1], "left") == 0 ? KILN_SPACE_LEFT_CW : KILN_SPACE_RIGHT_CCW;
    kiln_scene_add_node(scene, &node);

    // Called through a pointer, so that the compiler cannot drop a copy that nothing reads.
    void *(*volatile const copy_bytes)(void *, const void *, size_t) = memcpy;
    Times copying = {1e9, 1e9};
    Times exporting = copying;
    bool ok = true;
    for (int run = 0; ok && run < RUNS; run++) {
        const Times start = now();
        void *copy = malloc(sizeof grid);
        ok = copy && copy_bytes(copy, &grid, sizeof grid);
        keep_least(&copying, start);
        free(copy);
    }
    for (int run = 0; ok && run < RUNS; run++) {
        void *bytes;
        size_t size;
        const Times start = now();
        ok = kiln_scene_export_memory(context, scene, NULL, &bytes, &size, NULL) == KILN_OK && size > sizeof grid;
        keep_least(&exporting, start);
        kiln_free(bytes);
    }
    printf("%g %g %g %g\n", copying.wall, copying.processor, exporting.wall, exporting.processor);
    kiln_scene_destroy(scene);
    kiln_context_destroy(context);
    return !ok;
}
