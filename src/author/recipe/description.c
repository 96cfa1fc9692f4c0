// The table that a recipe returns.
#include "author/recipe/shape_values.h"
#include "base/path.h"

#include <stdio.h>

enum {
    FORMAT_VERSION = 1
};

static kiln_image_file image_at(Value path) {
    return kiln_lua_is_given(path) ? kiln_lua_read_image(path.lua, kiln_lua_text(path)) : (kiln_image_file){0};
}

// Reports the sheet's diagnostics, with the recipe's line. A wrong value is the recipe's fault, not the caller's.
static void check_sheet(Runner *runner, kiln_status status) {
    const Report *report = &runner->sheet_report.own;
    for (uint32_t i = 0; i < report->diagnostics.count; i++) {
        const Diagnostic *diagnostic = &report->diagnostics.items[i];
        kiln_diagnose(runner->work->report, diagnostic->code == CODE_BAD_OPTION ? CODE_RECIPE_ERROR : diagnostic->code,
                      KILN_WHOLE_FILE, "%s: %s", kiln_lua_where(runner->lua).text, diagnostic->message);
    }
    kiln_report_release(&runner->sheet_report);
    runner->sheet_report = (kiln_report){0};
    if (status != KILN_OK) {
        kiln_runner_stop(runner);
    }
}

static void add_strip(Runner *runner, Value given) {
    given.key = NULL;
    given.owner = "a strip";
    given = kiln_lua_record(given, "name color normal orm roughness metalness width card credit");
    kiln_strip strip;
    kiln_strip_init(&strip);
    strip.name = kiln_lua_text(kiln_lua_field(given, "name"));
    strip.credit = kiln_lua_text_or(kiln_lua_field(given, "credit"), NULL);
    strip.roughness = kiln_lua_number_or(kiln_lua_field(given, "roughness"), strip.roughness);
    strip.metalness = kiln_lua_number_or(kiln_lua_field(given, "metalness"), strip.metalness);
    strip.width = kiln_lua_number_or(kiln_lua_field(given, "width"), strip.width);
    strip.is_card = kiln_lua_flag_or(kiln_lua_field(given, "card"), false);
    strip.color = kiln_lua_read_image(given.lua, kiln_lua_text(kiln_lua_field(given, "color")));
    strip.normal = image_at(kiln_lua_field(given, "normal"));
    strip.orm = image_at(kiln_lua_field(given, "orm"));
    check_sheet(runner, kiln_sheet_add_strip(runner->sheet, &strip, &runner->sheet_report));
}

static void read_sheet(Runner *runner, Value given) {
    given = kiln_lua_record(given, "seed width strips");
    kiln_sheet_options options;
    kiln_sheet_options_init(&options);
    const Value seed = kiln_lua_field(given, "seed");
    options.seed = kiln_lua_is_given(seed) ? (uint64_t)kiln_lua_whole(seed, 0, LUA_MAXINTEGER) : options.seed;
    options.width = kiln_lua_count_or(kiln_lua_field(given, "width"), options.width);
    check_sheet(runner, kiln_sheet_create(&options, &runner->sheet, &runner->sheet_report));
    const Value strips = kiln_lua_field(given, "strips");
    const size_t count = kiln_lua_is_given(strips) ? kiln_lua_length(strips) : 0;
    for (size_t i = 0; i < count; i++, lua_settop(given.lua, strips.index)) {
        add_strip(runner, kiln_lua_item(strips, i));
    }
}

static void add_metadatum(kiln_asset *asset, kiln_metadata key, Value text) {
    kiln_lua_charge(text.lua, strlen(kiln_lua_text(text)));
    kiln_asset_add_metadata(asset, key, kiln_lua_text(text));
}

static void read_metadata(kiln_asset *asset, Value recipe) {
    static const char *const KEYS[] = {[KILN_METADATA_TITLE] = "title",
                                       [KILN_METADATA_CREATOR] = "creators",
                                       [KILN_METADATA_COPYRIGHT] = "copyright",
                                       [KILN_METADATA_LICENSE] = "license",
                                       [KILN_METADATA_SOURCE] = "sources"};
    for (kiln_metadata key = 0; key <= KILN_METADATA_SOURCE; key++) {
        const Value value = kiln_lua_field(recipe, KEYS[key]);
        if ((key == KILN_METADATA_CREATOR || key == KILN_METADATA_SOURCE) && lua_istable(value.lua, value.index)) {
            for (size_t i = 0, count = kiln_lua_length(value); i < count; i++) {
                add_metadatum(asset, key, kiln_lua_item(value, i));
                lua_pop(value.lua, 1);
            }
        } else if (kiln_lua_is_given(value)) {
            add_metadatum(asset, key, value);
        }
    }
}

static void check_one_for_each_level(const Runner *runner, Value list) {
    if (kiln_lua_length(list) != runner->level_count) {
        kiln_lua_refuse(list, "takes a number for each level: %d, not %d", (int)runner->level_count,
                        (int)kiln_lua_length(list));
    }
}

