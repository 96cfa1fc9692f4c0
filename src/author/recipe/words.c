// Lists of known names, and what to suggest for an unknown one.
#include "author/recipe/values.h"
#include "base/spelling.h"

static size_t word_length(const char *word) {
    return strcspn(word, " ");
}

static const char *next_word(const char *word) {
    word += word_length(word);
    return word + (*word == ' ');
}

int kiln_find_word(const char *words, const char *text, size_t length) {
    int place = 0;
    for (const char *word = words; *word; word = next_word(word), place++) {
        if (word_length(word) == length && memcmp(word, text, length) == 0) {
            return place;
        }
    }
    return -1;
}

const char *kiln_lua_push_suggestion(lua_State *lua, const char *given, const char *words) {
    Suggestion suggestion = {.given = given};
    for (const char *word = words; *word; word = next_word(word)) {
        kiln_suggest(&suggestion, word, word_length(word));
    }
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    return *suggestion.question || !*words
               ? lua_pushstring(lua, suggestion.question)
               : lua_pushfstring(lua, "; the choices are %s", luaL_gsub(lua, words, " ", ", "));
}

static int refuse_function(lua_State *lua) {
    const char *name = kiln_lua_push_text(lua, 2, NULL);
    kiln_lua_fail(lua, "%s has no `%s`%s", lua_tostring(lua, lua_upvalueindex(1)), name,
                  kiln_lua_push_suggestion(lua, name, lua_tostring(lua, lua_upvalueindex(2))));
}

void kiln_lua_push_functions(lua_State *lua, const char *owner, const luaL_Reg *functions) {
    lua_newtable(lua);
    luaL_setfuncs(lua, functions, 0);
    lua_newtable(lua);
    lua_pushstring(lua, owner);
    lua_pushstring(lua, functions->name);
    for (const luaL_Reg *function = functions + 1; function->name; function++) {
        lua_pushfstring(lua, " %s", function->name);
        lua_concat(lua, 2);
    }
    lua_pushcclosure(lua, refuse_function, 2);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
}

void kiln_lua_push_type(lua_State *lua, const char *type, const luaL_Reg *methods) {
    luaL_newmetatable(lua, type);
    lua_pushstring(lua, type);
    lua_setfield(lua, -2, "__metatable");
    kiln_lua_push_functions(lua, lua_pushfstring(lua, "the %s", type), methods);
    lua_setfield(lua, -3, "__index");
    lua_pop(lua, 1);
}
