// pairs, next and table.sort. Lua's own depend on addresses and on the clock.
#include "author/recipe/values.h"

#include <stdlib.h>

// For each table that `next` is going through, its keys.
static const char WALKS[] = "kiln.walks";

typedef enum KeyRank {
    RANK_NUMBER,
    RANK_STRING,
    RANK_BOOLEAN,
    RANK_OBJECT,
} KeyRank;

// Compared member by member.
typedef struct Key {
    KeyRank rank;
    double number;
    const char *text;
    lua_Integer whole; // an integer's value, a string's length, or an object's serial
    lua_Integer place;
} Key;

static Key key_at(lua_State *lua, int index) {
    size_t length;
    kiln_lua_step(lua);
    switch (lua_type(lua, index)) {
    case LUA_TNUMBER:
        return (Key){RANK_NUMBER, lua_tonumber(lua, index),
                     .whole = lua_isinteger(lua, index) ? lua_tointeger(lua, index) : 0};
    case LUA_TBOOLEAN: return (Key){RANK_BOOLEAN, .whole = lua_toboolean(lua, index)};
    case LUA_TSTRING: {
        const char *text = lua_tolstring(lua, index, &length);
        return (Key){RANK_STRING, .text = text, .whole = (lua_Integer)length};
    }
    default: break;
    }
    const uint64_t serial = kiln_lua_serial(lua, index);
    if (!serial) {
        kiln_lua_fail(lua, "a table whose keys are coroutines or built-in functions has no order to go through");
    }
    return (Key){RANK_OBJECT, .whole = (lua_Integer)serial};
}

static int compare_keys(const void *first, const void *second) {
    const Key *a = first;
    const Key *b = second;
    if (a->rank != b->rank || a->number != b->number) {
        return (a->rank != b->rank ? a->rank < b->rank : a->number < b->number) ? -1 : 1;
    }
    const int by_text = a->text ? memcmp(a->text, b->text, (size_t)KILN_MIN(a->whole, b->whole)) : 0;
    return by_text ? by_text : (a->whole > b->whole) - (a->whole < b->whole);
}

lua_Integer kiln_lua_push_keys(lua_State *lua, int table) {
    luaL_checkstack(lua, 8, NULL);
    lua_newtable(lua);
    const int found = lua_gettop(lua);
    lua_Integer count = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_rawseti(lua, found, ++count)) {
        lua_copy(lua, -2, -1);
    }
    Key *keys = kiln_lua_push_memory(lua, (size_t)count, sizeof *keys);
    for (lua_Integer i = 0; i < count; i++) {
        lua_rawgeti(lua, found, i + 1);
        keys[i] = key_at(lua, -1);
        keys[i].place = i + 1;
        lua_pop(lua, 1);
    }
    qsort(keys, (size_t)count, sizeof *keys, compare_keys);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer i = 0; i < count; i++) {
        lua_rawgeti(lua, found, keys[i].place);
        lua_rawseti(lua, -2, i + 1);
    }
    lua_replace(lua, found);
    lua_settop(lua, found);
    return count;
}

// Pushes the first key after `passed` others that still has a value, and that value. Returns its place, or 0.
static lua_Integer push_entry(lua_State *lua, int table, int keys, lua_Integer passed) {
    for (; lua_rawgeti(lua, keys, ++passed) != LUA_TNIL; lua_pop(lua, 2)) {
        kiln_lua_step(lua);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, table) != LUA_TNIL) {
            return passed;
        }
    }
    return 0;
}

static int continue_pairs(lua_State *lua) {
    const lua_Integer place =
        push_entry(lua, lua_upvalueindex(1), lua_upvalueindex(2), lua_tointeger(lua, lua_upvalueindex(3)));
    if (place) {
        lua_pushinteger(lua, place);
        lua_replace(lua, lua_upvalueindex(3));
    }
    return place ? 2 : 1;
}

static int pairs(lua_State *lua) {
    if (!lua_isnone(lua, 1) && luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        return kiln_lua_call_original(lua);
    }
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_pushvalue(lua, 1);
    kiln_lua_push_keys(lua, 1);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, continue_pairs, 3);
    lua_pushvalue(lua, 1);
    lua_pushnil(lua);
    return 3;
}

