// asset:part{...}, asset:glow{...} and the queries.
#include "author/parts/asset.h"
#include "author/recipe/shape_values.h"

static const char TYPE[] = "asset";

enum {
    MAX_DATA_DEPTH = 32
};

static kiln_asset *self(lua_State *lua) {
    kiln_asset **asset = luaL_testudata(lua, 1, TYPE);
    if (!asset) {
        kiln_lua_fail(lua, "an asset's methods are called with a colon, as in asset:part{...}");
    }
    return *asset;
}

// Counts the copy that the asset will hold against the memory limit, and returns `text`.
static const char *charge_for_copy(lua_State *lua, const char *text) {
    kiln_lua_charge(lua, text ? strlen(text) : 0);
    return text;
}

static kiln_vec3 axis_or(Value value, kiln_vec3 otherwise) {
    return kiln_lua_is_given(value) ? kiln_lua_axis(value) : otherwise;
}

static void set_motion(kiln_part *part, Value given) {
    const kiln_vec3 up = {0, 0, 1};
    Value spin = kiln_lua_field(given, "spin");
    Value slide = kiln_lua_field(given, "slide");
    Value sway = kiln_lua_field(given, "sway");
    if (kiln_lua_is_given(spin) + kiln_lua_is_given(slide) + kiln_lua_is_given(sway) > 1) {
        kiln_lua_refuse(given, "takes one of `spin`, `slide` and `sway`; give the other to a parent");
    }
    if (kiln_lua_is_given(spin)) {
        spin = kiln_lua_record(spin, "axis speed");
        const kiln_vec3 axis = axis_or(kiln_lua_field(spin, "axis"), up);
        kiln_part_spin(part, axis, kiln_lua_number(kiln_lua_field(spin, "speed")));
    } else if (kiln_lua_is_given(slide)) {
        slide = kiln_lua_record(slide, "offset hz one_way");
        const kiln_vec3 offset = kiln_lua_vec3(kiln_lua_field(slide, "offset"));
        const double hertz = kiln_lua_number(kiln_lua_field(slide, "hz"));
        kiln_part_slide(part, offset, hertz, kiln_lua_flag_or(kiln_lua_field(slide, "one_way"), false));
    } else if (kiln_lua_is_given(sway)) {
        sway = kiln_lua_record(sway, "axis degrees hz one_way");
        const kiln_vec3 axis = axis_or(kiln_lua_field(sway, "axis"), up);
        const double degrees = kiln_lua_number(kiln_lua_field(sway, "degrees"));
        const double hertz = kiln_lua_number(kiln_lua_field(sway, "hz"));
        kiln_part_sway(part, axis, degrees, hertz, kiln_lua_flag_or(kiln_lua_field(sway, "one_way"), false));
    }
}

// NOLINTBEGIN(misc-no-recursion): MAX_DATA_DEPTH bounds it
static void write_value(JsonWriter *json, Value value, int depth);

static void write_table(JsonWriter *json, Value table, int depth) {
    lua_State *lua = table.lua;
    if (depth > MAX_DATA_DEPTH) {
        kiln_lua_refuse(table, "holds itself, or is more than %d tables deep", MAX_DATA_DEPTH);
    }
    const size_t count = (size_t)kiln_lua_push_keys(lua, table.index);
    const Value keys = {lua, lua_gettop(lua), "socket's data", "a key"};
    const bool is_list = depth > 0 && lua_rawgeti(lua, keys.index, 1) != LUA_TSTRING && kiln_lua_length(table) == count;
    kiln_json_open(json, is_list ? '[' : '{');
    for (size_t i = 0; i < count; i++, lua_settop(lua, keys.index)) {
        Value item = kiln_lua_item(keys, i);
        if (!is_list) {
            kiln_json_key(json, kiln_lua_text(item));
        }
        lua_rawget(lua, table.index);
        write_value(json, (Value){lua, item.index, table.owner, table.key}, depth + 1);
    }
    kiln_json_close(json, is_list ? ']' : '}');
}

