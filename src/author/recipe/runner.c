// The Lua state, and its limits of time and memory.
#include "author/recipe/runner.h"

#include "author/recipe/shape_values.h"
#include "base/path.h"
#include "os/plain_locale.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    INSTRUCTIONS_PER_CHECK = 200,
    LONG_STRING = 1 << 20, // one instruction on such a string can take long, so from then on each is checked
};

// Precedes each of Lua's allocations.
typedef struct Block {
    _Alignas(max_align_t) Link link;
    uint64_t serial;
} Block;

void kiln_runner_stop(Runner *runner) {
    longjmp(runner->escape, 1);
}

static void note_line(Runner *runner, lua_State *lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++) {
        if (lua_getinfo(lua, "Sl", &frame) && frame.currentline > 0) {
            memcpy(runner->file, frame.short_src, sizeof runner->file);
            runner->line = frame.currentline;
            return;
        }
    }
}

static Where last_seen(const Runner *runner) {
    Where where;
    snprintf(where.text, sizeof where.text, "%s:%d", runner->file, runner->line);
    return where;
}

Where kiln_lua_where(lua_State *lua) {
    note_line(kiln_runner_of(lua), lua);
    return last_seen(kiln_runner_of(lua));
}

static _Noreturn void stop_for_memory(Runner *runner) {
    kiln_diagnose(runner->work->report, CODE_RECIPE_MEMORY_LIMIT, KILN_WHOLE_FILE,
                  "%s: the recipe needs more than its %llu bytes of memory", last_seen(runner).text,
                  (unsigned long long)runner->options->memory_limit);
    kiln_runner_stop(runner);
}

void kiln_lua_check_time(lua_State *lua) {
    Runner *runner = kiln_runner_of(lua);
    const double now = kiln_machine_seconds();
    if (runner->refused) {
        stop_for_memory(runner);
    }
    if (now > runner->deadline) {
        kiln_diagnose(runner->work->report, CODE_RECIPE_TIME_LIMIT, KILN_WHOLE_FILE,
                      "%s: the recipe was still running after its %g s", kiln_lua_where(lua).text,
                      runner->options->time_limit);
        kiln_runner_stop(runner);
    }
    if (now > runner->next_progress) {
        runner->next_progress = now + 0.05;
        if (!kiln_work_progress(runner->work, "recipe", runner->level, KILN_MAX(runner->level_count, 1))) {
            kiln_runner_stop(runner);
        }
    }
}

// Coroutines inherit it.
static void watch(lua_State *lua, lua_Debug *frame) {
    (void)frame;
    Runner *runner = kiln_runner_of(lua);
    if (runner->has_long_strings && lua_gethookcount(lua) != 1) {
        lua_sethook(lua, watch, LUA_MASKCOUNT, 1);
    }
    if (!runner->refused) {
        note_line(runner, lua);
    }
    kiln_lua_check_time(lua);
}

static bool has_room(const Runner *runner, double bytes) {
    return (double)runner->used + bytes <= (double)runner->options->memory_limit;
}

void kiln_lua_expect(lua_State *lua, double bytes) {
    Runner *runner = kiln_runner_of(lua);
    if (!has_room(runner, bytes)) {
        lua_gc(lua, LUA_GCCOLLECT);
    }
    if (!has_room(runner, bytes)) {
        note_line(runner, lua);
        stop_for_memory(runner);
    }
    kiln_lua_check_time(lua);
}

void kiln_lua_charge(lua_State *lua, size_t bytes) {
    kiln_lua_expect(lua, (double)bytes);
    kiln_runner_of(lua)->used += bytes;
}

// After a refusal Lua collects garbage and asks again. Anything else means that it has raised an error instead, which
// the recipe is not to survive.
static bool admit(Runner *runner, size_t growth, size_t size, bool is_new) {
    const bool fits = has_room(runner, (double)growth + (double)(is_new ? sizeof(Block) : 0));
    if (runner->refused && (!fits || size != runner->refused)) {
        stop_for_memory(runner);
    }
    // A block that grows may be the stack, which cannot be read meanwhile.
    if (!fits && is_new && runner->lua) {
        note_line(runner, runner->lua);
    }
    runner->refused = fits ? 0 : size;
    return fits;
}

