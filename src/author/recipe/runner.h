// One run of a recipe.
//
// A limit ends the run by jumping straight out of Lua, so that nothing in the recipe can catch it. The state is
// therefore never closed: the runner keeps lists of all that it holds, and frees that itself. A function that Lua calls
// must keep its memory in Lua or in the runner.
#pragma once

#include "api/call.h"
#include "base/file.h"
#include "base/json_writer.h"
#include "options/settings.h"

#include <kiln/recipe.h>
#include <lauxlib.h>
#include <lua.h>
#include <setjmp.h>

enum {
    KILN_MAX_RECIPE_LEVELS = KILN_MAX_LEVELS + 1
};

// In a circular list.
typedef struct Link {
    struct Link *previous;
    struct Link *next;
} Link;

static inline void kiln_link_after(Link *head, Link *link) {
    *link = (Link){head, head->next};
    head->next->previous = link;
    head->next = link;
}

static inline void kiln_unlink(const Link *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
}

// Such as "lamp.lua:12".
typedef struct Where {
    char text[LUA_IDSIZE + 16];
} Where;

// Must stay where it is from kiln_runner_run to kiln_runner_free.
typedef struct Runner {
    const Work *work;
    const kiln_recipe_options *options;
    const char *path;
    InputFiles *files;

    lua_State *lua;
    jmp_buf escape;
    Link blocks;
    Link shapes;
    uint64_t used;
    uint64_t serial;
    size_t refused; // the size of a request that Lua may repeat after it has collected garbage
    bool has_long_strings;
    double deadline;
    double next_progress;
    uint32_t steps;
    char file[LUA_IDSIZE]; // with `line`, where the recipe was last seen
    int line;

    Arena arena;
    Arena scratch;
    JsonWriter json;
    const char *folder; // resolved
    uint64_t random;
    lua_Integer names_given;

    kiln_sheet *sheet;
    kiln_report sheet_report;
    kiln_asset *levels[KILN_MAX_RECIPE_LEVELS];
    uint32_t level_count;
    uint32_t level;
    double coverage[KILN_MAX_RECIPE_LEVELS];
    uint32_t coverage_count;
} Runner;

static inline Runner *kiln_runner_of(lua_State *lua) {
    void *runner;
    lua_getallocf(lua, &runner);
    return runner;
}

// ---- runner.c ----

// Calls `body` in a new Lua state, under the limits. The first four members are set, and the others zero.
bool kiln_runner_run(Runner *runner, lua_CFunction body);
void kiln_runner_free(Runner *runner);
// Ends the run. The caller has added an error, unless memory ran out or the work was cancelled.
_Noreturn void kiln_runner_stop(Runner *runner);

// The innermost line of the recipe that is running.
Where kiln_lua_where(lua_State *lua);
void kiln_lua_check_time(lua_State *lua);
// For each turn of a loop that Lua's hook does not see.
static inline void kiln_lua_step(lua_State *lua) {
    if (++kiln_runner_of(lua)->steps % 1024 == 0) {
        kiln_lua_check_time(lua);
    }
}
// Both end the run unless there is room for memory that Lua does not see. The second counts it as taken.
void kiln_lua_expect(lua_State *lua, double bytes);
void kiln_lua_charge(lua_State *lua, size_t bytes);
// Rises in the order in which tables, Lua functions and userdata were made. 0 for any other value.
uint64_t kiln_lua_serial(lua_State *lua, int index);
// Zeroed, with the named metatable.
void *kiln_lua_new_object(lua_State *lua, size_t size, const char *type);

// ---- What recipes can call ----

void kiln_lua_open_sandbox(lua_State *lua);
void kiln_lua_open_order(lua_State *lua);
void kiln_lua_open_patterns(lua_State *lua);
void kiln_lua_open_random(lua_State *lua);
void kiln_lua_open_files(lua_State *lua);
void kiln_lua_open_parameters(lua_State *lua);
void kiln_lua_open_assets(lua_State *lua);

// Puts each function in the place of the library's own, which it can then call with kiln_lua_call_original.
void kiln_lua_wrap(lua_State *lua, const char *library, const luaL_Reg *functions);
int kiln_lua_call_original(lua_State *lua);
// In the registry, with weak keys.
void kiln_lua_open_weak_table(lua_State *lua, const char *name);
// As luaL_tolstring, without addresses.
const char *kiln_lua_push_text(lua_State *lua, int index, size_t *length);
// Pushes a list of the table's keys, in the order of `pairs`, and returns its length.
lua_Integer kiln_lua_push_keys(lua_State *lua, int table);
void kiln_lua_restart_random(lua_State *lua);
// Pushes the main recipe as a function, and returns the line of its `return`.
int kiln_lua_load_recipe(lua_State *lua);
kiln_image_file kiln_lua_read_image(lua_State *lua, const char *name);
// Ends the run if a parameter was set that the recipe has not asked for.
void kiln_lua_check_parameters(lua_State *lua);
void kiln_lua_push_asset(lua_State *lua, kiln_asset *asset);

// Runs the recipe, and fills the runner's levels, sheet and coverage.
int kiln_lua_run_recipe(lua_State *lua);