static void write_value(JsonWriter *json, Value value, int depth) {
    kiln_lua_expect(value.lua, (double)json->out.capacity);
    switch (lua_type(value.lua, value.index)) {
    case LUA_TTABLE: write_table(json, value, depth); break;
    case LUA_TBOOLEAN: kiln_json_bool(json, lua_toboolean(value.lua, value.index)); break;
    case LUA_TSTRING: kiln_json_string(json, kiln_lua_text(value)); break;
    case LUA_TNUMBER:
        if (lua_isinteger(value.lua, value.index)) {
            kiln_json_integer(json, lua_tointeger(value.lua, value.index));
        } else {
            kiln_json_number(json, kiln_lua_number(value));
        }
        break;
    default: kiln_lua_refuse(value, "can hold only text, numbers, booleans and tables");
    }
}
// NOLINTEND(misc-no-recursion)

// Lasts until the next call.
static const char *json_of(Value data) {
    Runner *runner = kiln_runner_of(data.lua);
    if (!lua_istable(data.lua, data.index)) {
        kiln_lua_refuse(data, "takes a table");
    }
    runner->json.out.size = 0;
    runner->json.after_value = false;
    write_value(&runner->json, data, 0);
    kiln_buffer_byte(&runner->json.out, 0);
    if (runner->json.out.failed) {
        kiln_runner_stop(runner);
    }
    return charge_for_copy(data.lua, (const char *)runner->json.out.data);
}

static void set_light(kiln_part *part, Value given) {
    given = kiln_lua_record(given, "type color intensity range cone inner_cone");
    kiln_light light;
    kiln_light_init(&light, (kiln_light_type)kiln_lua_choice(kiln_lua_field(given, "type"), "spot point directional"));
    light.color = kiln_lua_color_or_white(kiln_lua_field(given, "color"));
    light.intensity = kiln_lua_number_or(kiln_lua_field(given, "intensity"), light.intensity);
    light.range = kiln_lua_number_or(kiln_lua_field(given, "range"), light.range);
    light.cone = kiln_lua_number_or(kiln_lua_field(given, "cone"), light.cone);
    light.inner_cone = kiln_lua_number_or(kiln_lua_field(given, "inner_cone"), light.inner_cone);
    kiln_part_set_light(part, &light);
}

static void set_socket(kiln_part *part, Value given) {
    const kiln_vec3 down = {0, 0, -1};
    const Value light = kiln_lua_field(given, "light");
    Value socket = kiln_lua_field(given, "socket");
    if (kiln_lua_is_given(socket)) {
        socket = kiln_lua_record(socket, "kind direction data");
        const Value word = kiln_lua_field(socket, "kind");
        const char *kind = kiln_lua_is_given(light) ? kiln_lua_text_or(word, "light") : kiln_lua_text(word);
        const bool is_light = strcmp(kind, "light") == 0;
        if (kiln_lua_is_given(light) && !is_light) {
            kiln_lua_refuse(word, "must be \"light\" in a part that has a light");
        }
        const kiln_vec3 direction =
            axis_or(kiln_lua_field(socket, "direction"), is_light ? down : (kiln_vec3){1, 0, 0});
        const Value data = kiln_lua_field(socket, "data");
        kiln_part_set_socket(part, charge_for_copy(given.lua, kind), direction,
                             kiln_lua_is_given(data) ? json_of(data) : NULL);
    } else if (kiln_lua_is_given(light)) {
        kiln_part_set_socket(part, "light", down, NULL);
    }
    if (kiln_lua_is_given(light)) {
        set_light(part, light);
    }
}

static void set_emitter(kiln_part *part, Value given) {
    if (kiln_lua_is_given(given)) {
        given = kiln_lua_record(given, "kind rate life size");
        const char *kind = charge_for_copy(given.lua, kiln_lua_text(kiln_lua_field(given, "kind")));
        const double rate = kiln_lua_number_or(kiln_lua_field(given, "rate"), 10);
        const double life = kiln_lua_number_or(kiln_lua_field(given, "life"), 1);
        kiln_part_set_emitter(part, kind, rate, life, kiln_lua_number_or(kiln_lua_field(given, "size"), 0.1));
    }
}

static void set_appearance(kiln_part *part, Value given) {
    const Value shape = kiln_lua_field(given, "shape");
    if (kiln_lua_is_given(shape)) {
        kiln_lua_charge(given.lua, part ? kiln_shape_bytes(kiln_lua_shape(shape)) : 0);
        kiln_part_set_shape(part, kiln_lua_shape(shape));
    }
    kiln_part_set_surface(
        part, (kiln_surface)kiln_lua_choice(kiln_lua_field(given, "surface"), "opaque cutout glass translucent"));
    kiln_part_set_tint(part, kiln_lua_color_or_white(kiln_lua_field(given, "tint")));
    kiln_part_set_strip(part, charge_for_copy(given.lua, kiln_lua_text_or(kiln_lua_field(given, "strip"), NULL)));
}

