// The allocator that a program sets gets the library's memory, and gets all of it back.
#include "authoring.h"
#include "on_disk.h"
#include "specimen.h"

#include "base/scratch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct Counts {
    atomic_size_t allocations;
    atomic_size_t reallocations;
    atomic_size_t releases;
    atomic_size_t misuses;
} Counts;

// A block starts this far into what malloc gave, so that the C library would abort if it were given one.
enum {
    PREFIX_SIZE = 16
};
static const char MARK[PREFIX_SIZE] = "counted by test";

static void *allocate(void *user, size_t size) {
    Counts *counts = user;
    counts->allocations++;
    counts->misuses += size == 0;
    char *block = malloc(PREFIX_SIZE + size);
    return block ? (char *)memcpy(block, MARK, PREFIX_SIZE) + PREFIX_SIZE : NULL;
}

static char *block_of(Counts *counts, void *memory) {
    char *block = (char *)memory - PREFIX_SIZE;
    counts->misuses += memcmp(block, MARK, PREFIX_SIZE) != 0;
    return block;
}

static void *reallocate(void *user, void *memory, size_t size) {
    Counts *counts = user;
    counts->reallocations++;
    counts->misuses += size == 0;
    char *block = realloc(block_of(counts, memory), PREFIX_SIZE + size);
    return block ? block + PREFIX_SIZE : NULL;
}

static void release(void *user, void *memory) {
    Counts *counts = user;
    counts->releases++;
    free(block_of(counts, memory));
}

// With four threads and the cache.
static void check_balanced(kiln_status (*run)(Trial *trial), const void *options) {
    Counts counts = {0};
    REQUIRE(kiln_set_allocator(&(kiln_allocator){allocate, reallocate, release, &counts}) == KILN_OK);
    kiln_context_options settings;
    kiln_context_options_init(&settings);
    settings.threads = 4;
    settings.cache = true;
    settings.cache_dir = "cache";
    Trial trial = {kiln_context_create(&settings), kiln_report_create(), .options = options};
    const size_t before = counts.allocations;
    const kiln_status status = run(&trial);
    kiln_free(kiln_report_json(trial.report));
    kiln_free(trial.bytes);
    kiln_document_destroy(trial.document);
    kiln_report_destroy(trial.report);
    kiln_context_destroy(trial.context);
    REQUIRE(kiln_set_allocator(NULL) == KILN_OK);

    assert_int_equal(status, KILN_OK);
    assert_true(counts.allocations > before + 10 && counts.reallocations > 0);
    assert_int_equal(counts.releases, counts.allocations);
    assert_int_equal(counts.misuses, 0);
}

TEST(a_bake_returns_all_that_it_took) {
    write_inputs(specimen().model);
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.max_size = 4; // writes a PNG
    check_balanced(bake_file, &options);
    options.texture_format = KILN_TEXTURE_FORMAT_JPEG;
    check_balanced(bake_file, &options);

    kiln_bake_options_init(&options);
    options.fix = options.prune = options.merge = options.resample = options.quantize = options.compress = true;
    options.lightmap_uv = options.vertex_ao = options.ktx2 = true;
    options.lod = (kiln_numbers){&(double){0.5}, 1};
    options.lod_min_triangles = 1;
    options.lightmap_size = 64;
    options.lightmap_padding = options.lightmap_effort = 1;
    options.impostor = KILN_IMPOSTOR_CARDS;
    options.impostor_size = 16;
    check_balanced(bake_file, &options);
    check_balanced(bake_file, &options); // from the cache
}

TEST(authoring_returns_all_that_it_took) {
    write_recipe();
    check_balanced(build_recipe, NULL);
    check_balanced(export_scene, NULL);
    check_balanced(compile_parts, NULL);
}

TEST(an_incomplete_allocator_is_refused) {
    Counts counts = {0};
    assert_int_equal(kiln_set_allocator(&(kiln_allocator){allocate, NULL, release, &counts}), KILN_BAD_USAGE);
    kiln_report_destroy(kiln_report_create());
    assert_int_equal(counts.allocations, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_bake_returns_all_that_it_took),
        IN_SCRATCH(authoring_returns_all_that_it_took),
        cmocka_unit_test(an_incomplete_allocator_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
