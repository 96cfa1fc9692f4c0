#include "author/recipe/values.h"

#include "base/decode_text.h"

#include <math.h>

enum {
    STACK_ROOM = 12
};

static _Noreturn void raise_top(lua_State *lua) {
    lua_pushfstring(lua, "%s: %s", kiln_lua_where(lua).text, lua_tostring(lua, -1));
    lua_error(lua);
    __builtin_unreachable();
}

void kiln_lua_fail(lua_State *lua, const char *format, ...) {
    luaL_checkstack(lua, STACK_ROOM, NULL);
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(lua, format, arguments);
    va_end(arguments);
    raise_top(lua);
}

void kiln_lua_refuse(Value value, const char *format, ...) {
    luaL_checkstack(value.lua, STACK_ROOM, NULL);
    va_list arguments;
    va_start(arguments, format);
    const char *rest = lua_pushvfstring(value.lua, format, arguments);
    va_end(arguments);
    if (value.key) {
        kiln_lua_fail(value.lua, "`%s` of %s %s", value.key, value.owner, rest);
    }
    kiln_lua_fail(value.lua, "%s %s", value.owner, rest);
}

static _Noreturn void refuse_type(Value value, const char *wanted) {
    if (!kiln_lua_is_given(value)) {
        kiln_lua_refuse(value, "is missing: it takes %s", wanted);
    }
    const bool is_object =
        lua_isuserdata(value.lua, value.index) && luaL_getmetafield(value.lua, value.index, "__name");
    kiln_lua_refuse(value, "takes %s, not a value of the type %s", wanted,
                    is_object ? lua_tostring(value.lua, -1) : luaL_typename(value.lua, value.index));
}

static bool is_known_key(lua_State *lua, int index, const char *keys) {
    size_t length = 0;
    const char *key = lua_type(lua, index) == LUA_TSTRING ? lua_tolstring(lua, index, &length) : NULL;
    return key && kiln_find_word(keys, key, length) >= 0;
}

// The first in the order of `pairs`, so that the message is always the same.
static _Noreturn void refuse_key(Value record, const char *keys) {
    lua_State *lua = record.lua;
    kiln_lua_push_keys(lua, record.index);
    for (lua_Integer i = 1; lua_rawgeti(lua, -1, i) && is_known_key(lua, -1, keys); i++) {
        lua_pop(lua, 1);
    }
    if (lua_type(lua, -1) != LUA_TSTRING) {
        kiln_lua_refuse(record, "has a value without a name; its keys are %s", luaL_gsub(lua, keys, " ", ", "));
    }
    const char *key = lua_tostring(lua, -1);
    kiln_lua_refuse(record, "has no key `%s`%s", key, kiln_lua_push_suggestion(lua, key, keys));
}

Value kiln_lua_record(Value value, const char *keys) {
    lua_State *lua = value.lua;
    if (!lua_istable(lua, value.index)) {
        refuse_type(value, "a table");
    }
    luaL_checkstack(lua, STACK_ROOM, NULL);
    for (lua_pushnil(lua); lua_next(lua, value.index); lua_pop(lua, 1)) {
        if (!is_known_key(lua, -2, keys)) {
            refuse_key(value, keys);
        }
    }
    return (Value){lua, value.index, value.key ? value.key : value.owner, NULL};
}

Value kiln_lua_field(Value record, const char *key) {
    luaL_checkstack(record.lua, STACK_ROOM, NULL);
    lua_getfield(record.lua, record.index, key);
    return (Value){record.lua, lua_gettop(record.lua), record.owner, key};
}

Value kiln_lua_item(Value list, size_t index) {
    luaL_checkstack(list.lua, STACK_ROOM, NULL);
    lua_rawgeti(list.lua, list.index, (lua_Integer)index + 1);
    list.index = lua_gettop(list.lua);
    return list;
}

size_t kiln_lua_length(Value list) {
    lua_State *lua = list.lua;
    if (!lua_istable(lua, list.index)) {
        refuse_type(list, "a list");
    }
    luaL_checkstack(lua, STACK_ROOM, NULL);
    lua_Integer count = 0;
    lua_Integer last = 0;
    for (lua_pushnil(lua); lua_next(lua, list.index); lua_pop(lua, 1), count++) {
        kiln_lua_step(lua);
        const lua_Integer key = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
        last = key < 1 ? LUA_MAXINTEGER : KILN_MAX(last, key);
    }
    if (last != count) {
        kiln_lua_refuse(list, "takes a plain list, without names or nil in it");
    }
    return (size_t)count;
}

double kiln_lua_number(Value value) {
    if (lua_type(value.lua, value.index) != LUA_TNUMBER) {
        refuse_type(value, "a number");
    }
    const double number = lua_tonumber(value.lua, value.index);
    if (!isfinite(number)) {
        kiln_lua_refuse(value, "has a number that is not finite");
    }
    return number;
}

