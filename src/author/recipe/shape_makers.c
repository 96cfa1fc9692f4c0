// shape.box{...} and the other functions that make a shape.
#include "author/recipe/shape_values.h"

#include <math.h>

enum {
    ROUND_SIDES = 16,
    TUBE_SIDES = 8,
};

static Value arguments(lua_State *lua, const char *owner, const char *keys) {
    return kiln_lua_record((Value){lua, 1, owner, NULL}, keys);
}

static double number(Value record, const char *key) {
    return kiln_lua_number(kiln_lua_field(record, key));
}

static void read_points(Value list, kiln_vec2 *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        points[i] = kiln_lua_vec2(kiln_lua_item(list, i));
        lua_pop(list.lua, 1);
    }
}

static kiln_vec2 *push_points(Value list, size_t *count) {
    *count = kiln_lua_length(list);
    kiln_vec2 *points = kiln_lua_push_memory(list.lua, *count, sizeof *points);
    read_points(list, points, *count);
    return points;
}

static kiln_vec3 *push_vectors(Value list, size_t *count) {
    *count = kiln_lua_length(list);
    kiln_vec3 *vectors = kiln_lua_push_memory(list.lua, *count, sizeof *vectors);
    for (size_t i = 0; i < *count; i++) {
        vectors[i] = kiln_lua_vec3(kiln_lua_item(list, i));
        lua_pop(list.lua, 1);
    }
    return vectors;
}

static int box(lua_State *lua) {
    const Value given = arguments(lua, "shape.box", "size bevel");
    const Value size = kiln_lua_field(given, "size");
    const bool is_cube = lua_type(lua, size.index) == LUA_TNUMBER;
    const double side = is_cube ? kiln_lua_number(size) : 0;
    const kiln_vec3 sides = is_cube ? (kiln_vec3){side, side, side} : kiln_lua_vec3(size);
    const double bevel = kiln_lua_number_or(kiln_lua_field(given, "bevel"), 0);
    ShapeValue *made = kiln_lua_push_shape(lua, 0);
    made->shape = kiln_shape_box(sides, bevel);
    return kiln_lua_finish_shape(lua, made, given.owner);
}

static int sphere(lua_State *lua) {
    const Value given = arguments(lua, "shape.sphere", "radius sides rings");
    const double radius = number(given, "radius");
    const uint32_t sides = kiln_lua_count_or(kiln_lua_field(given, "sides"), ROUND_SIDES);
    const uint32_t rings = kiln_lua_count_or(kiln_lua_field(given, "rings"), KILN_MAX(sides / 2, 2));
    ShapeValue *made = kiln_lua_push_shape(lua, (double)sides * rings);
    made->shape = kiln_shape_sphere(radius, sides, rings);
    return kiln_lua_finish_shape(lua, made, given.owner);
}

static int cylinder(lua_State *lua) {
    const Value given = arguments(lua, "shape.cylinder", "radius top height sides capped");
    const double radius = number(given, "radius");
    const double top = kiln_lua_number_or(kiln_lua_field(given, "top"), radius);
    const double height = number(given, "height");
    const uint32_t sides = kiln_lua_count_or(kiln_lua_field(given, "sides"), ROUND_SIDES);
    const bool is_capped = kiln_lua_flag_or(kiln_lua_field(given, "capped"), true);
    ShapeValue *made = kiln_lua_push_shape(lua, 4.0 * sides);
    made->shape = kiln_shape_cylinder(radius, top, height, sides, is_capped);
    return kiln_lua_finish_shape(lua, made, given.owner);
}

static int lathe(lua_State *lua) {
    const Value given = arguments(lua, "shape.lathe", "profile sides");
    size_t count;
    const kiln_vec2 *profile = push_points(kiln_lua_field(given, "profile"), &count);
    const uint32_t sides = kiln_lua_count_or(kiln_lua_field(given, "sides"), ROUND_SIDES);
    ShapeValue *made = kiln_lua_push_shape(lua, 2.0 * (double)count * sides);
    made->shape = kiln_shape_lathe(profile, count, sides);
    return kiln_lua_finish_shape(lua, made, given.owner);
}

static int extrude(lua_State *lua) {
    const Value given = arguments(lua, "shape.extrude", "outline holes height");
    const double height = number(given, "height");
    const Value outline = kiln_lua_field(given, "outline");
    const Value holes = kiln_lua_field(given, "holes");
    const size_t rings = 1 + (kiln_lua_is_given(holes) ? kiln_lua_length(holes) : 0);
    size_t *sizes = kiln_lua_push_memory(lua, rings, sizeof *sizes);
    size_t total = 0;
    for (size_t i = 0; i < rings; i++) {
        total += sizes[i] = kiln_lua_length(i ? kiln_lua_item(holes, i - 1) : outline);
        lua_pop(lua, i > 0);
    }
    kiln_vec2 *points = kiln_lua_push_memory(lua, total, sizeof *points);
    for (size_t i = 0, start = 0; i < rings; start += sizes[i++]) {
        read_points(i ? kiln_lua_item(holes, i - 1) : outline, points + start, sizes[i]);
        lua_pop(lua, i > 0);
    }
    ShapeValue *made = kiln_lua_push_shape(lua, 6.0 * (double)total);
    made->shape = kiln_shape_extrude(points, sizes, rings, height);
    return kiln_lua_finish_shape(lua, made, given.owner);
}

