// param(name, default), and the values that --set gives.
#include "author/recipe/values.h"
#include "options/settings.h"

#include <math.h>

// The names that the recipe has asked for.
static const char ASKED[] = "kiln.parameters";
static const TableShape PARAMETERS = {"parameters", false, {"name", "type", "value", "default"}};

enum {
    NAME = 1,
    DEFAULT,
    RESULT
};

// If --set names a parameter several times, the last value wins.
static const char *text_for(const Runner *runner, const char *name) {
    const kiln_strings given = runner->options->parameters;
    for (size_t i = given.count; i-- > 0;) {
        if (kiln_text_starts(given.items[i], name) && given.items[i][strlen(name)] == '=') {
            return given.items[i] + strlen(name) + 1;
        }
    }
    return NULL;
}

static bool push_parsed(lua_State *lua, const char *text) {
    if (lua_type(lua, DEFAULT) == LUA_TSTRING) {
        lua_pushstring(lua, text);
        return true;
    }
    if (lua_isboolean(lua, DEFAULT)) {
        lua_pushboolean(lua, strcmp(text, "true") == 0);
        return strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
    }
    if (!lua_stringtonumber(lua, text) || !isfinite(lua_tonumber(lua, RESULT))) {
        return false;
    }
    if (!lua_isinteger(lua, DEFAULT)) {
        lua_pushnumber(lua, lua_tonumber(lua, RESULT));
        lua_replace(lua, RESULT);
    }
    return true;
}

static void remember(lua_State *lua, const char *name) {
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, ASKED);
    if (lua_getfield(lua, -1, name) == LUA_TNIL) {
        lua_pushboolean(lua, true);
        lua_setfield(lua, -3, name);
        const char *value = kiln_lua_push_text(lua, RESULT, NULL);
        const char *otherwise = kiln_lua_push_text(lua, DEFAULT, NULL);
        const Cell cells[] = {KILN_TEXT(name), KILN_TEXT(luaL_typename(lua, DEFAULT)), KILN_TEXT(value),
                              KILN_TEXT(otherwise)};
        kiln_lua_charge(lua, 2 * sizeof cells + strlen(name) + strlen(value) + strlen(otherwise));
        kiln_report_add_row(kiln_runner_of(lua)->work->report, &PARAMETERS, cells);
    }
    lua_settop(lua, RESULT);
}

static int param(lua_State *lua) {
    Runner *runner = kiln_runner_of(lua);
    lua_settop(lua, DEFAULT);
    const Value name_value = {lua, NAME, "param", "name"};
    const char *name = kiln_lua_text(name_value);
    if (!*name || strpbrk(name, "= ")) {
        kiln_lua_refuse(name_value, "takes a word without = or spaces");
    }
    if (!lua_isstring(lua, DEFAULT) && !lua_isboolean(lua, DEFAULT)) {
        kiln_lua_refuse((Value){lua, DEFAULT, "param", "default"}, "takes a number, a string or a boolean");
    }
    const char *text = text_for(runner, name);
    if (!text) {
        lua_pushvalue(lua, DEFAULT);
    } else if (!push_parsed(lua, text)) {
        REFUSE(runner->work->report, "%s: --set %s takes %s, not %s", kiln_lua_where(lua).text, name,
               lua_isboolean(lua, DEFAULT) ? "true or false" : "a number", text);
        kiln_runner_stop(runner);
    }
    remember(lua, name);
    return 1;
}

static const char *push_names(lua_State *lua, int asked) {
    const lua_Integer count = kiln_lua_push_keys(lua, asked);
    const int keys = lua_gettop(lua);
    luaL_Buffer names;
    luaL_buffinit(lua, &names);
    for (lua_Integer i = 1; i <= count; i++) {
        luaL_addstring(&names, i > 1 ? " " : "");
        lua_rawgeti(lua, keys, i);
        luaL_addvalue(&names);
    }
    luaL_pushresult(&names);
    return lua_tostring(lua, -1);
}

void kiln_lua_check_parameters(lua_State *lua) {
    Runner *runner = kiln_runner_of(lua);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, ASKED);
    const int asked = lua_gettop(lua);
    for (size_t i = 0; i < runner->options->parameters.count; i++, lua_settop(lua, asked)) {
        const char *given = runner->options->parameters.items[i];
        const char *name = lua_pushlstring(lua, given, strcspn(given, "="));
        if (lua_getfield(lua, asked, name) == LUA_TNIL) {
            REFUSE(runner->work->report, "--set: the recipe has no parameter `%s`%.500s", name,
                   kiln_lua_push_suggestion(lua, name, push_names(lua, asked)));
            kiln_runner_stop(runner);
        }
    }
}

void kiln_lua_open_parameters(lua_State *lua) {
    lua_register(lua, "param", param);
}
