// Embree as it is loaded at run time, and the differences between its versions 3 and 4. For this folder only.
#pragma once

#include "ray/tracer.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define EMBREE_LIBRARY "libembree4.so.4"
#else
#include <embree3/rtcore.h>
#define EMBREE_LIBRARY "libembree3.so.3"
#endif

// clang-format off
#define EMBREE_FUNCTIONS(FUNCTION) \
    FUNCTION(rtcNewDevice) FUNCTION(rtcReleaseDevice) FUNCTION(rtcGetDeviceError) \
    FUNCTION(rtcNewScene) FUNCTION(rtcSetSceneBuildQuality) FUNCTION(rtcCommitScene) FUNCTION(rtcReleaseScene) \
    FUNCTION(rtcNewGeometry) FUNCTION(rtcSetNewGeometryBuffer) FUNCTION(rtcCommitGeometry) \
    FUNCTION(rtcAttachGeometry) FUNCTION(rtcReleaseGeometry) FUNCTION(rtcPointQuery) \
    FUNCTION(rtcSetGeometryInstancedScene) FUNCTION(rtcSetGeometryTransform) FUNCTION(rtcSetGeometryUserData) \
    FUNCTION(rtcSetGeometryOccludedFilterFunction) FUNCTION(rtcSetGeometryIntersectFilterFunction) \
    FUNCTION(rtcOccluded1) FUNCTION(rtcIntersect1)
// clang-format on

struct Tracer {
    RTCDevice device;
#define DECLARE(name) __typeof__(name) *name;
    EMBREE_FUNCTIONS(DECLARE)
#undef DECLARE
};

#if RTC_VERSION_MAJOR >= 4
typedef struct RTCRayQueryContext RayContext;

static inline void kiln_ray_context_init(RayContext *context) {
    rtcInitRayQueryContext(context);
}

static inline void kiln_embree_occluded(const Tracer *tracer, RTCScene scene, RayContext *context, struct RTCRay *ray) {
    struct RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.context = context;
    tracer->rtcOccluded1(scene, ray, &arguments);
}

static inline void kiln_embree_intersect(const Tracer *tracer, RTCScene scene, RayContext *context,
                                         struct RTCRayHit *ray) {
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.context = context;
    tracer->rtcIntersect1(scene, ray, &arguments);
}
#else
typedef struct RTCIntersectContext RayContext;

static inline void kiln_ray_context_init(RayContext *context) {
    rtcInitIntersectContext(context);
}

static inline void kiln_embree_occluded(const Tracer *tracer, RTCScene scene, RayContext *context, struct RTCRay *ray) {
    tracer->rtcOccluded1(scene, context, ray);
}

static inline void kiln_embree_intersect(const Tracer *tracer, RTCScene scene, RayContext *context,
                                         struct RTCRayHit *ray) {
    tracer->rtcIntersect1(scene, context, ray);
}
#endif
