#include "runtime/space.h"
#include "support/test.h"

#include <stdlib.h>

#define V(x, y, z) ((kiln_rt_vec3){x, y, z})
#define OK(call) assert_int_equal(call, KILN_RT_OK)
#define BAD(call) assert_int_equal(call, KILN_RT_BAD_ARGUMENT)

enum {
    OBJECTS = 200
};

static double dot(kiln_rt_vec3 a, kiln_rt_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static kiln_rt_vec3 step(kiln_rt_vec3 from, kiln_rt_vec3 along, double t) {
    return V(from.x + along.x * t, from.y + along.y * t, from.z + along.z * t);
}

static void assert_hit(kiln_rt_hit hit, kiln_rt_hit expected) {
    const kiln_rt_vec3 point = step(hit.point, expected.point, -1);
    const kiln_rt_vec3 normal = step(hit.normal, expected.normal, -1);
    assert_int_equal(hit.id, expected.id);
    assert_true(fabs(hit.distance - expected.distance) < 1e-8);
    assert_true(dot(point, point) < 1e-12 && dot(normal, normal) < 1e-20);
}

static kiln_rt_hit nearest(const kiln_rt_space *space, kiln_rt_vec3 origin, kiln_rt_vec3 direction) {
    kiln_rt_hit hit;
    OK(kiln_rt_raycast(space, origin, direction, NULL, &hit));
    return hit;
}

static kiln_rt_space *space_with(kiln_rt_box box) {
    kiln_rt_space *space = kiln_rt_space_create();
    OK(kiln_rt_space_place(space, 1, &box));
    return space;
}

TEST(a_ray_enters_by_a_face_whatever_its_length) {
    kiln_rt_space *space = space_with((kiln_rt_box){{0, 0, 10}, {1, 2, 3}, 0});
    const double lengths[] = {1, 5e-324, 1e-200, 7, 1e308};
    for (size_t i = 0; i < 5; i++) {
        assert_hit(nearest(space, V(0, 0, 0), V(0, 0, lengths[i])), (kiln_rt_hit){1, 7, {0, 0, 7}, {0, 0, -1}});
        assert_int_equal(nearest(space, V(0, 0, 0), V(0, 0, -lengths[i])).id, KILN_RT_NO_ID);
    }
    // This yaw turns the box's +Z to (0.6, 0, 0.8).
    OK(kiln_rt_space_move(space, 1, V(0, 0, 0), atan2(3, 4)));
    assert_hit(nearest(space, V(6, 0, 8), V(-3, 0, -4)), (kiln_rt_hit){1, 7, {1.8, 0, 2.4}, {0.6, 0, 0.8}});
    kiln_rt_space_destroy(space);
}

TEST(boxes_are_solid_and_may_be_flat) {
    kiln_rt_space *space = space_with((kiln_rt_box){{0, 0, 0}, {1, 1, 1}, 0});
    assert_hit(nearest(space, V(0.5, 0, 0), V(0, 3, 4)), (kiln_rt_hit){1, 0, {0.5, 0, 0}, {0, -0.6, -0.8}});
    assert_hit(nearest(space, V(0, 1, 0), V(1, -1, 0)), (kiln_rt_hit){1, 0, {0, 1, 0}, {0, 1, 0}});
    assert_hit(nearest(space, V(0, 1, 0), V(0, 1, 0)), (kiln_rt_hit){1, 0, {0, 1, 0}, {0, -1, 0}});
    assert_hit(nearest(space, V(-3, 1, 1), V(1, -0.0, 0)), (kiln_rt_hit){1, 2, {-1, 1, 1}, {-1, 0, 0}});
    assert_int_equal(nearest(space, V(-3, nextafter(1, 2), 0), V(1, 0, 0)).id, KILN_RT_NO_ID);
    OK(kiln_rt_space_resize(space, 1, V(4, 0, 4)));
    assert_hit(nearest(space, V(0, -4, 0), V(3, 4, 0)), (kiln_rt_hit){1, 5, {3, 0, 0}, {0, -1, 0}});
    assert_hit(nearest(space, V(9, 0, 0), V(-1, 0, 0)), (kiln_rt_hit){1, 5, {4, 0, 0}, {1, 0, 0}});
    OK(kiln_rt_space_resize(space, 1, V(0, 0, 0)));
    assert_hit(nearest(space, V(0, 2, 0), V(0, -1, 0)), (kiln_rt_hit){1, 2, {0, 0, 0}, {0, 1, 0}});
    kiln_rt_space_destroy(space);
}

TEST(ties_go_by_id_and_the_limit_is_inclusive) {
    kiln_rt_space *space = kiln_rt_space_create();
    for (kiln_rt_id i = 0; i < 50; i++) {
        OK(kiln_rt_space_place(space, (i * 7 + 20) % 50 + 1, &(kiln_rt_box){{0, 0, 5}, {(double)i, 0, 0}, 0}));
    }
    kiln_rt_ray_options options;
    kiln_rt_ray_options_init(&options);
    options.max_distance = 5;
    kiln_rt_hit hits[3];
    size_t total;
    OK(kiln_rt_raycast_all(space, V(0, 0, 0), V(0, 0, 1), &options, hits, 3, &total));
    assert_true(total == 50 && hits[0].id == 1 && hits[1].id == 2 && hits[2].id == 3);
    assert_int_equal(nearest(space, V(0, 0, 0), V(0, 0, 1)).id, 1);
    options.max_distance = nextafter(5, 0);
    OK(kiln_rt_raycast_all(space, V(0, 0, 0), V(0, 0, 1), &options, NULL, 0, &total));
    assert_int_equal(total, 0);
    kiln_rt_space_destroy(space);
}

TEST(bad_arguments_change_nothing) {
    const kiln_rt_box box = {{0, 0, 5}, {1, 1, 1}, 0};
    kiln_rt_space *space = space_with(box);
    assert_int_equal(kiln_rt_space_place(space, 1, &box), KILN_RT_ID_IN_USE);
    assert_int_equal(kiln_rt_space_move(space, 2, box.center, 0), KILN_RT_UNKNOWN_OBJECT);
    assert_int_equal(kiln_rt_space_remove(space, 2), KILN_RT_UNKNOWN_OBJECT);
    BAD(kiln_rt_space_place(space, KILN_RT_NO_ID, &box));
    BAD(kiln_rt_space_place(space, 2, NULL));
    BAD(kiln_rt_space_place(space, 2, &(kiln_rt_box){.center.x = 1e101}));
    BAD(kiln_rt_space_remove(NULL, 1));
    BAD(kiln_rt_space_move(space, 1, V(NAN, 0, 0), 0));
    BAD(kiln_rt_space_move(space, 1, V(0, 0, 0), INFINITY));
    BAD(kiln_rt_space_resize(space, 1, V(1, -1, 1)));
    kiln_rt_hit hit = {.id = 9};
    size_t total = 9;
    BAD(kiln_rt_raycast(space, V(0, 0, 0), V(0, 0, 0), NULL, &hit));
    BAD(kiln_rt_raycast(space, V(0, 0, 0), V(NAN, 0, 1), NULL, &hit));
    BAD(kiln_rt_raycast(space, V(0, INFINITY, 0), V(0, 0, 1), NULL, &hit));
    BAD(kiln_rt_raycast_all(space, V(0, 0, 0), V(0, 0, 1), NULL, NULL, 1, &total));
    const kiln_rt_ray_options options[] = {{.max_distance = -1}, {.max_distance = NAN}};
    for (size_t i = 0; i < 2; i++) {
        BAD(kiln_rt_raycast(space, V(0, 0, 0), V(0, 0, 1), &options[i], &hit));
    }
    assert_true(hit.id == KILN_RT_NO_ID && total == 0 && kiln_rt_space_count(space) == 1);
    assert_memory_equal(kiln_rt_space_get(space, 1), &box, sizeof box);
    kiln_rt_space_destroy(space);
}

// The oracle meets each face's plane in the world's axes, and looks whether the point lies on the face.
static bool hit_by_faces(const kiln_rt_box *box, kiln_rt_vec3 origin, kiln_rt_vec3 unit, kiln_rt_hit *hit) {
    const kiln_rt_vec3 axes[3] = {{cos(box->yaw), 0, -sin(box->yaw)}, {0, 1, 0}, {sin(box->yaw), 0, cos(box->yaw)}};
    const double half[3] = {box->half_extents.x, box->half_extents.y, box->half_extents.z};
    const kiln_rt_vec3 offset = step(origin, box->center, -1);
    bool inside = true;
    for (int face = 0; face < 6; face++) {
        const kiln_rt_vec3 normal = step(V(0, 0, 0), axes[face % 3], face < 3 ? 1 : -1);
        const double above = dot(offset, normal) - half[face % 3];
        inside = inside && above <= 0;
        if (above > 0 && dot(unit, normal) < 0) {
            const double t = -above / dot(unit, normal);
            const kiln_rt_vec3 at = step(offset, unit, t);
            const int u = (face + 1) % 3;
            const int v = (face + 2) % 3;
            if (fabs(dot(at, axes[u])) <= half[u] && fabs(dot(at, axes[v])) <= half[v]) {
                *hit = (kiln_rt_hit){0, t, step(origin, unit, t), normal};
                return true;
            }
        }
    }
    *hit = (kiln_rt_hit){0, 0, origin, step(V(0, 0, 0), unit, -1)};
    return inside;
}

typedef struct Model {
    kiln_rt_space *space;
    Random random;
    kiln_rt_vec3 middle;
    kiln_rt_box boxes[OBJECTS + 1]; // by id
    bool placed[OBJECTS + 1];
} Model;

static kiln_rt_vec3 around(Model *model, kiln_rt_vec3 middle, double reach) {
    const double x = random_unit(&model->random) * 2 - 1;
    const double y = random_unit(&model->random) * 2 - 1;
    return step(middle, V(x, y, random_unit(&model->random) * 2 - 1), reach);
}

static kiln_rt_vec3 any_extents(Model *model) {
    const kiln_rt_vec3 power = around(model, V(0, 0, 0), 4);
    return V(exp2(power.x), random_below(&model->random, 8) ? exp2(power.y) : 0, exp2(power.z));
}

static void change_something(Model *model) {
    const kiln_rt_id id = random_below(&model->random, OBJECTS) + 1;
    const uint32_t choice = random_below(&model->random, 5);
    kiln_rt_box *box = &model->boxes[id];
    assert_int_equal(kiln_rt_space_get(model->space, id) != NULL, model->placed[id]);
    if (!model->placed[id]) {
        box->center = around(model, model->middle, 18);
        box->half_extents = any_extents(model);
        OK(kiln_rt_space_place(model->space, id, box));
        model->placed[id] = true;
    } else if (choice == 0) {
        OK(kiln_rt_space_remove(model->space, id));
        model->placed[id] = false;
    } else if (choice == 1) {
        box->half_extents = any_extents(model);
        OK(kiln_rt_space_resize(model->space, id, box->half_extents));
    } else {
        box->center = around(model, box->center, choice == 2 ? 10 : 0.1);
        box->yaw += choice == 3 ? 0 : random_unit(&model->random) * 8 - 4;
        OK(kiln_rt_space_move(model->space, id, box->center, box->yaw));
    }
}

static bool is_not_multiple(void *divisor, kiln_rt_id id) {
    return id % *(const kiln_rt_id *)divisor != 0;
}

static size_t compare_a_ray(Model *model) {
    const kiln_rt_vec3 origin = around(model, model->middle, 22);
    kiln_rt_vec3 direction = around(model, V(0, 0, 0), 3);
    direction.x *= random_below(&model->random, 4) != 0;
    direction.y *= random_below(&model->random, 4) != 0;
    const kiln_rt_vec3 unit = step(V(0, 0, 0), direction, 1 / sqrt(dot(direction, direction)));
    kiln_rt_id divisor = 2 + random_below(&model->random, 8);
    const double limit = divisor % 2 ? INFINITY : random_unit(&model->random) * 60;
    const kiln_rt_ray_options options = {limit, is_not_multiple, &divisor};
    kiln_rt_hit expected[OBJECTS] = {0};
    size_t count = 0;
    for (kiln_rt_id id = 1; id <= OBJECTS; id++) {
        kiln_rt_hit hit;
        if (model->placed[id] && id % divisor && hit_by_faces(&model->boxes[id], origin, unit, &hit) &&
            hit.distance <= limit) {
            size_t at = count++;
            for (; at && expected[at - 1].distance > hit.distance; at--) {
                expected[at] = expected[at - 1];
            }
            hit.id = id;
            expected[at] = hit;
        }
    }
    kiln_rt_hit hits[OBJECTS];
    const size_t capacity = random_below(&model->random, 2) ? OBJECTS : random_below(&model->random, 4);
    size_t total;
    OK(kiln_rt_raycast_all(model->space, origin, direction, &options, hits, capacity, &total));
    assert_int_equal(total, count);
    for (size_t i = 0; i < count && i < capacity; i++) {
        assert_hit(hits[i], expected[i]);
    }
    OK(kiln_rt_raycast(model->space, origin, direction, &options, hits));
    assert_hit(hits[0], expected[0]);
    return count;
}

// The fixed stacks of the searches rest on this.
static void assert_balanced(const kiln_rt_space *space) {
    const TreeNode *nodes = space->tree.nodes;
    assert_true(space->tree.used <= space->tree.capacity);
    for (size_t i = 0; i < space->count; i++) {
        for (uint32_t at = nodes[space->objects[i].leaf].parent; at != TREE_NONE; at = nodes[at].parent) {
            const int32_t a = nodes[nodes[at].children[0]].height;
            const int32_t b = nodes[nodes[at].children[1]].height;
            REQUIRE(abs(a - b) <= TREE_SLACK && nodes[at].height == (a > b ? a : b) + 1);
        }
    }
}

TEST(casts_match_brute_force_through_changes) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        Model model = {.space = kiln_rt_space_create(), .random = {seed}, .middle = {seed % 2 ? 1e9 : 0, 0, 0}};
        size_t hits = 0;
        for (int round = 0; round < 600; round++) {
            hits += compare_a_ray(&model);
            for (int i = 0; i < 5; i++) {
                change_something(&model);
            }
            assert_balanced(model.space);
        }
        assert_true(hits > 300);
        kiln_rt_space_destroy(model.space);
    }
}

