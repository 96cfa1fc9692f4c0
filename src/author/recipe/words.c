// Lists of known names, and what to suggest for an unknown one.
#include "author/recipe/values.h"

enum {
    LONGEST_WORD = 40
};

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

// Levenshtein's, ignoring letter case.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t row[LONGEST_WORD + 1];
    for (size_t j = 0; j <= b_length; j++) {
        row[j] = j;
    }
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            const size_t replaced = diagonal + (kiln_lower(a[i - 1]) != kiln_lower(b[j - 1]));
            diagonal = row[j];
            row[j] = KILN_MIN(replaced, KILN_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

const char *kiln_lua_push_suggestion(lua_State *lua, const char *given, const char *words) {
    const size_t length = strnlen(given, LONGEST_WORD);
    const char *best = NULL;
    size_t best_distance = length < 4 ? 2 : 3 + length / 8;
    for (const char *word = words; *word; word = next_word(word)) {
        const size_t distance = edit_distance(given, length, word, KILN_MIN(word_length(word), LONGEST_WORD));
        best = distance < best_distance ? word : best;
        best_distance = KILN_MIN(distance, best_distance);
    }
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    if (best) {
        return lua_pushfstring(lua, "; did you mean `%s`?", lua_pushlstring(lua, best, word_length(best)));
    }
    return *words ? lua_pushfstring(lua, "; the choices are %s", luaL_gsub(lua, words, " ", ", ")) : "";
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