// For a new block, `old_size` is the type of value.
static void *allocate(void *user, void *memory, size_t old_size, size_t size) {
    Runner *runner = user;
    Block *old = memory ? (Block *)memory - 1 : NULL;
    const size_t held = old ? old_size : 0;
    if (size > held && !admit(runner, size - held, size, !old)) {
        return NULL;
    }
    if (!old && old_size == LUA_TSTRING && size > LONG_STRING && runner->lua) {
        runner->has_long_strings = true;
        lua_sethook(runner->lua, watch, LUA_MASKCOUNT, 1);
    }
    if (old) {
        kiln_unlink(&old->link);
        runner->used -= sizeof(Block) + held;
    }
    Block *block = size ? kiln_heap_realloc(old, sizeof(Block) + size) : NULL;
    if (!block) {
        kiln_heap_free(old);
        if (size) {
            kiln_runner_stop(runner);
        }
        return NULL;
    }
    block->serial = ++runner->serial;
    kiln_link_after(&runner->blocks, &block->link);
    runner->used += sizeof(Block) + size;
    return block + 1;
}

uint64_t kiln_lua_serial(lua_State *lua, int index) {
    if (lua_type(lua, index) == LUA_TUSERDATA) {
        lua_getiuservalue(lua, index, 1);
        const lua_Integer serial = lua_tointeger(lua, -1);
        lua_pop(lua, 1);
        return (uint64_t)serial;
    }
    const bool is_block = lua_istable(lua, index) || (lua_isfunction(lua, index) && !lua_iscfunction(lua, index));
    return is_block ? ((const Block *)lua_topointer(lua, index) - 1)->serial : 0;
}

void *kiln_lua_new_object(lua_State *lua, size_t size, const char *type) {
    luaL_checkstack(lua, 4, NULL);
    void *object = memset(lua_newuserdatauv(lua, size, 1), 0, size);
    lua_pushinteger(lua, (lua_Integer)++kiln_runner_of(lua)->serial);
    lua_setiuservalue(lua, -2, 1);
    luaL_setmetatable(lua, type);
    return object;
}

static bool starts_with_a_line(const char *message) {
    const char *colon = strchr(message, ':');
    const size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    return digits && colon[1 + digits] == ':';
}

static int place_error(lua_State *lua) {
    const Where where = kiln_lua_where(lua);
    const char *message = kiln_lua_push_text(lua, 1, NULL);
    if (!starts_with_a_line(message)) {
        lua_pushfstring(lua, "%s: %s", where.text, message);
    }
    return 1;
}

static bool call_protected(Runner *runner, lua_CFunction body) {
    lua_State *lua = runner->lua = lua_newstate(allocate, runner);
    if (!lua) {
        stop_for_memory(runner);
    }
    lua_sethook(lua, watch, LUA_MASKCOUNT, INSTRUCTIONS_PER_CHECK);
    lua_pushcfunction(lua, place_error);
    lua_pushcfunction(lua, body);
    const int status = lua_pcall(lua, 0, 0, 1);
    if (runner->refused) {
        stop_for_memory(runner);
    }
    return status == LUA_OK ||
           kiln_diagnose(runner->work->report, CODE_RECIPE_ERROR, KILN_WHOLE_FILE, "%.2000s",
                         lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "the recipe failed");
}

static bool call_until_stopped(Runner *runner, lua_CFunction body) {
    if (setjmp(runner->escape)) {
        return false;
    }
    return call_protected(runner, body);
}

static void free_lua(Runner *runner) {
    kiln_lua_free_shapes(runner);
    for (Link *link = runner->blocks.next, *next; link != &runner->blocks; link = next) {
        next = link->next;
        kiln_heap_free(link);
    }
    runner->lua = NULL;
}

bool kiln_runner_run(Runner *runner, lua_CFunction body) {
    runner->blocks = (Link){&runner->blocks, &runner->blocks};
    runner->shapes = (Link){&runner->shapes, &runner->shapes};
    runner->deadline = kiln_machine_seconds() + runner->options->time_limit;
    snprintf(runner->file, sizeof runner->file, "%s", kiln_path_name(runner->path));
    runner->line = 1;
    PlainLocale locale;
    if (!kiln_plain_locale_enter(&locale)) {
        return false;
    }
    const bool ok = call_until_stopped(runner, body);
    kiln_plain_locale_leave(&locale);
    free_lua(runner);
    return ok;
}

void kiln_runner_free(Runner *runner) {
    for (uint32_t i = 0; i < KILN_MAX_RECIPE_LEVELS; i++) {
        kiln_asset_destroy(runner->levels[i]);
    }
    kiln_sheet_destroy(runner->sheet);
    kiln_buffer_free(&runner->json.out);
    kiln_arena_free(&runner->scratch);
    kiln_arena_free(&runner->arena);
}
