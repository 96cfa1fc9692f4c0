// Failed allocations in every public operation, and models cut at every byte. An argument picks tests by a pattern.
#include "authoring.h"
#include "on_disk.h"
#include "specimen.h"
#include "sweep.h"

#include "base/scratch.h"
#include "image/encode.h"

#include <math.h>
#include <spng.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kiln_status read_text(Trial *trial) {
    return specimen_read(trial->context, specimen(), &trial->document, trial->report);
}

static void load(Trial *trial) {
    REQUIRE(specimen_read(trial->context, specimen(), &trial->document, NULL) == KILN_OK);
}

static kiln_bake_options geometry_options(void) {
    static const double RATIOS[] = {0.5, 0.25};
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.fix = options.prune = options.merge = options.resample = options.quantize = options.compress = true;
    options.lod = (kiln_numbers){RATIOS, KILN_COUNT_OF(RATIOS)};
    options.lod_min_triangles = 1;
    return options;
}

static void load_baked(Trial *trial) {
    const kiln_bake_options options = geometry_options();
    load(trial);
    REQUIRE(kiln_bake(trial->context, trial->document, &options, NULL) == KILN_OK);
}

static kiln_status bake(Trial *trial) {
    return kiln_bake(trial->context, trial->document, trial->options, trial->report);
}

static kiln_status write_glb(Trial *trial) {
    return kiln_write_memory(trial->context, trial->document, &trial->bytes, &trial->size, trial->report);
}

static kiln_status read_glb(Trial *trial) {
    const Trial *source = trial->options;
    return kiln_read_memory(trial->context, source->bytes, source->size, NULL, &trial->document, trial->report);
}

// The caller frees `bytes`.
static Trial baked_glb(void) {
    Trial trial = {.context = kiln_context_create(NULL)};
    load_baked(&trial);
    REQUIRE(write_glb(&trial) == KILN_OK);
    kiln_document_destroy(trial.document);
    kiln_context_destroy(trial.context);
    return (Trial){.bytes = trial.bytes, .size = trial.size};
}

TEST(reading) {
    const Trial glb = baked_glb();
    sweep((Operation){.run = read_text, .samples = 150});
    sweep((Operation){.run = read_glb, .options = &glb, .samples = 100});
    kiln_free(glb.bytes);
}

static kiln_status check(Trial *trial) {
    return kiln_check(trial->context, trial->document, NULL, trial->report);
}

static kiln_status describe(Trial *trial) {
    return kiln_info(trial->context, trial->document, trial->report);
}

TEST(checking_and_describing) {
    sweep((Operation){load, check, .samples = 60});
    sweep((Operation){load_baked, describe, .samples = 30});
}

TEST(writing) {
    sweep((Operation){load_baked, write_glb, .samples = 30});
}

static void load_with_level(Trial *trial) {
    REQUIRE(specimen_read(trial->context, specimen_with_level(), &trial->document, NULL) == KILN_OK);
}

TEST(cutting_a_level_at_lightmap_seams) {
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.lightmap_uv = true;
    options.lightmap_size = 128;
    options.lightmap_effort = 1;
    Trial trial = {kiln_context_create(NULL), kiln_report_create(), .options = &options};
    load_with_level(&trial);
    REQUIRE(bake(&trial) == KILN_OK && describe(&trial) == KILN_OK);
    REQUIRE(kiln_report_number(trial.report, "levels", 1, "triangles") > 32);
    kiln_document_destroy(trial.document);
    kiln_report_destroy(trial.report);
    kiln_context_destroy(trial.context);
    sweep((Operation){load_with_level, bake, .options = &options, .samples = 40});
}

TEST(baking_with_every_pass) {
    kiln_bake_options options = geometry_options();
    options.lightmap_uv = options.vertex_ao = options.ktx2 = true;
    options.lightmap_size = 64;
    options.lightmap_padding = options.lightmap_effort = 1;
    options.ao_rays = options.cavity_rays = 4;
    options.impostor = KILN_IMPOSTOR_CARDS;
    options.impostor_size = 16;
    sweep((Operation){load, bake, .options = &options, .samples = 60});
}

TEST(baking_levels_in_other_layouts) {
    kiln_bake_options options = geometry_options();
    options.lod_style = KILN_LOD_STYLE_FILES;
    options.lod_bones = options.foliage = true;
    options.scale = 2;
    sweep((Operation){load, bake, .options = &options, .samples = 40});
    options = geometry_options();
    options.lod_style = KILN_LOD_STYLE_NAMES;
    options.lod_scope = KILN_LOD_SCOPE_ASSET;
    options.texture_format = KILN_TEXTURE_FORMAT_WEBP;
    sweep((Operation){load, bake, .options = &options, .samples = 40});
}

