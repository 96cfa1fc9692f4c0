#include "ray/index.h"

#include "ray/embree.h"

#include <stdlib.h>
#include <string.h>

struct TriangleIndex {
    const Tracer *tracer;
    RTCScene scene;
};

static bool attach(const TriangleIndex *index, const float *corners, size_t corner_count) {
    const Tracer *tracer = index->tracer;
    RTCGeometry geometry = tracer->rtcNewGeometry(tracer->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    if (!geometry) {
        return false;
    }
    float *vertices =
        tracer->rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, corner_count);
    uint32_t *indices =
        tracer->rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, corner_count / 3);
    if (vertices && indices) {
        memcpy(vertices, corners, corner_count * 3 * sizeof(float));
        for (size_t i = 0; i < corner_count; i++) {
            indices[i] = (uint32_t)i;
        }
        tracer->rtcCommitGeometry(geometry);
        tracer->rtcAttachGeometry(index->scene, geometry);
    }
    tracer->rtcReleaseGeometry(geometry);
    return vertices && indices;
}

TriangleIndex *kiln_index_build(const Tracer *tracer, const float *corners, uint32_t triangle_count) {
    TriangleIndex *index = kiln_heap_alloc(sizeof *index);
    if (!index) {
        return NULL;
    }
    *index = (TriangleIndex){tracer, tracer->rtcNewScene(tracer->device)};
    const bool attached = index->scene && (triangle_count == 0 || attach(index, corners, (size_t)triangle_count * 3));
    if (attached) {
        tracer->rtcSetSceneBuildQuality(index->scene, RTC_BUILD_QUALITY_LOW);
        tracer->rtcCommitScene(index->scene);
    }
    if (!attached || tracer->rtcGetDeviceError(tracer->device) != RTC_ERROR_NONE) {
        kiln_index_destroy(index);
        return NULL;
    }
    return index;
}

void kiln_index_destroy(TriangleIndex *index) {
    if (index && index->scene) {
        index->tracer->rtcReleaseScene(index->scene);
    }
    kiln_heap_free(index);
}

typedef struct Visit {
    NearbyVisitor *visitor;
    void *context;
    float margin;
} Visit;

// Embree's boxes and radius are floats. With a margin for their rounding, no triangle that ties is missed, and so the
// result does not depend on the shape of its tree, which differs between processors.
static float padded(const Visit *visit, double reach) {
    return (float)(reach * 1.0001) + visit->margin;
}

static bool visit_triangle(struct RTCPointQueryFunctionArguments *arguments) {
    const Visit *visit = arguments->userPtr;
    const float reach = padded(visit, visit->visitor(visit->context, arguments->primID));
    const bool shrinks = reach < arguments->query->radius;
    arguments->query->radius = shrinks ? reach : arguments->query->radius;
    return shrinks;
}

void kiln_index_visit_near(const TriangleIndex *index, Vec3 point, double reach, NearbyVisitor *visit, void *context) {
    Visit state = {visit, context, (float)(kiln_length(point) * 1e-6)};
    struct RTCPointQuery query = {(float)point.x, (float)point.y, (float)point.z, 0, padded(&state, reach)};
    struct RTCPointQueryContext stack;
    rtcInitPointQueryContext(&stack);
    index->tracer->rtcPointQuery(index->scene, &query, &stack, visit_triangle, &state);
}
