// An Embree scene of a model. Small meshes are copied into the world's space, and large repeated ones are instanced.
// Filter functions let light through translucent triangles.
#include "ray/occluders.h"

#include "base/hash.h"
#include "ray/embree.h"
#include "ray/stencil.h"

#include <assert.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

// A triangle that light may pass.
typedef struct TranslucentTriangle {
    const OpacityStencil *stencil;
    float uv[3][2];         // at its first corner, then along each edge from there
    float texel_density;    // texels of the stencil for each unit of the world
    float max_footprint;    // in texels: a wider one would read what lies beside the triangle in its atlas
    const Glazing *glazing; // may be NULL
    uint32_t vertices[3];   // of the glazing's geometry
} TranslucentTriangle;

struct Occluders {
    const Tracer *tracer;
    RTCScene scene;
    const Matrix **transforms; // of each instance, by its number in the scene
    Arena arena;
};

typedef struct Beam {
    RayContext context; // first, since it is what a filter is given
    float spread;
    float light;
} Beam;

static float opacity_at(const struct RTCFilterFunctionNArguments *arguments) {
    const struct RTCHit *hit = (const struct RTCHit *)arguments->hit;
    const TranslucentTriangle *triangle = (const TranslucentTriangle *)arguments->geometryUserPtr + hit->primID;
    const float distance = ((const struct RTCRay *)arguments->ray)->tfar;
    const float footprint = distance * ((const Beam *)arguments->context)->spread * triangle->texel_density;
    const float opacity = kiln_stencil_opacity(
        triangle->stencil, triangle->uv[0][0] + hit->u * triangle->uv[1][0] + hit->v * triangle->uv[2][0],
        triangle->uv[0][1] + hit->u * triangle->uv[1][1] + hit->v * triangle->uv[2][1],
        KILN_MIN(footprint, triangle->max_footprint));
    return triangle->glazing ? kiln_glazing_opacity(triangle->glazing, triangle->vertices, hit->u, hit->v, opacity)
                             : opacity;
}

// Embree's filters. A geometry's user data is its array of TranslucentTriangle.
static void filter_light(const struct RTCFilterFunctionNArguments *arguments) {
    static const float MIN_LIGHT = 1.0F / 128;
    Beam *beam = (Beam *)arguments->context;
    beam->light *= 1 - opacity_at(arguments);
    arguments->valid[0] = beam->light < MIN_LIGHT ? -1 : 0;
}

static void filter_hit(const struct RTCFilterFunctionNArguments *arguments) {
    arguments->valid[0] = opacity_at(arguments) >= 0.5F ? -1 : 0;
}

static struct RTCRay ray_of(const Fan *fan, uint32_t index) {
    const float *direction = fan->directions[index];
    return (struct RTCRay){fan->start[0], fan->start[1], fan->start[2],    fan->near,         direction[0],
                           direction[1],  direction[2],  .tfar = fan->far, .mask = UINT32_MAX};
}

float kiln_occluders_light(const Occluders *occluders, const Fan *fan) {
    Beam beam = {.spread = fan->spread};
    kiln_ray_context_init(&beam.context);
    float sum = 0;
    for (uint32_t i = 0; i < fan->count; i++) {
        struct RTCRay ray = ray_of(fan, i);
        beam.light = 1;
        kiln_embree_occluded(occluders->tracer, occluders->scene, &beam.context, &ray);
        sum += ray.tfar < 0 ? 0 : beam.light;
    }
    return sum;
}