static kiln_vec2 *push_section(Value given, size_t *count) {
    const Value section = kiln_lua_field(given, "section");
    const Value radius = kiln_lua_field(given, "radius");
    const Value sides = kiln_lua_field(given, "sides");
    if (kiln_lua_is_given(section) ? kiln_lua_is_given(radius) || kiln_lua_is_given(sides)
                                   : !kiln_lua_is_given(radius)) {
        kiln_lua_refuse(given, "takes either `section`, or `radius` and `sides`");
    }
    if (kiln_lua_is_given(section)) {
        return push_points(section, count);
    }
    const double reach = kiln_lua_number(radius);
    if (reach <= 0) {
        kiln_lua_refuse(radius, "must be above 0");
    }
    *count = kiln_lua_count_or(sides, TUBE_SIDES);
    kiln_vec2 *points = kiln_lua_push_memory(given.lua, *count, sizeof *points);
    for (size_t i = 0; i < *count; i++) {
        const double angle = 2 * M_PI * (double)i / (double)*count;
        points[i] = (kiln_vec2){reach * cos(angle), reach * sin(angle)};
    }
    return points;
}

static int sweep(lua_State *lua) {
    const Value given = arguments(lua, "shape.sweep", "section radius sides path scales closed");
    size_t section_count;
    size_t path_count;
    const kiln_vec2 *section = push_section(given, &section_count);
    const kiln_vec3 *path = push_vectors(kiln_lua_field(given, "path"), &path_count);
    const Value list = kiln_lua_field(given, "scales");
    double *scales = kiln_lua_is_given(list) ? kiln_lua_push_memory(lua, path_count, sizeof *scales) : NULL;
    if (scales) {
        kiln_lua_numbers(list, scales, path_count);
    }
    const bool is_closed = kiln_lua_flag_or(kiln_lua_field(given, "closed"), false);
    ShapeValue *made = kiln_lua_push_shape(lua, 2.0 * (double)section_count * (double)path_count);
    made->shape = kiln_shape_sweep(section, section_count, path, scales, path_count, is_closed);
    return kiln_lua_finish_shape(lua, made, given.owner);
}

static int card(lua_State *lua) {
    const Value given = arguments(lua, "shape.card", "width height");
    const double width = number(given, "width");
    const double height = number(given, "height");
    ShapeValue *made = kiln_lua_push_shape(lua, 0);
    made->shape = kiln_shape_card(width, height);
    return kiln_lua_finish_shape(lua, made, given.owner);
}

static uint32_t *push_indices(Value list, size_t vertex_count, size_t *count) {
    *count = kiln_lua_length(list);
    uint32_t *indices = kiln_lua_push_memory(list.lua, *count, sizeof *indices);
    for (size_t i = 0; i < *count; i++) {
        indices[i] = (uint32_t)(kiln_lua_whole(kiln_lua_item(list, i), 1, (lua_Integer)vertex_count) - 1);
        lua_pop(list.lua, 1);
    }
    return indices;
}

static bool has_one_for_each(Value list, size_t count) {
    if (kiln_lua_is_given(list) && kiln_lua_length(list) != count) {
        kiln_lua_refuse(list, "takes one for each of the %d positions", (int)count);
    }
    return kiln_lua_is_given(list);
}

static int mesh(lua_State *lua) {
    const Value given = arguments(lua, "shape.mesh", "positions normals uvs indices");
    size_t count;
    size_t index_count = 0;
    const kiln_vec3 *positions = push_vectors(kiln_lua_field(given, "positions"), &count);
    Value list = kiln_lua_field(given, "normals");
    const kiln_vec3 *normals = has_one_for_each(list, count) ? push_vectors(list, &count) : NULL;
    list = kiln_lua_field(given, "uvs");
    const kiln_vec2 *uvs = has_one_for_each(list, count) ? push_points(list, &count) : NULL;
    list = kiln_lua_field(given, "indices");
    const uint32_t *indices = kiln_lua_is_given(list) ? push_indices(list, count, &index_count) : NULL;
    ShapeValue *made = kiln_lua_push_shape(lua, (double)count);
    made->shape = kiln_shape_mesh(positions, normals, uvs, count, indices, index_count);
    return kiln_lua_finish_shape(lua, made, given.owner);
}

void kiln_lua_open_shape_makers(lua_State *lua) {
    static const luaL_Reg MAKERS[] = {{"box", box},
                                      {"sphere", sphere},
                                      {"cylinder", cylinder},
                                      {"lathe", lathe},
                                      {"extrude", extrude},
                                      {"sweep", sweep},
                                      {"card", card},
                                      {"mesh", mesh},
                                      {"merge", kiln_lua_merge_shapes},
                                      {0}};
    kiln_lua_push_functions(lua, "`shape`", MAKERS);
    lua_setglobal(lua, "shape");
}
