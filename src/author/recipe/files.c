// The files that a recipe may read: Lua text and images, below its own folder.
#include "author/recipe/values.h"
#include "base/decode_text.h"
#include "base/path.h"

// What each file has given `require`, by its resolved path.
static const char MODULES[] = "kiln.modules";
static const TableShape FILES = {"recipeFiles", false, {"path", "kind"}};

static bool read_listed(lua_State *lua, const char *path, const char *shown, const char *kind, Bytes *bytes,
                        Failure *failure) {
    Runner *runner = kiln_runner_of(lua);
    const FileInfo info = kiln_file_info(path);
    const bool is_new = !kiln_files_include(runner->files, info.id);
    kiln_lua_charge(lua, info.size + strlen(shown) + sizeof(InputFile));
    if (!kiln_file_read(runner->files, path, bytes, failure)) {
        return false;
    }
    if (is_new) {
        kiln_report_add_row(runner->work->report, &FILES, (Cell[]){KILN_TEXT(shown), KILN_TEXT(kind)});
    }
    return true;
}

// Lasts until the next call. A missing file and one outside get the same answer, so that a recipe cannot probe.
static const char *resolve(lua_State *lua, const char *name) {
    Runner *runner = kiln_runner_of(lua);
    kiln_arena_free(&runner->scratch);
    runner->scratch = (Arena){0};
    kiln_lua_expect(lua, (double)strlen(name));
    const char *joined = kiln_path_join(&runner->scratch, runner->folder, name);
    const char *path = joined && *name != '/' ? kiln_path_resolve(&runner->scratch, joined) : NULL;
    if (runner->scratch.failed) {
        kiln_runner_stop(runner);
    }
    if (!path || !kiln_path_is_below(path, runner->folder)) {
        kiln_lua_fail(lua, "there is no file %s below the recipe's folder", name);
    }
    return path;
}

static Bytes read_below(lua_State *lua, const char *path, const char *name, const char *kind) {
    Runner *runner = kiln_runner_of(lua);
    const int folder_length = (int)(kiln_path_name(runner->path) - runner->path);
    const char *shown = kiln_arena_format(&runner->scratch, "%.*s%s", folder_length, runner->path, name);
    Bytes bytes;
    Failure failure = {0};
    if (!shown) {
        kiln_runner_stop(runner);
    }
    if (!read_listed(lua, path, shown, kind, &bytes, &failure)) {
        if (failure.out_of_memory) {
            kiln_runner_stop(runner);
        }
        kiln_lua_fail(lua, "%s cannot be read: %s", name, failure.cause);
    }
    return bytes;
}

kiln_image_file kiln_lua_read_image(lua_State *lua, const char *name) {
    const Bytes bytes = read_below(lua, resolve(lua, name), name, "image");
    return (kiln_image_file){bytes.data, bytes.size};
}

// Lua allows any bytes in comments and strings, and kiln_lua_text checks the strings that reach an asset. So an
// encoding other than UTF-8 is reported only when Lua refuses the file.
static void load_text(lua_State *lua, Bytes bytes, const char *name) {
    Bytes text;
    Failure failure = {0};
    const bool is_utf8 = kiln_text_decode(bytes, &text, &failure);
    const char *start = text.size ? (const char *)text.data : "";
    if (luaL_loadbufferx(lua, start, text.size, lua_pushfstring(lua, "@%s", name), "t") != LUA_OK) {
        if (!is_utf8) {
            lua_pushfstring(lua, "%s; %s", lua_tostring(lua, -1), failure.cause);
        }
        lua_error(lua);
    }
    lua_remove(lua, -2);
}

// The last line that starts with `return`, or failing that the last line.
static int line_of_return(Bytes text) {
    int line = 1;
    int found = 0;
    for (size_t at = 0; at + 1 < text.size; at++) {
        const bool starts_line = at == 0 || text.data[at - 1] == '\n';
        found = starts_line && text.size - at >= 6 && memcmp(text.data + at, "return", 6) == 0 ? line : found;
        line += text.data[at] == '\n';
    }
    return found ? found : line;
}

int kiln_lua_load_recipe(lua_State *lua) {
    Runner *runner = kiln_runner_of(lua);
    Bytes text;
    Failure failure = {0};
    if (!read_listed(lua, runner->path, runner->path, "recipe", &text, &failure)) {
        if (!failure.out_of_memory) {
            kiln_diagnose(runner->work->report, CODE_FILE_UNREADABLE, KILN_WHOLE_FILE, "the file cannot be read: %s",
                          failure.cause);
        }
        kiln_runner_stop(runner);
    }
    const char *folder = kiln_path_folder(&runner->arena, runner->path);
    runner->folder = folder ? kiln_path_resolve(&runner->arena, folder) : NULL;
    if (!runner->folder) {
        kiln_runner_stop(runner);
    }
    load_text(lua, text, kiln_path_name(runner->path));
    return line_of_return(text);
}

static int require(lua_State *lua) {
    const char *name = kiln_lua_text((Value){lua, 1, "require", "name"});
    if (!kiln_text_ends_folded(name, ".lua")) {
        name = lua_pushfstring(lua, "%s.lua", strchr(name, '/') ? name : luaL_gsub(lua, name, ".", "/"));
    }
    const char *path = lua_pushstring(lua, resolve(lua, name));
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, MODULES);
    const int modules = lua_gettop(lua);
    const int type = lua_getfield(lua, modules, path);
    if (type == LUA_TLIGHTUSERDATA) {
        kiln_lua_fail(lua, "%s requires itself, directly or through others, or has failed before", name);
    }
    if (type != LUA_TNIL) {
        return 1;
    }
    load_text(lua, read_below(lua, path, name, "recipe"), name);
    lua_pushlightuserdata(lua, NULL);
    lua_setfield(lua, modules, path);
    lua_call(lua, 0, 1);
    if (lua_isnil(lua, -1)) {
        lua_pushboolean(lua, true);
    }
    lua_pushvalue(lua, -1);
    lua_setfield(lua, modules, path);
    return 1;
}

void kiln_lua_open_files(lua_State *lua) {
    lua_register(lua, "require", require);
}