// Reads single texels, as a blurred leaf has no distance.
static struct RTCRayHit first_hit(const Occluders *occluders, const Fan *fan, uint32_t index) {
    Beam beam = {.spread = 0};
    kiln_ray_context_init(&beam.context);
    struct RTCRayHit found = {ray_of(fan, index),
                              {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
    kiln_embree_intersect(occluders->tracer, occluders->scene, &beam.context, &found);
    return found;
}

float kiln_occluders_closeness(const Occluders *occluders, const Fan *fan) {
    float sum = 0;
    for (uint32_t i = 0; i < fan->count; i++) {
        sum += 1 - first_hit(occluders, fan, i).ray.tfar / fan->far;
    }
    return sum;
}

static bool is_back_hit(const Occluders *occluders, const struct RTCRayHit *found) {
    if (found->hit.geomID == RTC_INVALID_GEOMETRY_ID) {
        return false;
    }
    Vec3 normal = {found->hit.Ng_x, found->hit.Ng_y, found->hit.Ng_z};
    if (found->hit.instID[0] != RTC_INVALID_GEOMETRY_ID) {
        const Matrix turn = kiln_normal_matrix(occluders->transforms[found->hit.instID[0]]);
        normal = kiln_transform_direction(&turn, normal);
    }
    return kiln_dot(normal, (Vec3){found->ray.dir_x, found->ray.dir_y, found->ray.dir_z}) > 0;
}

float kiln_occluders_depth(const Occluders *occluders, const Fan *fan) {
    assert(fan->count > 0);
    const struct RTCRayHit found = first_hit(occluders, fan, 0);
    return is_back_hit(occluders, &found) ? found.ray.tfar : 0;
}

typedef enum Course {
    COURSE_FREE,    // meets nothing
    COURSE_LEAVING, // leaves something that it did not enter
    COURSE_BLOCKED,
} Course;

static Course follow(const Occluders *occluders, Fan fan, uint32_t index, uint32_t max_crossings) {
    uint32_t entered = 0;
    for (uint32_t crossing = 0; crossing < max_crossings; crossing++) {
        const struct RTCRayHit found = first_hit(occluders, &fan, index);
        if (found.hit.geomID == RTC_INVALID_GEOMETRY_ID) {
            return crossing ? COURSE_BLOCKED : COURSE_FREE;
        }
        if (!is_back_hit(occluders, &found)) {
            entered++;
        } else if (entered > 0) {
            entered--;
        } else {
            return COURSE_LEAVING;
        }
        fan.near = found.ray.tfar * 1.0001F + FLT_MIN;
    }
    return COURSE_BLOCKED;
}

bool kiln_occluders_enclose(const Occluders *occluders, const Fan *fan, uint32_t max_overlaps) {
    static const float MIN_LEVEL_Y = -0.05F;
    uint32_t leaving = 0;
    uint32_t blocked = 0;
    for (uint32_t i = 0; i < fan->count && leaving <= fan->count / 2; i++) {
        const Course course = follow(occluders, *fan, i, 1 + 2 * max_overlaps);
        if (course == COURSE_LEAVING) {
            leaving++;
        } else if (fan->directions[i][1] >= MIN_LEVEL_Y) {
            blocked++;
            if (course == COURSE_FREE || blocked > leaving + (max_overlaps > 0)) {
                return false;
            }
        }
    }
    return leaving > blocked;
}

typedef struct Builder {
    Occluders *occluders;
    InstanceGroups groups;
    const Glazing *const *glazings;
    Vec3 origin;
    const OpacityStencil **stencils; // for each instance group; NULL where it is solid
} Builder;

// The triangles that go into one Embree geometry.
typedef struct Batch {
    float *vertices;
    uint32_t *indices;
    TranslucentTriangle *translucent;
    size_t vertex_count;
    size_t triangle_count;
} Batch;

static bool same_stencil(const void *context, uint32_t a, uint32_t b) {
    const RenderMaterial *first = ((const InstanceGroup *)context)[a].geometry->material;
    const RenderMaterial *second = ((const InstanceGroup *)context)[b].geometry->material;
    return first->color_map.levels == second->color_map.levels && first->alpha_mode == second->alpha_mode &&
           first->cutoff == second->cutoff && first->color[3] == second->color[3] &&
           first->color_map.edge_x == second->color_map.edge_x && first->color_map.edge_y == second->color_map.edge_y;
}

static void build_stencils(const Builder *builder, Arena *arena) {
    IndexSet firsts = kiln_index_set_create(arena, builder->groups.count);
    for (uint32_t c = 0; !arena->failed && c < builder->groups.count; c++) {
        const RenderMaterial *material = builder->groups.items[c].geometry->material;
        if (kiln_render_material_is_solid(material) && !builder->glazings[c]) {
            continue;
        }
        const uint64_t hash = kiln_hash(&material->color[3], sizeof(float), (uintptr_t)material->color_map.levels);
        const uint32_t first = kiln_index_set_intern(&firsts, c, hash, same_stencil, builder->groups.items);
        if (first == c) {
            const OpacityStencil stencil = kiln_stencil_build(material, arena);
            builder->stencils[c] = KILN_COPY(arena, OpacityStencil, &stencil, 1);
        }
        builder->stencils[c] = builder->stencils[first];
    }
}

// Copies in the world's space are quicker to trace; instances save the memory of many.
static bool is_instanced(const InstanceGroup *group) {
    return group->count > 1 && group->geometry->triangle_count > 16 &&
           (size_t)group->count * group->geometry->triangle_count > 50000;
}

static TranslucentTriangle make_translucent(const Builder *builder, uint32_t group, const uint32_t indices[3],
                                            double doubled_area) {
    const OpacityStencil *stencil = builder->stencils[group];
    const float *uvs = builder->groups.items[group].geometry->color_uvs;
    TranslucentTriangle triangle = {stencil, .glazing = builder->glazings[group],
                                    .vertices = {indices[0], indices[1], indices[2]}};
    for (size_t c = 0; uvs && c < 3; c++) {
        for (size_t axis = 0; axis < 2; axis++) {
            triangle.uv[c][axis] = uvs[(size_t)indices[c] * 2 + axis] - (c ? triangle.uv[0][axis] : 0);
        }
    }
    const double texels =
        fabs((double)triangle.uv[1][0] * triangle.uv[2][1] - (double)triangle.uv[1][1] * triangle.uv[2][0]) *
        stencil->levels[0].width * stencil->levels[0].height;
    triangle.texel_density = doubled_area > 0 ? (float)sqrt(texels / doubled_area) : 0;
    triangle.max_footprint = (float)(sqrt(texels) / 8);
    return triangle;
}

// `scale` is from the batch's space to the world.
static void append(Batch *batch, const Builder *builder, uint32_t group, const Matrix *transform, double scale) {
    const Geometry *geometry = builder->groups.items[group].geometry;
    float *vertices = batch->vertices + batch->vertex_count * 3;
    for (size_t v = 0; v < geometry->vertex_count; v++) {
        kiln_vec3_store(vertices + v * 3, kiln_transform_point(transform, kiln_vec3_load(geometry->positions + v * 3)));
    }
    const size_t mirrors = kiln_matrix_determinant(transform) < 0;
    for (size_t t = 0; t < geometry->triangle_count; t++, batch->triangle_count++) {
        const uint32_t *own = geometry->indices + t * 3;
        const uint32_t indices[3] = {own[0], own[1 + mirrors], own[2 - mirrors]};
        for (size_t c = 0; c < 3; c++) {
            batch->indices[batch->triangle_count * 3 + c] = (uint32_t)batch->vertex_count + indices[c];
        }
        if (batch->translucent) {
            batch->translucent[batch->triangle_count] = make_translucent(
                builder, group, indices, kiln_length(kiln_triangle_normal(vertices, indices)) * scale * scale);
        }
    }
    batch->vertex_count += geometry->vertex_count;
}

// Makes room in `geometry` for as much as `size` counts.
static bool open_batch(Occluders *occluders, RTCGeometry geometry, Batch size, bool is_translucent, Batch *batch) {
    const Tracer *tracer = occluders->tracer;
    if (!geometry || size.vertex_count >= KILN_NONE || size.triangle_count >= KILN_NONE) {
        return false;
    }
    *batch = (Batch){
        tracer->rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, size.vertex_count),
        tracer->rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, size.triangle_count),
        .translucent = is_translucent ? KILN_ALLOC(&occluders->arena, TranslucentTriangle, size.triangle_count) : NULL};
    if (is_translucent) {
        tracer->rtcSetGeometryUserData(geometry, batch->translucent);
        tracer->rtcSetGeometryOccludedFilterFunction(geometry, filter_light);
        tracer->rtcSetGeometryIntersectFilterFunction(geometry, filter_hit);
    }
    return batch->vertices && batch->indices && !occluders->arena.failed;
}