static void load_with_seams(Trial *trial) {
    REQUIRE(specimen_read(trial->context, specimen_with_seams(), &trial->document, NULL) == KILN_OK);
}

static void sweep_with_seams(const kiln_bake_options *options, const char *table, const char *column) {
    Trial trial = {kiln_context_create(NULL), kiln_report_create(), .options = options};
    load_with_seams(&trial);
    REQUIRE(bake(&trial) == KILN_OK);
    // Six islands of two triangles each can become fewer only if seams move.
    REQUIRE(kiln_report_row_count(trial.report, table) && kiln_report_number(trial.report, table, 0, column) < 12);
    kiln_document_destroy(trial.document);
    kiln_report_destroy(trial.report);
    kiln_context_destroy(trial.context);
    sweep((Operation){load_with_seams, bake, .options = options, .samples = 40});
}

TEST(moving_seams_in_a_level) {
    static const double RATIO = 0.15;
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.lod = (kiln_numbers){&RATIO, 1};
    options.lod_min_triangles = 1;
    options.lod_error = 0.2;
    sweep_with_seams(&options, "lods", "triangles");
}

TEST(simplifying_level_0) {
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.simplify = 0.15;
    options.lod_error = 0.2;
    options.prune = true;
    sweep_with_seams(&options, "simplified", "trianglesAfter");
}

// Leaves of one triangle: four are meshes of their own, and the others share a fifth.
static void load_crown(Trial *trial) {
    enum {
        LEAVES = 24
    };
    static const char MESH[] = "{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"material\":0}]}";
    char text[8192];
    size_t size = (size_t)snprintf(
        text, sizeof text,
        "{\"asset\":{\"version\":\"2.0\"},\"materials\":[{\"alphaMode\":\"MASK\",\"doubleSided\":true}],"
        "\"buffers\":[{\"byteLength\":36,\"uri\":\"data:application/octet-stream;base64,"
        "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}],\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\","
        "\"min\":[0,0,0],\"max\":[1,1,0]}],\"meshes\":[%s,%s,%s,%s,%s],\"nodes\":[",
        MESH, MESH, MESH, MESH, MESH);
    for (int i = 0; i < LEAVES; i++) {
        size += (size_t)snprintf(text + size, sizeof text - size,
                                 "{\"mesh\":%d,\"translation\":[%d,%d,%d],\"rotation\":[0,%.7f,0,%.7f]},",
                                 KILN_MIN(i, 4), i % 2, i % 3, i / 12, sin(i), cos(i));
    }
    size += (size_t)snprintf(text + size, sizeof text - size, "{\"children\":[0");
    for (int i = 1; i < LEAVES; i++) {
        size += (size_t)snprintf(text + size, sizeof text - size, ",%d", i);
    }
    size += (size_t)snprintf(text + size, sizeof text - size, "]}],\"scenes\":[{\"nodes\":[%d]}]}", LEAVES);
    REQUIRE(kiln_read_memory(trial->context, text, size, NULL, &trial->document, NULL) == KILN_OK);
}

TEST(thinning_a_crown_of_many_nodes) {
    static const double HALF = 0.5;
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.lod = (kiln_numbers){&HALF, 1};
    options.lod_min_triangles = 1;
    options.foliage = true;
    options.impostor = KILN_IMPOSTOR_CARDS;
    options.impostor_size = 16;
    sweep((Operation){load_crown, bake, .options = &options, .samples = 20});
}

TEST(baking_other_impostors_and_codecs) {
    kiln_bake_options options = geometry_options();
    options.lod_style = KILN_LOD_STYLE_FILES;
    options.impostor = KILN_IMPOSTOR_OCTAHEDRAL;
    options.impostor_size = 16;
    options.impostor_frames = 4;
    options.ktx2 = true;
    options.codec = KILN_CODEC_ETC1S;
    sweep((Operation){load, bake, .options = &options, .samples = 10});
}

static kiln_status convert_texture(Trial *trial) {
    const Bytes png = specimen_png();
    return kiln_texture_memory(trial->context, png.data, png.size, trial->options, &trial->bytes, &trial->size,
                               trial->report);
}

static kiln_texture_options texture_options(kiln_texture_format format) {
    kiln_texture_options options;
    kiln_texture_options_init(&options);
    options.texture_format = format;
    return options;
}

