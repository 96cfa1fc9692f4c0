#include "author/recipe/shape_values.h"

#include "author/shapes/shape.h"

static const char TYPE[] = "shape";

ShapeValue *kiln_lua_push_shape(lua_State *lua, double vertices) {
    enum {
        BYTES_PER_VERTEX = 12 * sizeof(float)
    };
    kiln_lua_expect(lua, vertices * BYTES_PER_VERTEX);
    ShapeValue *value = kiln_lua_new_object(lua, sizeof *value, TYPE);
    kiln_link_after(&kiln_runner_of(lua)->shapes, &value->link);
    return value;
}

int kiln_lua_finish_shape(lua_State *lua, ShapeValue *value, const char *owner) {
    if (!value->shape || value->shape->failure.out_of_memory) {
        kiln_runner_stop(kiln_runner_of(lua));
    }
    const size_t bytes = kiln_shape_bytes(value->shape);
    kiln_lua_charge(lua, bytes);
    value->bytes = bytes;
    // The collector sees only the small handle, and would let dead shapes pile up.
    lua_gc(lua, LUA_GCSTEP, (int)KILN_MIN(bytes / 1024 + 1, INT32_MAX));
    if (kiln_shape_fault(value->shape)) {
        kiln_lua_fail(lua, "%s: %s", owner, kiln_shape_fault(value->shape));
    }
    return 1;
}

static int collect(lua_State *lua) {
    ShapeValue *value = lua_touserdata(lua, 1);
    kiln_unlink(&value->link);
    kiln_runner_of(lua)->used -= value->bytes;
    kiln_shape_destroy(value->shape);
    value->shape = NULL;
    return 0;
}

void kiln_lua_free_shapes(Runner *runner) {
    for (Link *link = runner->shapes.next; link != &runner->shapes; link = link->next) {
        kiln_shape_destroy(((ShapeValue *)link)->shape);
    }
}

const kiln_shape *kiln_lua_shape(Value value) {
    const ShapeValue *found = luaL_testudata(value.lua, value.index, TYPE);
    if (!found) {
        kiln_lua_refuse(value, "takes a shape, not a value of the type %s", luaL_typename(value.lua, value.index));
    }
    return found->shape;
}

static const kiln_shape *self(lua_State *lua) {
    if (!luaL_testudata(lua, 1, TYPE)) {
        kiln_lua_fail(lua, "a shape's methods are called with a colon, as in s:move(0, 0, 1)");
    }
    return kiln_lua_shape((Value){lua, 1, TYPE, NULL});
}

static ShapeValue *push_copy(lua_State *lua) {
    const kiln_shape *original = self(lua);
    ShapeValue *copy = kiln_lua_push_shape(lua, (double)kiln_shape_vertex_count(original));
    copy->shape = kiln_shape_copy(original);
    return copy;
}

static Value argument(lua_State *lua, int number, const char *owner, const char *name) {
    self(lua);
    return (Value){lua, number + 1, owner, name};
}

// Three numbers, or a list of them.
static kiln_vec3 vector_argument(lua_State *lua, const char *owner) {
    if (lua_istable(lua, 2)) {
        return kiln_lua_vec3(argument(lua, 1, owner, "vector"));
    }
    const double x = kiln_lua_number(argument(lua, 1, owner, "x"));
    const double y = kiln_lua_number(argument(lua, 2, owner, "y"));
    return (kiln_vec3){x, y, kiln_lua_number(argument(lua, 3, owner, "z"))};
}

static int move(lua_State *lua) {
    const kiln_vec3 offset = vector_argument(lua, ":move");
    ShapeValue *copy = push_copy(lua);
    kiln_shape_move(copy->shape, offset);
    return kiln_lua_finish_shape(lua, copy, ":move");
}

static int rotate(lua_State *lua) {
    const kiln_vec3 axis = kiln_lua_axis(argument(lua, 1, ":rotate", "axis"));
    const double degrees = kiln_lua_number(argument(lua, 2, ":rotate", "degrees"));
    ShapeValue *copy = push_copy(lua);
    kiln_shape_rotate(copy->shape, axis, degrees);
    return kiln_lua_finish_shape(lua, copy, ":rotate");
}

static int scale(lua_State *lua) {
    if (lua_gettop(lua) == 2 && !lua_istable(lua, 2)) {
        lua_pushvalue(lua, 2);
        lua_pushvalue(lua, 2);
    }
    const kiln_vec3 factors = vector_argument(lua, ":scale");
    ShapeValue *copy = push_copy(lua);
    kiln_shape_scale(copy->shape, factors);
    return kiln_lua_finish_shape(lua, copy, ":scale");
}