// Attaches the geometry if it is `complete`, and lets go of it. Gives its number, or KILN_NONE.
static uint32_t hand_over(const Tracer *tracer, RTCScene scene, RTCGeometry geometry, bool complete) {
    uint32_t number = KILN_NONE;
    if (complete) {
        tracer->rtcCommitGeometry(geometry);
        number = tracer->rtcAttachGeometry(scene, geometry);
    }
    if (geometry) {
        tracer->rtcReleaseGeometry(geometry);
    }
    return number;
}

static uint32_t copies_of(const Builder *builder, uint32_t group, bool is_translucent) {
    const bool belongs =
        (builder->stencils[group] != NULL) == is_translucent && !is_instanced(&builder->groups.items[group]);
    return belongs ? builder->groups.items[group].count : 0;
}

static bool add_copies(const Builder *builder, bool is_translucent) {
    const Tracer *tracer = builder->occluders->tracer;
    const InstanceGroup *groups = builder->groups.items;
    Batch batch = {0};
    for (uint32_t c = 0; c < builder->groups.count; c++) {
        batch.vertex_count += (size_t)copies_of(builder, c, is_translucent) * groups[c].geometry->vertex_count;
        batch.triangle_count += (size_t)copies_of(builder, c, is_translucent) * groups[c].geometry->triangle_count;
    }
    if (batch.triangle_count == 0) {
        return true;
    }
    RTCGeometry geometry = tracer->rtcNewGeometry(tracer->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    const bool opened = open_batch(builder->occluders, geometry, batch, is_translucent, &batch);
    for (uint32_t c = 0; opened && c < builder->groups.count; c++) {
        for (uint32_t m = 0; m < copies_of(builder, c, is_translucent); m++) {
            const Matrix transform = kiln_matrix_from(kiln_instance_group_transform(&groups[c], m), builder->origin);
            append(&batch, builder, c, &transform, 1);
        }
    }
    return hand_over(tracer, builder->occluders->scene, geometry, opened) != KILN_NONE;
}

// `unit` is the length, in the geometry's own space, of 1 in `original`.
static bool add_instance(const Builder *builder, RTCScene original, const Matrix *transform, double unit) {
    const Tracer *tracer = builder->occluders->tracer;
    const Matrix moved = kiln_matrix_from(transform, builder->origin);
    float columns[12];
    for (size_t c = 0; c < 4; c++) {
        kiln_vec3_store(columns + c * 3, kiln_scale(kiln_matrix_column(&moved, c), c < 3 ? unit : 1));
    }
    // Rays cannot be taken into a space that is flattened, or nearly so.
    const Matrix inverse = kiln_matrix_invert(transform);
    if (!isnormal((float)(kiln_matrix_determinant(transform) * unit * unit * unit)) ||
        !(kiln_matrix_largest_scale(&inverse) < 1e15 * unit)) {
        return true;
    }
    RTCGeometry instance = tracer->rtcNewGeometry(tracer->device, RTC_GEOMETRY_TYPE_INSTANCE);
    if (instance) {
        tracer->rtcSetGeometryInstancedScene(instance, original);
        tracer->rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
    }
    const uint32_t number = hand_over(tracer, builder->occluders->scene, instance, instance != NULL);
    if (number != KILN_NONE) {
        builder->occluders->transforms[number] = transform;
    }
    return number != KILN_NONE;
}

static bool add_instances(const Builder *builder, uint32_t index) {
    const InstanceGroup *group = &builder->groups.items[index];
    const Tracer *tracer = builder->occluders->tracer;
    RTCScene original = tracer->rtcNewScene(tracer->device);
    if (!original) {
        return false;
    }
    RTCGeometry geometry = tracer->rtcNewGeometry(tracer->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    Batch batch = {.vertex_count = group->geometry->vertex_count, .triangle_count = group->geometry->triangle_count};
    const double unit = kiln_model_unit((Model){&(Instance){group->geometry, KILN_IDENTITY}, 1});
    bool ok = open_batch(builder->occluders, geometry, batch, builder->stencils[index] != NULL, &batch);
    if (ok) {
        const Matrix shrink = {{[0] = 1 / unit, [5] = 1 / unit, [10] = 1 / unit, [15] = 1}};
        append(&batch, builder, index, &shrink,
               kiln_matrix_largest_scale(kiln_instance_group_transform(group, 0)) * unit);
    }
    ok = hand_over(tracer, original, geometry, ok) != KILN_NONE;
    tracer->rtcCommitScene(original);
    for (uint32_t m = 0; ok && m < group->count; m++) {
        ok = add_instance(builder, original, kiln_instance_group_transform(group, m), unit);
    }
    tracer->rtcReleaseScene(original);
    return ok;
}

static bool fill_scene(Builder *builder) {
    Occluders *occluders = builder->occluders;
    size_t max_geometries = 2;
    for (uint32_t c = 0; c < builder->groups.count; c++) {
        max_geometries += is_instanced(&builder->groups.items[c]) ? builder->groups.items[c].count : 0;
    }
    occluders->transforms = KILN_ALLOC(&occluders->arena, const Matrix *, max_geometries);
    builder->stencils = KILN_ZEROED(&occluders->arena, const OpacityStencil *, builder->groups.count);
    if (builder->glazings) {
        build_stencils(builder, &occluders->arena);
    }
    bool ok = !occluders->arena.failed && add_copies(builder, false) && add_copies(builder, true);
    for (uint32_t c = 0; ok && c < builder->groups.count; c++) {
        ok = !is_instanced(&builder->groups.items[c]) || add_instances(builder, c);
    }
    return ok;
}

Occluders *kiln_occluders_build(const Tracer *tracer, InstanceGroups groups, const Glazing *const *glazings,
                                Vec3 origin) {
    Occluders *occluders = kiln_heap_alloc(sizeof *occluders);
    if (!occluders) {
        return NULL;
    }
    *occluders = (Occluders){tracer, .scene = tracer->rtcNewScene(tracer->device)};
    const bool filled = occluders->scene && fill_scene(&(Builder){occluders, groups, glazings, .origin = origin});
    if (filled) {
        tracer->rtcCommitScene(occluders->scene);
    }
    if (!filled || tracer->rtcGetDeviceError(tracer->device) != RTC_ERROR_NONE) {
        kiln_occluders_destroy(occluders);
        return NULL;
    }
    return occluders;
}

void kiln_occluders_destroy(Occluders *occluders) {
    if (occluders) {
        if (occluders->scene) {
            occluders->tracer->rtcReleaseScene(occluders->scene);
        }
        kiln_arena_free(&occluders->arena);
        kiln_heap_free(occluders);
    }
}