TEST(sorted_identical_and_nested_boxes_stay_balanced) {
    for (int kind = 0; kind < 3; kind++) {
        kiln_rt_space *space = kiln_rt_space_create();
        for (kiln_rt_id id = 1; id <= 2000; id++) {
            const double half = kind == 2 ? pow(1.1, (double)id) : 1;
            OK(kiln_rt_space_place(space, id,
                                   &(kiln_rt_box){{kind ? 0 : (double)id * 3, 0, 0}, {half, half, half}, 0}));
        }
        for (kiln_rt_id id = 1; id <= 2000; id++) {
            if (id % 100 == 1) {
                size_t total;
                assert_balanced(space);
                OK(kiln_rt_raycast_all(space, V(-5, 0, 0), V(1, 0, 0), NULL, NULL, 0, &total));
                assert_int_equal(total, 2001 - id);
            }
            OK(kiln_rt_space_remove(space, id));
        }
        assert_int_equal(nearest(space, V(-5, 0, 0), V(1, 0, 0)).id, KILN_RT_NO_ID);
        kiln_rt_space_destroy(space);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_enters_by_a_face_whatever_its_length),
        cmocka_unit_test(boxes_are_solid_and_may_be_flat),
        cmocka_unit_test(ties_go_by_id_and_the_limit_is_inclusive),
        cmocka_unit_test(bad_arguments_change_nothing),
        cmocka_unit_test(casts_match_brute_force_through_changes),
        cmocka_unit_test(sorted_identical_and_nested_boxes_stay_balanced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