double kiln_lua_number_or(Value value, double otherwise) {
    return kiln_lua_is_given(value) ? kiln_lua_number(value) : otherwise;
}

lua_Integer kiln_lua_whole(Value value, lua_Integer min, lua_Integer max) {
    kiln_lua_number(value);
    int is_whole;
    const lua_Integer whole = lua_tointegerx(value.lua, value.index, &is_whole);
    if (!is_whole || whole < min || whole > max) {
        kiln_lua_refuse(value, "takes a whole number from %I to %I, not %s", min, max,
                        kiln_lua_push_text(value.lua, value.index, NULL));
    }
    return whole;
}

uint32_t kiln_lua_count_or(Value value, uint32_t otherwise) {
    return kiln_lua_is_given(value) ? (uint32_t)kiln_lua_whole(value, 1, INT32_MAX) : otherwise;
}

bool kiln_lua_flag_or(Value value, bool otherwise) {
    if (kiln_lua_is_given(value) && !lua_isboolean(value.lua, value.index)) {
        refuse_type(value, "true or false");
    }
    return kiln_lua_is_given(value) ? lua_toboolean(value.lua, value.index) : otherwise;
}

const char *kiln_lua_text(Value value) {
    if (lua_type(value.lua, value.index) != LUA_TSTRING) {
        refuse_type(value, "a string");
    }
    size_t length;
    const char *text = lua_tolstring(value.lua, value.index, &length);
    if (!kiln_text_is_valid(text, length)) {
        kiln_lua_refuse(value, "takes UTF-8 text without zero bytes");
    }
    kiln_lua_check_time(value.lua);
    return text;
}

const char *kiln_lua_text_or(Value value, const char *otherwise) {
    return kiln_lua_is_given(value) ? kiln_lua_text(value) : otherwise;
}

unsigned kiln_lua_choice(Value value, const char *words) {
    if (!kiln_lua_is_given(value)) {
        return 0;
    }
    const char *text = kiln_lua_text(value);
    const int place = kiln_find_word(words, text, strlen(text));
    if (place < 0) {
        kiln_lua_refuse(value, "cannot be `%s`%s", text, kiln_lua_push_suggestion(value.lua, text, words));
    }
    return (unsigned)place;
}

void kiln_lua_numbers(Value value, double *numbers, size_t count) {
    const size_t length = kiln_lua_length(value);
    if (length != count) {
        kiln_lua_refuse(value, "takes a list of %d numbers, not of %d", (int)count, (int)length);
    }
    for (size_t i = 0; i < count; i++) {
        numbers[i] = kiln_lua_number(kiln_lua_item(value, i));
        lua_pop(value.lua, 1);
    }
}

kiln_vec2 kiln_lua_vec2(Value value) {
    double numbers[2];
    kiln_lua_numbers(value, numbers, 2);
    return (kiln_vec2){numbers[0], numbers[1]};
}

kiln_vec3 kiln_lua_vec3(Value value) {
    double numbers[3];
    kiln_lua_numbers(value, numbers, 3);
    return (kiln_vec3){numbers[0], numbers[1], numbers[2]};
}

kiln_vec3 kiln_lua_axis(Value value) {
    static const kiln_vec3 AXES[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    if (lua_type(value.lua, value.index) == LUA_TSTRING) {
        return AXES[kiln_lua_choice(value, "x y z -x -y -z")];
    }
    if (!lua_istable(value.lua, value.index)) {
        refuse_type(value, "\"x\", \"y\", \"z\" or a vector");
    }
    return kiln_lua_vec3(value);
}

kiln_color kiln_lua_color_or_white(Value value) {
    kiln_color color = {1, 1, 1, 1};
    if (lua_istable(value.lua, value.index)) {
        double channels[4] = {1, 1, 1, 1};
        kiln_lua_numbers(value, channels, kiln_lua_length(value) > 3 ? 4 : 3);
        color = (kiln_color){channels[0], channels[1], channels[2], channels[3]};
    } else if (kiln_lua_is_given(value) && !kiln_color_parse(kiln_lua_text(value), &color)) {
        kiln_lua_refuse(value, "takes \"#rrggbb\" or {r, g, b}, not `%s`", kiln_lua_text(value));
    }
    return color;
}

void kiln_lua_push_numbers(lua_State *lua, const double *numbers, int count) {
    lua_createtable(lua, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(lua, numbers[i]);
        lua_rawseti(lua, -2, i + 1);
    }
}

void *kiln_lua_push_memory(lua_State *lua, size_t count, size_t size) {
    luaL_checkstack(lua, STACK_ROOM, NULL);
    return lua_newuserdatauv(lua, count * size, 0);
}