static lua_Integer count_keys_up_to(lua_State *lua, int keys, Key last) {
    lua_Integer low = 0;
    for (lua_Integer high = (lua_Integer)lua_rawlen(lua, keys); low < high; lua_pop(lua, 1)) {
        const lua_Integer middle = low + (high - low) / 2;
        lua_rawgeti(lua, keys, middle + 1);
        const Key key = key_at(lua, -1);
        if (compare_keys(&key, &last) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static int next(lua_State *lua) {
    enum {
        TABLE = 1,
        KEY,
        ALL_WALKS,
        KEYS
    };
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, KEY);
    lua_getfield(lua, LUA_REGISTRYINDEX, WALKS);
    lua_pushvalue(lua, TABLE);
    if (lua_rawget(lua, ALL_WALKS) == LUA_TNIL || lua_isnil(lua, KEY)) {
        lua_pop(lua, 1);
        kiln_lua_push_keys(lua, TABLE);
    }
    const lua_Integer passed = lua_isnil(lua, KEY) ? 0 : count_keys_up_to(lua, KEYS, key_at(lua, KEY));
    const bool has_more = push_entry(lua, TABLE, KEYS, passed);
    lua_pushvalue(lua, TABLE);
    lua_pushvalue(lua, has_more ? KEYS : -2);
    lua_rawset(lua, ALL_WALKS);
    return has_more ? 2 : 1;
}

enum {
    SORT_LIST = 1,
    SORT_ORDER,
    SORT_FROM,
    SORT_TO
};

static bool is_before(lua_State *lua, lua_Integer a, lua_Integer b) {
    kiln_lua_step(lua);
    lua_pushvalue(lua, SORT_ORDER);
    lua_rawgeti(lua, SORT_FROM, a);
    lua_rawgeti(lua, SORT_FROM, b);
    if (!lua_isnil(lua, SORT_ORDER)) {
        lua_call(lua, 2, 1);
    }
    const bool result = lua_isnil(lua, SORT_ORDER) ? lua_compare(lua, -2, -1, LUA_OPLT) : lua_toboolean(lua, -1);
    lua_settop(lua, SORT_TO);
    return result;
}

static void merge_runs(lua_State *lua, lua_Integer start, lua_Integer middle, lua_Integer end) {
    for (lua_Integer to = start, left = start, right = middle; to < end; to++) {
        const bool takes_right = left == middle || (right < end && is_before(lua, right, left));
        lua_rawgeti(lua, SORT_FROM, takes_right ? right++ : left++);
        lua_rawseti(lua, SORT_TO, to);
    }
}

// A bottom-up merge sort, which is stable.
static int sort(lua_State *lua) {
    luaL_checktype(lua, SORT_LIST, LUA_TTABLE);
    if (!lua_isnoneornil(lua, SORT_ORDER)) {
        luaL_checktype(lua, SORT_ORDER, LUA_TFUNCTION);
    }
    const lua_Integer count = luaL_len(lua, SORT_LIST);
    luaL_argcheck(lua, count >= 0 && count < INT32_MAX, SORT_LIST, "its length is out of range");
    lua_settop(lua, SORT_ORDER);
    lua_createtable(lua, (int)count, 0);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        kiln_lua_step(lua);
        lua_geti(lua, SORT_LIST, i);
        lua_rawseti(lua, SORT_FROM, i);
    }
    for (lua_Integer width = 1; width < count; width *= 2) {
        for (lua_Integer start = 1; start <= count; start += 2 * width) {
            merge_runs(lua, start, KILN_MIN(start + width, count + 1), KILN_MIN(start + 2 * width, count + 1));
        }
        lua_insert(lua, SORT_FROM);
    }
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, SORT_FROM, i);
        lua_seti(lua, SORT_LIST, i);
    }
    return 0;
}

void kiln_lua_open_order(lua_State *lua) {
    kiln_lua_open_weak_table(lua, WALKS);
    kiln_lua_wrap(lua, "_G", (luaL_Reg[]){{"pairs", pairs}, {"next", next}, {0}});
    kiln_lua_wrap(lua, "table", (luaL_Reg[]){{"sort", sort}, {0}});
}