static void read_part(kiln_asset *asset, Value given) {
    lua_State *lua = given.lua;
    const Value name = kiln_lua_field(given, "name");
    const char *parent = charge_for_copy(lua, kiln_lua_text_or(kiln_lua_field(given, "parent"), NULL));
    const Value at = kiln_lua_field(given, "at");
    const kiln_vec3 pivot = kiln_lua_is_given(at) ? kiln_lua_vec3(at) : (kiln_vec3){0};
    kiln_lua_charge(lua, asset ? sizeof(kiln_part) + sizeof(Where) : 0);
    kiln_part *part = kiln_asset_add_part(asset, charge_for_copy(lua, kiln_lua_text(name)), parent);
    kiln_part_set_origin(part, kiln_lua_where(lua).text);
    kiln_part_place(part, pivot, kiln_lua_number_or(kiln_lua_field(given, "yaw"), 0));
    if (kiln_lua_flag_or(kiln_lua_field(given, "floating"), false)) {
        kiln_part_allow_floating(part);
    }
    set_appearance(part, given);
    set_motion(part, given);
    set_socket(part, given);
    set_emitter(part, kiln_lua_field(given, "emitter"));
}

// A dry run comes first, so that an error which the recipe catches leaves no half-made part.
static int add_part(lua_State *lua) {
    kiln_asset *asset = self(lua);
    const Value given =
        kiln_lua_record((Value){lua, 2, "asset:part", NULL},
                        "name parent at yaw shape surface tint strip floating spin slide sway socket light emitter");
    read_part(NULL, given);
    read_part(asset, given);
    kiln_lua_field(given, "name");
    return 1;
}

static int add_glow(lua_State *lua) {
    kiln_asset *asset = self(lua);
    const Value given = kiln_lua_record((Value){lua, 2, "asset:glow", NULL}, "glob color strength");
    const char *glob = charge_for_copy(lua, kiln_lua_text(kiln_lua_field(given, "glob")));
    const kiln_color color = kiln_lua_color_or_white(kiln_lua_field(given, "color"));
    kiln_lua_charge(lua, 2 * sizeof(Glow));
    kiln_asset_add_glow(asset, glob, color, kiln_lua_number_or(kiln_lua_field(given, "strength"), KILN_DEFAULT_GLOW));
    return 0;
}

static Matrix world_of(lua_State *lua, const char *owner) {
    const kiln_asset *asset = self(lua);
    const char *name = kiln_lua_text((Value){lua, 2, owner, "name"});
    Matrix world;
    if (!kiln_asset_world_transform(asset, name, world.m)) {
        kiln_lua_fail(lua, "%s: the part `%s`, or one of its ancestors, has not been added", owner, name);
    }
    kiln_lua_check_time(lua);
    return world;
}

static int world_transform(lua_State *lua) {
    const Matrix world = world_of(lua, "asset:world_transform");
    kiln_lua_push_numbers(lua, world.m, 16);
    return 1;
}

static int world_position(lua_State *lua) {
    const Matrix world = world_of(lua, "asset:world_position");
    kiln_lua_push_numbers(lua, world.m + 12, 3);
    return 1;
}

static int world_shape(lua_State *lua) {
    const kiln_asset *asset = self(lua);
    const Value given = {lua, 2, "asset:world_shape", "name"};
    const char *name = kiln_lua_text_or(given, NULL);
    ShapeValue *made = kiln_lua_push_shape(lua, 0);
    made->shape = kiln_asset_world_shape(asset, name);
    return kiln_lua_finish_shape(lua, made, given.owner);
}

void kiln_lua_push_asset(lua_State *lua, kiln_asset *asset) {
    *(kiln_asset **)kiln_lua_new_object(lua, sizeof(kiln_asset *), TYPE) = asset;
}

void kiln_lua_open_assets(lua_State *lua) {
    static const luaL_Reg METHODS[] = {{"part", add_part},
                                       {"glow", add_glow},
                                       {"world_transform", world_transform},
                                       {"world_position", world_position},
                                       {"world_shape", world_shape},
                                       {0}};
    kiln_lua_push_type(lua, TYPE, METHODS);
    lua_pop(lua, 1);
}
