// The least that tracing occlusion can cost: one thread, Embree's plain loop, and nothing but the rays timed.
//
// Reads two counts, then floats for the positions and normals, then the corners. Prints the rays a second, and the
// fraction of them that escape.
#include "ray/embree.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    RAYS = 48
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static uint32_t trace_vertex(RTCScene scene, const float *p, const float *n, const float (*pattern)[3], float angle) {
    static const Tracer LINKED = {.rtcOccluded1 = rtcOccluded1};
    const float length = hypotf(n[1], n[2]);
    const float u[3] = {0, length > 0 ? n[2] / length : 1, length > 0 ? -n[1] / length : 0};
    const float v[3] = {n[1] * u[2] - n[2] * u[1], -n[0] * u[2], n[0] * u[1]};
    const float cosine = cosf(angle);
    const float sine = sinf(angle);
    RayContext context;
    kiln_ray_context_init(&context);
    uint32_t escaped = 0;
    for (size_t i = 0; i < RAYS; i++) {
        const float x = pattern[i][0] * cosine - pattern[i][1] * sine;
        const float y = pattern[i][0] * sine + pattern[i][1] * cosine;
        const float z = pattern[i][2];
        struct RTCRay ray = {p[0] + 0.02F * n[0],
                             p[1] + 0.02F * n[1],
                             p[2] + 0.02F * n[2],
                             0,
                             x * u[0] + y * v[0] + z * n[0],
                             x * u[1] + y * v[1] + z * n[1],
                             x * u[2] + y * v[2] + z * n[2],
                             .tfar = INFINITY,
                             .mask = UINT32_MAX};
        kiln_embree_occluded(&LINKED, scene, &context, &ray);
        escaped += ray.tfar >= 0;
    }
    return escaped;
}

int main(void) {
    uint32_t counts[2];
    if (fread(counts, sizeof counts, 1, stdin) != 1) {
        return EXIT_FAILURE;
    }
    RTCDevice device = rtcNewDevice("threads=1");
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    float *positions = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, counts[0]);
    void *corners = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, counts[1]);
    float *normals = calloc(counts[0], 12);
    if (!normals || fread(positions, 12, counts[0], stdin) != counts[0] ||
        fread(normals, 12, counts[0], stdin) != counts[0] || fread(corners, 12, counts[1], stdin) != counts[1]) {
        free(normals);
        return EXIT_FAILURE;
    }
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcCommitScene(scene);

    float pattern[RAYS][3];
    for (size_t i = 0; i < RAYS; i++) {
        const float area = ((float)i + 0.5F) / RAYS;
        pattern[i][0] = sqrtf(area) * cosf((float)i * 2.399963F);
        pattern[i][1] = sqrtf(area) * sinf((float)i * 2.399963F);
        pattern[i][2] = sqrtf(1 - area);
    }
    const double start = now();
    size_t escaped = 0;
    for (size_t v = 0; v < counts[0]; v++) {
        escaped += trace_vertex(scene, positions + v * 3, normals + v * 3, pattern, (float)(v * 37 % 628) / 100);
    }
    const double rays = (double)counts[0] * RAYS;
    printf("%.0f %.4f\n", rays / (now() - start), (double)escaped / rays);
    free(normals);
    return EXIT_SUCCESS;
}