TEST(converting_a_texture) {
    for (kiln_texture_format format = 0; format <= KILN_TEXTURE_FORMAT_WEBP; format++) {
        const kiln_texture_options options = texture_options(format);
        sweep((Operation){.run = convert_texture, .options = &options, .samples = 15});
    }
}

static kiln_status decode(Trial *trial) {
    Arena arena = {0};
    Bitmap bitmap;
    Failure failure = {0};
    const bool ok = kiln_image_decode(*(const Bytes *)trial->options, &arena, &bitmap, &failure);
    kiln_arena_free(&arena);
    return ok ? KILN_OK : failure.out_of_memory ? KILN_OUT_OF_MEMORY : KILN_FAILED;
}

// An interlaced PNG goes to libspng, whose zlib allocates too.
TEST(decoding_an_interlaced_png) {
    static const uint8_t TEXELS[8 * 8] = {1, 2, 3};
    spng_ctx *encoder = spng_ctx_new(SPNG_CTX_ENCODER);
    struct spng_ihdr header = {8, 8, .bit_depth = 8, .interlace_method = SPNG_INTERLACE_ADAM7};
    int status = spng_set_option(encoder, SPNG_ENCODE_TO_BUFFER, 1) || spng_set_ihdr(encoder, &header) ||
                 spng_encode_image(encoder, TEXELS, sizeof TEXELS, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    Bytes png;
    png.data = spng_get_png_buffer(encoder, &png.size, &status);
    REQUIRE(png.data && decode(&(Trial){.options = &png}) == KILN_OK);
    sweep((Operation){.run = decode, .options = &png, .samples = 100});
    free((void *)png.data);
    spng_ctx_free(encoder);
}

TEST(working_on_files) {
    const Trial glb = baked_glb();
    write_inputs((Bytes){glb.bytes, glb.size});
    kiln_free(glb.bytes);
    kiln_bake_options options = geometry_options();
    options.lod_style = KILN_LOD_STYLE_FILES;
    options.profile = "three";
    sweep((Operation){NULL, bake_file, take_outputs, &options, .samples = 30});
    sweep((Operation){.run = check_folder, .samples = 30});
    sweep((Operation){.run = describe_file, .samples = 30});
    sweep((Operation){NULL, render_file, take_outputs, .samples = 10});
}

TEST(building_a_recipe) {
    write_recipe();
    sweep((Operation){NULL, build_recipe, take_outputs, .samples = 20});
}

static kiln_status render(Trial *trial) {
    kiln_render_options options;
    kiln_render_options_init(&options);
    options.width = 16;
    options.time = 1;
    return kiln_render_memory(trial->context, trial->document, &options, &trial->bytes, &trial->size, trial->report);
}

TEST(rendering) {
    sweep((Operation){load, render, .samples = 40});
}

TEST(exporting_a_scene) {
    sweep((Operation){.run = export_scene, .samples = 200});
    sweep((Operation){.run = export_scene, .options = "as a document", .samples = 200});
}

TEST(compiling_parts) {
    sweep((Operation){.run = compile_parts, .samples = 100});
}

static void check_refused(kiln_context *context, Specimen cut) {
    kiln_report *report = kiln_report_create();
    kiln_document *document;
    assert_int_equal(specimen_read(context, cut, &document, report), KILN_FAILED);
    assert_null(document);
    assert_false(kiln_report_ok(report));
    assert_true(kiln_report_diagnostic_count(report) > 0);
    kiln_report_destroy(report);
}

TEST(a_model_cut_at_any_byte_is_refused) {
    kiln_context *context = kiln_context_create(NULL);
    const Bytes gltf = specimen().model, bin = specimen().bin, png = specimen_png();
    for (size_t size = 0; size < gltf.size; size++) {
        check_refused(context, (Specimen){{gltf.data, size}, bin, png});
    }
    for (size_t size = 0; size < bin.size; size++) {
        check_refused(context, (Specimen){gltf, {bin.data, size}, png});
    }
    // Each cut is tried with the whole file's length in the header, and with its own.
    const Trial glb = baked_glb();
    for (uint32_t size = 0; size < glb.size; size++) {
        const uint32_t lengths[] = {(uint32_t)glb.size, size};
        for (size_t i = 0; i < KILN_COUNT_OF(lengths); i++) {
            memcpy((uint8_t *)glb.bytes + 8, &lengths[i], sizeof *lengths);
            check_refused(context, (Specimen){.model = {glb.bytes, size}});
        }
    }
    kiln_free(glb.bytes);
    kiln_context_destroy(context);
}

// The default profile allows no WebP, however whole.
static bool blames_image(const kiln_report *report) {
    bool blames = false;
    for (size_t i = 0; i < kiln_report_diagnostic_count(report); i++) {
        const kiln_diagnostic *each = kiln_report_diagnostic(report, i);
        blames |= kiln_diagnostic_severity(each) >= KILN_SEVERITY_WARNING &&
                  strcmp(kiln_diagnostic_pointer(each), "/images/0") == 0 &&
                  strcmp(kiln_diagnostic_code(each), "KILN_IMAGE_FORMAT_UNSUPPORTED") != 0;
    }
    return blames;
}

// Whether reading and then checking, or with options baking, finds fault with the image.
static bool is_noticed(kiln_context *context, Specimen model, const kiln_bake_options *options) {
    Trial trial = {context, kiln_report_create(), .options = options};
    kiln_status status = specimen_read(context, model, &trial.document, trial.report);
    status = status == KILN_OK ? (options ? bake : check)(&trial) : status;
    assert_in_range(status, KILN_OK, KILN_FAILED);
    const bool blames = blames_image(trial.report);
    kiln_document_destroy(trial.document);
    kiln_report_destroy(trial.report);
    return blames;
}

static void check_cuts(kiln_context *context, Bytes image) {
    kiln_bake_options copying;
    kiln_bake_options_init(&copying);
    copying.optimize = false;
    kiln_bake_options encoding = copying;
    encoding.ktx2 = true;
    // A JPEG without its end marker may still have every texel.
    const size_t needed = image.size - (kiln_image_format(image) == IMAGE_FORMAT_JPEG ? 2 : 0);
    for (size_t size = 0; size <= image.size; size = size + 1 == needed ? image.size : size + 1) {
        const Specimen model = specimen_with(image, size);
        assert_int_equal(is_noticed(context, model, NULL), size < image.size);
        assert_int_equal(is_noticed(context, model, &copying), size < image.size);
        assert_int_equal(is_noticed(context, model, &encoding), size < image.size);
    }
}

// The decoders' own tests cut more kinds of each format. This one is about what reaches the user.
TEST(an_image_cut_at_any_byte_is_named) {
    static const ImageFormat FORMATS[] = {IMAGE_FORMAT_PNG, IMAGE_FORMAT_JPEG, IMAGE_FORMAT_WEBP};
    kiln_context *context = kiln_context_create(NULL);
    Trial ktx2 = {.context = context};
    REQUIRE(convert_texture(&ktx2) == KILN_OK);
    check_cuts(context, (Bytes){ktx2.bytes, ktx2.size});
    kiln_free(ktx2.bytes);

    Arena arena = {0};
    Bitmap bitmap;
    REQUIRE(kiln_image_decode(specimen_png(), &arena, &bitmap, &(Failure){0}));
    for (size_t i = 0; i < KILN_COUNT_OF(FORMATS); i++) {
        Bytes file;
        REQUIRE(kiln_image_encode(&bitmap, (ImageEncoding){.format = FORMATS[i]}, &arena, &file));
        check_cuts(context, file);
    }
    kiln_arena_free(&arena);
    kiln_context_destroy(context);
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading),
        cmocka_unit_test(checking_and_describing),
        cmocka_unit_test(writing),
        cmocka_unit_test(rendering),
        cmocka_unit_test(exporting_a_scene),
        cmocka_unit_test(compiling_parts),
        cmocka_unit_test(baking_levels_in_other_layouts),
        cmocka_unit_test(cutting_a_level_at_lightmap_seams),
        cmocka_unit_test(moving_seams_in_a_level),
        cmocka_unit_test(simplifying_level_0),
        cmocka_unit_test(baking_with_every_pass),
        cmocka_unit_test(thinning_a_crown_of_many_nodes),
        cmocka_unit_test(baking_other_impostors_and_codecs),
        cmocka_unit_test(converting_a_texture),
        cmocka_unit_test(decoding_an_interlaced_png),
        IN_SCRATCH(working_on_files),
        IN_SCRATCH(building_a_recipe),
        cmocka_unit_test(an_image_cut_at_any_byte_is_named),
        cmocka_unit_test(a_model_cut_at_any_byte_is_refused),
    };
    if (count > 1) {
        cmocka_set_test_filter(arguments[1]);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