static int mirror(lua_State *lua) {
    const kiln_vec3 normal = kiln_lua_axis(argument(lua, 1, ":mirror", "axis"));
    ShapeValue *copy = push_copy(lua);
    kiln_shape_mirror(copy->shape, normal);
    return kiln_lua_finish_shape(lua, copy, ":mirror");
}

static int transform(lua_State *lua) {
    double matrix[16];
    kiln_lua_numbers(argument(lua, 1, ":transform", "matrix"), matrix, 16);
    ShapeValue *copy = push_copy(lua);
    kiln_shape_transform(copy->shape, matrix);
    return kiln_lua_finish_shape(lua, copy, ":transform");
}

static int crease(lua_State *lua) {
    const double degrees = kiln_lua_number(argument(lua, 1, ":crease", "degrees"));
    ShapeValue *copy = push_copy(lua);
    kiln_shape_crease(copy->shape, degrees);
    return kiln_lua_finish_shape(lua, copy, ":crease");
}

static int tint(lua_State *lua) {
    const Value given = argument(lua, 1, ":tint", "color");
    if (!kiln_lua_is_given(given)) {
        kiln_lua_refuse(given, "is missing");
    }
    const kiln_color color = kiln_lua_color_or_white(given);
    ShapeValue *copy = push_copy(lua);
    kiln_shape_tint(copy->shape, color);
    return kiln_lua_finish_shape(lua, copy, ":tint");
}

static int move_uvs(lua_State *lua) {
    const Value given = kiln_lua_record(argument(lua, 1, ":uv", NULL), "rotate scale offset");
    const double degrees = kiln_lua_number_or(kiln_lua_field(given, "rotate"), 0);
    const Value factor = kiln_lua_field(given, "scale");
    const bool is_pair = lua_istable(lua, factor.index);
    const double both = is_pair ? 1 : kiln_lua_number_or(factor, 1);
    const kiln_vec2 factors = is_pair ? kiln_lua_vec2(factor) : (kiln_vec2){both, both};
    const Value offset = kiln_lua_field(given, "offset");
    const kiln_vec2 shift = kiln_lua_is_given(offset) ? kiln_lua_vec2(offset) : (kiln_vec2){0};
    ShapeValue *copy = push_copy(lua);
    kiln_shape_move_uvs(copy->shape, degrees, factors, shift);
    return kiln_lua_finish_shape(lua, copy, ":uv");
}

static void merge_one(ShapeValue *whole, Value other) {
    const kiln_shape *shape = kiln_lua_shape(other);
    kiln_lua_expect(other.lua, (double)kiln_shape_bytes(whole->shape) + (double)kiln_shape_bytes(shape));
    kiln_shape_merge(whole->shape, shape);
}

int kiln_lua_merge_shapes(lua_State *lua) {
    const int count = lua_gettop(lua);
    ShapeValue *whole = kiln_lua_push_shape(lua, 0);
    whole->shape = kiln_shape_empty();
    for (int i = 1; whole->shape && i <= count; i++) {
        const Value given = {lua, i, "merge", NULL};
        if (!lua_istable(lua, i)) {
            merge_one(whole, given);
            continue;
        }
        for (size_t item = 0, length = kiln_lua_length(given); item < length; item++) {
            merge_one(whole, kiln_lua_item(given, item));
            lua_pop(lua, 1);
        }
    }
    return kiln_lua_finish_shape(lua, whole, "merge");
}

static int bounds(lua_State *lua) {
    kiln_vec3 low;
    kiln_vec3 high;
    if (!kiln_shape_bounds(self(lua), &low, &high)) {
        lua_pushnil(lua);
        return 1;
    }
    kiln_lua_push_numbers(lua, (double[]){low.x, low.y, low.z}, 3);
    kiln_lua_push_numbers(lua, (double[]){high.x, high.y, high.z}, 3);
    kiln_lua_check_time(lua);
    return 2;
}

static int triangles(lua_State *lua) {
    lua_pushinteger(lua, (lua_Integer)kiln_shape_triangle_count(self(lua)));
    return 1;
}

void kiln_lua_open_shape_methods(lua_State *lua) {
    static const luaL_Reg METHODS[] = {{"move", move},     {"rotate", rotate},       {"scale", scale},
                                       {"mirror", mirror}, {"transform", transform}, {"crease", crease},
                                       {"tint", tint},     {"uv", move_uvs},         {"merge", kiln_lua_merge_shapes},
                                       {"bounds", bounds}, {"triangles", triangles}, {0}};
    kiln_lua_push_type(lua, TYPE, METHODS);
    lua_pushcfunction(lua, collect);
    lua_setfield(lua, -2, "__gc");
    lua_pop(lua, 1);
}
