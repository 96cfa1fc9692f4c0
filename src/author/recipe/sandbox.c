// Lua's libraries, without what reaches outside, shows addresses or could outlast the limits.
#include "author/recipe/values.h"

#include <lualib.h>

static const char NAMES[] = "kiln.names";
static const TableShape PRINTED = {"printed", false, {"where", "text"}};

void kiln_lua_wrap(lua_State *lua, const char *library, const luaL_Reg *functions) {
    lua_getglobal(lua, library);
    for (; functions->name; functions++) {
        lua_getfield(lua, -1, functions->name);
        lua_pushcclosure(lua, functions->func, 1);
        lua_setfield(lua, -2, functions->name);
    }
    lua_pop(lua, 1);
}

// In the wrapper's own frame, so that its errors keep their name and line.
int kiln_lua_call_original(lua_State *lua) {
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static bool has_metafield(lua_State *lua, int index, const char *name) {
    const bool has = luaL_getmetafield(lua, index, name) != LUA_TNIL;
    lua_pop(lua, has);
    return has;
}

static bool has_address(lua_State *lua, int index) {
    return lua_type(lua, index) > LUA_TSTRING && !has_metafield(lua, index, "__tostring");
}

const char *kiln_lua_push_text(lua_State *lua, int index, size_t *length) {
    index = lua_absindex(lua, index);
    luaL_checkstack(lua, 6, NULL);
    if (!has_address(lua, index)) {
        return luaL_tolstring(lua, index, length);
    }
    lua_getfield(lua, LUA_REGISTRYINDEX, NAMES);
    const int names = lua_gettop(lua);
    lua_pushvalue(lua, index);
    if (lua_rawget(lua, names) == LUA_TNIL) {
        const bool is_named = luaL_getmetafield(lua, index, "__name") == LUA_TSTRING;
        lua_pushfstring(lua, "%s: %I", is_named ? lua_tostring(lua, -1) : luaL_typename(lua, index),
                        ++kiln_runner_of(lua)->names_given);
        lua_pushvalue(lua, index);
        lua_pushvalue(lua, -2);
        lua_rawset(lua, names);
    }
    lua_replace(lua, names);
    lua_settop(lua, names);
    return lua_tolstring(lua, -1, length);
}

static int to_string(lua_State *lua) {
    luaL_checkany(lua, 1);
    kiln_lua_push_text(lua, 1, NULL);
    return 1;
}

static int print(lua_State *lua) {
    const int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; i++) {
        luaL_addstring(&line, i > 1 ? "\t" : "");
        kiln_lua_push_text(lua, i, NULL);
        luaL_addvalue(&line);
    }
    for (size_t i = 0; i < luaL_bufflen(&line); i++) {
        luaL_buffaddr(&line)[i] = (char)(luaL_buffaddr(&line)[i] ? luaL_buffaddr(&line)[i] : ' ');
    }
    luaL_pushresult(&line);
    const Where where = kiln_lua_where(lua);
    kiln_lua_charge(lua, lua_rawlen(lua, -1) + sizeof where + 4 * sizeof(Cell));
    kiln_report_add_row(kiln_runner_of(lua)->work->report, &PRINTED,
                        (Cell[]){KILN_TEXT(where.text), KILN_TEXT(lua_tostring(lua, -1))});
    return 0;
}

// Lua runs finalisers without the hook, and weak tables show when garbage is collected.
static int set_metatable(lua_State *lua) {
    static const char *const REFUSED[] = {"__gc", "__mode"};
    for (size_t i = 0; lua_istable(lua, 2) && i < KILN_COUNT_OF(REFUSED); i++) {
        lua_pushstring(lua, REFUSED[i]);
        if (lua_rawget(lua, 2) != LUA_TNIL) {
            kiln_lua_fail(lua, "a recipe's metatables cannot have %s", REFUSED[i]);
        }
        lua_pop(lua, 1);
    }
    return kiln_lua_call_original(lua);
}

static int format(lua_State *lua) {
    size_t length;
    const char *text = luaL_checklstring(lua, 1, &length);
    int argument = 1;
    for (size_t at = 0; at < length; at++) {
        if (text[at] != '%' || text[++at] == '%') {
            continue;
        }
        at += strspn(text + at, "-+ #.0123456789");
        if (text[at] == 'p') {
            kiln_lua_fail(lua, "a recipe cannot format with %%p, as addresses differ from run to run");
        }
        if (++argument <= lua_gettop(lua) && text[at] == 's') {
            kiln_lua_push_text(lua, argument, NULL);
            lua_replace(lua, argument);
        }
    }
    return kiln_lua_call_original(lua);
}

// Memory bounds every repetition but that of nothing.
static int repeat(lua_State *lua) {
    size_t length;
    size_t gap;
    luaL_checklstring(lua, 1, &length);
    luaL_checkinteger(lua, 2);
    luaL_optlstring(lua, 3, "", &gap);
    if (length + gap == 0) {
        lua_pushliteral(lua, "");
        return 1;
    }
    return kiln_lua_call_original(lua);
}

