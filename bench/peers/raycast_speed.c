// Casts rays among 100,000 boxes, with a space and with a loop over them all, and fails if the two disagree. Prints the
// processor seconds of one: nearest by loop and by space, all hits by loop and by space, placing, and moving; then the
// hits per ray.
//
// usage: raycast-speed even|clustered|mixed|sorted|far|moving
#include <kiln/runtime/raycast.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    OBJECTS = 100000,
    ROW = 316,
    CLUSTERS = 40,
    RAYS = 20000,
    LOOP_RAYS = 100,
    TICKS = 5
};

typedef struct Object {
    kiln_rt_box box;
    double sine, cosine, radius_squared;
} Object;

typedef struct Ray {
    kiln_rt_vec3 origin, unit;
} Ray;

typedef struct Scene {
    Object objects[OBJECTS];
    Ray rays[RAYS];
    kiln_rt_hit hits[OBJECTS];
    kiln_rt_space *space;
    uint64_t random;
} Scene;

static double seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static double between(Scene *scene, double low, double high) {
    scene->random = scene->random * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (double)(scene->random >> 11) * 0x1p-53;
}

static kiln_rt_vec3 around(Scene *scene, kiln_rt_vec3 middle, double across, double up) {
    middle.x += between(scene, -across, across);
    middle.y += between(scene, -up, up);
    middle.z += between(scene, -across, across);
    return middle;
}

static void lay_out(Scene *scene, const char *kind) {
    const kiln_rt_vec3 middle = {strcmp(kind, "far") == 0 ? 1e9 : 0, 0, 0};
    for (int i = 0; i < OBJECTS; i++) {
        kiln_rt_box *box = &scene->objects[i].box;
        box->center = around(scene, middle, 1000, 20);
        box->half_extents = around(scene, (kiln_rt_vec3){1, 1, 1}, 0.7, 0.7);
        box->yaw = between(scene, -3.14, 3.14);
        if (strcmp(kind, "clustered") == 0 && i >= CLUSTERS) {
            box->center = around(scene, scene->objects[i % CLUSTERS].box.center, 40, 15);
        } else if (strcmp(kind, "sorted") == 0) {
            const int row = i / ROW;
            box->center = (kiln_rt_vec3){i % ROW * 6.0, 0, row * 6.0};
        } else if (strcmp(kind, "mixed") == 0) {
            const double scale = 0.3 * pow(between(scene, 1e-6, 1), -0.6);
            box->half_extents.x *= scale;
            box->half_extents.z *= scale;
        }
    }
}

// The loop gets what a careful one would have: sines and cosines kept, and a sphere to reject most boxes by.
static void prepare(Scene *scene) {
    for (Object *object = scene->objects; object < scene->objects + OBJECTS; object++) {
        const kiln_rt_vec3 half = object->box.half_extents;
        object->sine = sin(object->box.yaw);
        object->cosine = cos(object->box.yaw);
        object->radius_squared = half.x * half.x + half.y * half.y + half.z * half.z;
    }
    // Rays start among the objects and run nearly level, which is the long way through them.
    for (Ray *ray = scene->rays; ray < scene->rays + RAYS; ray++) {
        ray->origin = around(scene, scene->objects[(int)between(scene, 0, OBJECTS)].box.center, 10, 3);
        const double yaw = between(scene, -3.14, 3.14);
        const double pitch = between(scene, -0.1, 0.1);
        ray->unit = (kiln_rt_vec3){sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch)};
    }
}

static bool meets(const Object *object, const Ray *ray, double limit, double *distance) {
    const kiln_rt_vec3 d = ray->unit;
    const double x = ray->origin.x - object->box.center.x;
    const double y = ray->origin.y - object->box.center.y;
    const double z = ray->origin.z - object->box.center.z;
    const double ahead = x * d.x + y * d.y + z * d.z;
    if (x * x + y * y + z * z - ahead * ahead > object->radius_squared) {
        return false;
    }
    const double from[3] = {object->cosine * x - object->sine * z, y, object->sine * x + object->cosine * z};
    const double along[3] = {object->cosine * d.x - object->sine * d.z, d.y, object->sine * d.x + object->cosine * d.z};
    const double half[3] = {object->box.half_extents.x, object->box.half_extents.y, object->box.half_extents.z};
    *distance = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double side = copysign(half[axis], along[axis]);
        *distance = fmax(*distance, (-side - from[axis]) / along[axis]);
        limit = fmin(limit, (side - from[axis]) / along[axis]);
    }
    return *distance <= limit;
}

// Both give the number of hits, or the nearest one's id. The loop is spared sorting, points and normals.
static size_t by_loop(Scene *scene, const Ray *ray, bool all) {
    size_t result = 0;
    double limit = INFINITY;
    for (size_t i = 0; i < OBJECTS; i++) {
        double distance;
        if (meets(&scene->objects[i], ray, limit, &distance) && distance < limit) {
            result = all ? result + 1 : i + 1;
            limit = all ? limit : distance;
        }
    }
    return result;
}

static size_t by_space(Scene *scene, const Ray *ray, bool all) {
    size_t total;
    if (all) {
        kiln_rt_raycast_all(scene->space, ray->origin, ray->unit, NULL, scene->hits, OBJECTS, &total);
        return total;
    }
    kiln_rt_raycast(scene->space, ray->origin, ray->unit, NULL, scene->hits);
    return scene->hits[0].id;
}

static bool compare(Scene *scene, bool all, size_t *sum) {
    size_t expected[LOOP_RAYS];
    const double start = seconds();
    for (int i = 0; i < LOOP_RAYS; i++) {
        expected[i] = by_loop(scene, &scene->rays[i], all);
    }
    const double looped = seconds();
    bool same = true;
    *sum = 0;
    for (int i = 0; i < RAYS; i++) {
        const size_t result = by_space(scene, &scene->rays[i], all);
        same = same && (i >= LOOP_RAYS || result == expected[i]);
        *sum += result;
    }
    printf("%g %g ", (looped - start) / LOOP_RAYS, (seconds() - looped) / RAYS);
    return same;
}

int main(int count, char **arguments) {
    static Scene scene;
    if (count != 2) {
        return 2;
    }
    scene.space = kiln_rt_space_create();
    lay_out(&scene, arguments[1]);
    bool ok = true;
    const double start = seconds();
    for (size_t i = 0; i < OBJECTS; i++) {
        ok = ok && kiln_rt_space_place(scene.space, i + 1, &scene.objects[i].box) == KILN_RT_OK;
    }
    const double placed = seconds();
    const size_t moves = strcmp(arguments[1], "moving") == 0 ? (size_t)OBJECTS * TICKS : 0;
    for (size_t i = 0; i < moves; i++) {
        kiln_rt_box *box = &scene.objects[i % OBJECTS].box;
        box->center = around(&scene, box->center, 10, 0);
        ok = ok && kiln_rt_space_move(scene.space, i % OBJECTS + 1, box->center, box->yaw) == KILN_RT_OK;
    }
    const double moving = moves ? (seconds() - placed) / (double)moves : 0;
    prepare(&scene);
    size_t hits = 0;
    ok = ok && compare(&scene, false, &hits) && compare(&scene, true, &hits);
    printf("%g %g %g\n", (placed - start) / OBJECTS, moving, (double)hits / RAYS);
    kiln_rt_space_destroy(scene.space);
    return !ok;
}
