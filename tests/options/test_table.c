// What must hold for every row of the option table.
#include "api/outputs/key.h"
#include "options/fields.h"
#include "support/test.h"

#include <stdio.h>
#include <string.h>

// Texts that differ from any default. The first that an option takes, and that changes its field, is used.
static const char *const TRIALS[] = {NULL, "0.5", "16", "8", "2", "3", "0.25,0.125"};

static bool set_trial(kiln_config *config, const kiln_option *option, size_t trial) {
    const char *last_choice = option->type == KILN_OPTION_CHOICE ? strrchr(option->value, '|') + 1 : NULL;
    return kiln_config_set(config, option->name, last_choice ? last_choice : TRIALS[trial], NULL) == KILN_OK;
}

static Digest key_of(const kiln_options *options) {
    Digest key;
    assert_true(
        kiln_model_key((Digest){0}, "out.glb", &options->read, &(BakeSettings){.options = options->bake}, &key));
    return key;
}

static bool is_same_key(Digest a, Digest b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

// The key with the option changed from its default.
static Digest key_with(const kiln_option *option) {
    kiln_options defaults;
    kiln_options_init(ALL_OPTIONS, &defaults);
    for (size_t trial = 0; trial < KILN_COUNT_OF(TRIALS); trial++) {
        kiln_config *config = kiln_config_create("bake", NULL);
        kiln_options options;
        const bool is_changed = set_trial(config, option, trial) &&
                                kiln_config_resolve(config, &options, NULL) == KILN_OK &&
                                memcmp((uint8_t *)&options, (uint8_t *)&defaults, sizeof options) != 0;
        const Digest key = is_changed ? key_of(&options) : (Digest){0};
        kiln_config_destroy(config);
        if (is_changed) {
            return key;
        }
    }
    fail_msg("no trial value changes --%s", option->name);
    return (Digest){0};
}

TEST(each_row_gives_its_own_cache_key_unless_it_says_otherwise) {
    kiln_options defaults;
    kiln_options_init(ALL_OPTIONS, &defaults);
    Digest keys[256] = {key_of(&defaults)};
    size_t count = 1;
    KILN_FOR_EACH_OPTION (option, COMMAND_BAKE) {
        if (option->type == KILN_OPTION_PRESETS) {
            continue;
        }
        const Digest key = key_with(option);
        if (option->traits & KILN_TRAIT_NOT_IN_KEY) {
            assert_true(is_same_key(key, keys[0]));
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            if (is_same_key(key, keys[i])) {
                fail_msg("--%s does not change the cache key", option->name);
            }
        }
        assert_true(count < KILN_COUNT_OF(keys));
        keys[count++] = key;
    }
    assert_true(count > 60);
}

// A member without a row would have no flag, and would be missing from the cache key.
TEST(each_member_of_the_bake_options_has_a_row) {
#if __has_builtin(__builtin_clear_padding)
    kiln_bake_options options;
    memset(&options, 0xFF, sizeof options);
    __builtin_clear_padding(&options);
    KILN_FOR_EACH_OPTION (option, COMMAND_BAKE) {
        if (kiln_option_is_in(option, OPTION_STRUCT(bake))) {
            kiln_option_store(option, (OptionValue){.numbers = {0}}, OPTION_STRUCT(bake), &options);
        }
    }
    // The rows of --lod and --lod-style set the first two, and the rest change no output.
    options.lod_auto = options.lod_style_given = false;
    options.dependencies = (kiln_strings){0};
    options.file_options = NULL;
    options.user = NULL;
    assert_memory_equal(&options, (uint8_t[sizeof options]){0}, sizeof options);
#else
    skip();
#endif
}

TEST(rows_name_options_that_exist_and_keep_their_groups_together) {
    KILN_FOR_EACH_OPTION (option, ~0U) {
        assert_true(!option->needs || kiln_option_needed(option));
        assert_ptr_equal(kiln_option_find(option->commands, option->name, strlen(option->name)), option);
    }
    for (size_t c = 0; c < KILN_COMMAND_NAMES.count; c++) {
        const char *command = KILN_COMMAND_NAMES.items[c];
        for (const kiln_option *first = NULL; (first = kiln_option_next(command, first));) {
            bool has_left = false;
            for (const kiln_option *later = first; (later = kiln_option_next(command, later));) {
                const bool is_same = strcmp(later->group, first->group) == 0;
                assert_false(is_same && has_left);
                has_left |= !is_same;
            }
        }
    }
}

TEST(the_words_of_preset_are_the_presets) {
    char words[128] = "";
    for (size_t i = 0; kiln_preset_at(i); i++) {
        snprintf(words + strlen(words), sizeof words - strlen(words), "%s|", kiln_preset_at(i)->name);
    }
    snprintf(words + strlen(words), sizeof words - strlen(words), "none");
    assert_string_equal(kiln_option_find(COMMAND_BAKE, "preset", strlen("preset"))->value, words);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_gives_its_own_cache_key_unless_it_says_otherwise),
        cmocka_unit_test(each_member_of_the_bake_options_has_a_row),
        cmocka_unit_test(rows_name_options_that_exist_and_keep_their_groups_together),
        cmocka_unit_test(the_words_of_preset_are_the_presets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
