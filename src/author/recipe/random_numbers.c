// math.random and random(seed). The sequence is part of the recipe format: SplitMix64, from Steele, Lea and Flood,
// "Fast splittable pseudorandom number generators".
#include "author/recipe/values.h"
#include "base/hash.h"

static uint64_t advance(uint64_t *state) {
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

// Takes the arguments of math.random.
static int draw(lua_State *lua, uint64_t *state) {
    const int count = lua_gettop(lua);
    uint64_t bits = advance(state);
    if (count == 0) {
        lua_pushnumber(lua, (double)(bits >> 11) * 0x1p-53);
        return 1;
    }
    luaL_argcheck(lua, count <= 2, 3, "wrong number of arguments");
    const lua_Integer low = count == 2 ? luaL_checkinteger(lua, 1) : 1;
    const lua_Integer high = luaL_checkinteger(lua, count);
    luaL_argcheck(lua, low <= high || (count == 1 && high == 0), count, "interval is empty");
    const uint64_t choices = (uint64_t)high - (uint64_t)low + 1; // 0 for every integer
    while (choices && bits < (0 - choices) % choices) {
        bits = advance(state);
    }
    const uint64_t drawn = (uint64_t)low + (choices ? bits % choices : bits);
    lua_pushinteger(lua, (lua_Integer)drawn);
    return 1;
}

static uint64_t state_for_seed(lua_State *lua, const char *owner) {
    const Value seed = {lua, 1, owner, "seed"};
    const uint64_t shared = kiln_runner_of(lua)->options->seed;
    if (lua_type(lua, 1) == LUA_TSTRING) {
        return kiln_hash(lua_tostring(lua, 1), lua_rawlen(lua, 1), shared);
    }
    const lua_Integer number = kiln_lua_whole(seed, LUA_MININTEGER, LUA_MAXINTEGER);
    return kiln_hash(&number, sizeof number, shared);
}

static int draw_shared(lua_State *lua) {
    return draw(lua, &kiln_runner_of(lua)->random);
}

static int draw_own(lua_State *lua) {
    return draw(lua, lua_touserdata(lua, lua_upvalueindex(1)));
}

static int make_generator(lua_State *lua) {
    const uint64_t state = state_for_seed(lua, "random");
    *(uint64_t *)kiln_lua_push_memory(lua, 1, sizeof state) = state;
    lua_pushcclosure(lua, draw_own, 1);
    return 1;
}

void kiln_lua_restart_random(lua_State *lua) {
    Runner *runner = kiln_runner_of(lua);
    uint64_t seed = runner->options->seed;
    runner->random = advance(&seed);
}

static int seed_shared(lua_State *lua) {
    if (lua_isnone(lua, 1)) {
        kiln_lua_restart_random(lua);
    } else {
        kiln_runner_of(lua)->random = state_for_seed(lua, "math.randomseed");
    }
    return 0;
}

void kiln_lua_open_random(lua_State *lua) {
    kiln_lua_restart_random(lua);
    kiln_lua_wrap(lua, "math", (luaL_Reg[]){{"random", draw_shared}, {"randomseed", seed_shared}, {0}});
    lua_register(lua, "random", make_generator);
}