static void read_budgets(Runner *runner, Value budget) {
    const bool is_list = lua_istable(budget.lua, budget.index);
    if (is_list) {
        check_one_for_each_level(runner, budget);
    }
    for (uint32_t i = 0; i < runner->level_count; i++) {
        kiln_asset_set_budget(runner->levels[i], kiln_lua_count_or(is_list ? kiln_lua_item(budget, i) : budget, 0));
    }
}

static void read_coverage(Runner *runner, Value coverage) {
    check_one_for_each_level(runner, coverage);
    kiln_lua_numbers(coverage, runner->coverage, runner->level_count);
    runner->coverage_count = runner->level_count;
    for (uint32_t i = 0; i < runner->level_count; i++) {
        const double fraction = runner->coverage[i];
        if (fraction < 0 || (i ? fraction >= runner->coverage[i - 1] : fraction > 1)) {
            kiln_lua_refuse(coverage, "takes descending fractions of the screen's height, from 1 to 0");
        }
    }
}

// Before the keys are checked, as another version may have others.
static void check_version(Value recipe) {
    if (!lua_istable(recipe.lua, recipe.index)) {
        kiln_lua_refuse(recipe, "must return a table, such as {version = 1, build = function(asset, level) ... end}");
    }
    const Value version = kiln_lua_field(recipe, "version");
    if (!kiln_lua_is_given(version)) {
        kiln_lua_refuse(recipe, "must say `version = %d`", FORMAT_VERSION);
    }
    if (kiln_lua_number(version) != FORMAT_VERSION) {
        kiln_lua_refuse(recipe, "is of version %s, and this kiln reads version %d",
                        kiln_lua_push_text(recipe.lua, version.index, NULL), FORMAT_VERSION);
    }
}

static void create_levels(Runner *runner, Value recipe) {
    const Value levels = kiln_lua_field(recipe, "levels");
    runner->level_count = kiln_lua_is_given(levels) ? (uint32_t)kiln_lua_whole(levels, 1, KILN_MAX_RECIPE_LEVELS) : 1;
    const char *file = kiln_path_without_suffix(&runner->arena, kiln_path_name(runner->path));
    const char *name = kiln_lua_text_or(kiln_lua_field(recipe, "name"), file);
    for (uint32_t i = 0; i < runner->level_count; i++) {
        runner->levels[i] = name ? kiln_asset_create(name) : NULL;
        if (!runner->levels[i]) {
            kiln_runner_stop(runner);
        }
    }
}

// Returns `build`.
static Value read_description(Runner *runner, Value recipe) {
    check_version(recipe);
    kiln_lua_record(recipe, "version name levels budget coverage title creators copyright license sources sheet build");
    const Value build = kiln_lua_field(recipe, "build");
    if (!lua_isfunction(build.lua, build.index)) {
        kiln_lua_refuse(build, "takes a function(asset, level)");
    }
    create_levels(runner, recipe);
    read_budgets(runner, kiln_lua_field(recipe, "budget"));
    read_metadata(runner->levels[0], recipe);
    const Value coverage = kiln_lua_field(recipe, "coverage");
    if (kiln_lua_is_given(coverage)) {
        read_coverage(runner, coverage);
    }
    const Value sheet = kiln_lua_field(recipe, "sheet");
    if (kiln_lua_is_given(sheet)) {
        read_sheet(runner, sheet);
    }
    return build;
}

static void open_all(lua_State *lua) {
    kiln_lua_open_sandbox(lua);
    kiln_lua_open_order(lua);
    kiln_lua_open_patterns(lua);
    kiln_lua_open_random(lua);
    kiln_lua_open_files(lua);
    kiln_lua_open_parameters(lua);
    kiln_lua_open_shape_methods(lua);
    kiln_lua_open_shape_makers(lua);
    kiln_lua_open_assets(lua);
}

int kiln_lua_run_recipe(lua_State *lua) {
    Runner *runner = kiln_runner_of(lua);
    open_all(lua);
    const int line = kiln_lua_load_recipe(lua);
    lua_call(lua, 0, 1);
    // No Lua is running while its table is read, so errors point at where it was returned.
    snprintf(runner->file, sizeof runner->file, "%s", kiln_path_name(runner->path));
    runner->line = line;
    const Value build = read_description(runner, (Value){lua, lua_gettop(lua), "the recipe", NULL});
    for (runner->level = 0; runner->level < runner->level_count; runner->level++) {
        kiln_lua_restart_random(lua);
        lua_pushvalue(lua, build.index);
        kiln_lua_push_asset(lua, runner->levels[runner->level]);
        lua_pushinteger(lua, runner->level);
        lua_call(lua, 2, 0);
    }
    kiln_lua_check_parameters(lua);
    return 0;
}