// As table.move, which would go through any range of nil without a pause.
static void move_items(lua_State *lua, lua_Integer from, lua_Integer count, lua_Integer to, int target) {
    const bool goes_down = to > from && lua_rawequal(lua, 1, target);
    for (lua_Integer i = 0; i < count; i++) {
        const lua_Integer offset = goes_down ? count - 1 - i : i;
        kiln_lua_step(lua);
        lua_geti(lua, 1, from + offset);
        lua_seti(lua, target, to + offset);
    }
}

static int move(lua_State *lua) {
    const int target = lua_isnoneornil(lua, 5) ? 1 : 5;
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_checktype(lua, target, LUA_TTABLE);
    const lua_Integer first = luaL_checkinteger(lua, 2);
    const lua_Integer last = luaL_checkinteger(lua, 3);
    const lua_Integer to = luaL_checkinteger(lua, 4);
    if (last >= first) {
        lua_Integer span;
        lua_Integer end;
        const bool wraps = __builtin_sub_overflow(last, first, &span) || __builtin_add_overflow(to, span, &end);
        luaL_argcheck(lua, !wraps && span < LUA_MAXINTEGER, 3, "the range is too large");
        move_items(lua, first, span + 1, to, target);
    }
    lua_pushvalue(lua, target);
    return 1;
}

// It may be far more than the items that the table holds.
static lua_Integer list_length(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    const lua_Integer length = luaL_len(lua, 1);
    luaL_argcheck(lua, length >= 0 && length < LUA_MAXINTEGER, 1, "its length is out of range");
    return length;
}

static int insert(lua_State *lua) {
    if (lua_gettop(lua) != 3) {
        return kiln_lua_call_original(lua);
    }
    const lua_Integer length = list_length(lua);
    const lua_Integer place = luaL_checkinteger(lua, 2);
    luaL_argcheck(lua, place >= 1 && place <= length + 1, 2, "position out of bounds");
    move_items(lua, place, length + 1 - place, luaL_intop(+, place, 1), 1);
    lua_seti(lua, 1, place);
    return 0;
}

static int remove_item(lua_State *lua) {
    const lua_Integer length = list_length(lua);
    const lua_Integer place = luaL_optinteger(lua, 2, length);
    luaL_argcheck(lua, place == length || (place >= 1 && place <= length + 1), 2, "position out of bounds");
    lua_geti(lua, 1, place);
    move_items(lua, luaL_intop(+, place, 1), length - place, place, 1);
    lua_pushnil(lua);
    lua_seti(lua, 1, KILN_MAX(place, length));
    return 1;
}

// Through __index, a list can give empty strings without end.
static int concatenate(lua_State *lua) {
    if (lua_istable(lua, 1) && has_metafield(lua, 1, "__index")) {
        lua_settop(lua, 4);
        lua_pushinteger(lua, lua_isnil(lua, 4) ? luaL_len(lua, 1) : luaL_checkinteger(lua, 4));
        lua_replace(lua, 4);
        const double count = (double)lua_tointeger(lua, 4) - (double)luaL_optinteger(lua, 3, 1);
        kiln_lua_expect(lua, count * sizeof(lua_Number) * 8);
    }
    return kiln_lua_call_original(lua);
}

// Each coroutine counts its own instructions, and short ones never reach the hook.
static int start_coroutine(lua_State *lua) {
    kiln_lua_check_time(lua);
    return kiln_lua_call_original(lua);
}

static void open_libraries(lua_State *lua) {
    static const luaL_Reg LIBRARIES[] = {{"_G", luaopen_base},     {"coroutine", luaopen_coroutine},
                                         {"table", luaopen_table}, {"string", luaopen_string},
                                         {"math", luaopen_math},   {"utf8", luaopen_utf8}};
    static const char *const REMOVED[][2] = {{"_G", "load"}, {"_G", "loadfile"},       {"_G", "dofile"},
                                             {"_G", "warn"}, {"_G", "collectgarbage"}, {"string", "dump"}};
    for (size_t i = 0; i < KILN_COUNT_OF(LIBRARIES); i++) {
        luaL_requiref(lua, LIBRARIES[i].name, LIBRARIES[i].func, true);
        lua_pop(lua, 1);
    }
    for (size_t i = 0; i < KILN_COUNT_OF(REMOVED); i++) {
        lua_getglobal(lua, REMOVED[i][0]);
        lua_pushnil(lua);
        lua_setfield(lua, -2, REMOVED[i][1]);
        lua_pop(lua, 1);
    }
}

void kiln_lua_open_weak_table(lua_State *lua, const char *name) {
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushliteral(lua, "k");
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
    lua_setfield(lua, LUA_REGISTRYINDEX, name);
}

void kiln_lua_open_sandbox(lua_State *lua) {
    kiln_lua_open_weak_table(lua, NAMES);
    open_libraries(lua);
    kiln_lua_wrap(lua, "_G",
                  (luaL_Reg[]){{"print", print}, {"tostring", to_string}, {"setmetatable", set_metatable}, {0}});
    kiln_lua_wrap(lua, "string", (luaL_Reg[]){{"format", format}, {"rep", repeat}, {0}});
    kiln_lua_wrap(
        lua, "table",
        (luaL_Reg[]){{"move", move}, {"insert", insert}, {"remove", remove_item}, {"concat", concatenate}, {0}});
    kiln_lua_wrap(lua, "coroutine", (luaL_Reg[]){{"create", start_coroutine}, {"wrap", start_coroutine}, {0}});
}
