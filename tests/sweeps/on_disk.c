#include "on_disk.h"

#include "specimen.h"

#include "base/buffer.h"
#include "base/scratch.h"

#include <kiln/recipe.h>

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

static void write_bytes(const char *path, Bytes bytes) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
}

void write_inputs(Bytes glb) {
    const Specimen files = specimen();
    scratch_folder("in");
    write_bytes("in/model.gltf", files.model);
    write_bytes("in/data.bin", files.bin);
    write_bytes("in/bark.png", files.image);
    write_bytes("in/packed.glb", glb);
    scratch_write("profile.json", "{\"version\": 1, \"base\": \"godot\", \"maxDrawCalls\": 2}");
}

kiln_status bake_file(Trial *trial) {
    const kiln_strings inputs = {&(const char *){"in/model.gltf"}, 1};
    return kiln_bake_files(trial->context, inputs, "out/model.gltf", NULL, trial->options, trial->report);
}

kiln_status check_folder(Trial *trial) {
    kiln_check_options options;
    kiln_check_options_init(&options);
    options.profile = "profile.json";
    options.report = "page.html";
    return kiln_check_files(trial->context, (kiln_strings){&(const char *){"in"}, 1}, NULL, &options, trial->report);
}

kiln_status describe_file(Trial *trial) {
    return kiln_info_file(trial->context, "in/packed.glb", NULL, trial->report);
}

kiln_status render_file(Trial *trial) {
    kiln_render_options options;
    kiln_render_options_init(&options);
    options.width = 16;
    options.all_lods = true;
    return kiln_render_file(trial->context, "in/packed.glb", "out/levels.png", NULL, &options, trial->report);
}

void write_recipe(void) {
    scratch_write("post.lua",
                  "return {version = 1, name = 'post', license = 'MIT', build = function(asset)\n"
                  "  asset:part {name = 'post', shape = shape.merge {\n"
                  "    shape.lathe {sides = 4, profile = {{0, 0}, {1, 0}, {0, 1}}},\n"
                  "    shape.sweep {radius = 0.1, sides = 3, path = {{0, 0, 0}, {0, 0, 2}}},\n"
                  "    shape.extrude {outline = {{0, 0}, {1, 0}, {0, 1}}, height = param('height', 1)}}:crease(30)}\n"
                  "  asset:part {name = 'hook', parent = 'post',\n"
                  "    socket = {kind = 'attach', direction = {0, 0, 1}, data = {accepts = {'wire'}}}}\n"
                  "end}\n");
}

kiln_status build_recipe(Trial *trial) {
    return kiln_build_file(trial->context, "post.lua", "out/post.glb", NULL, NULL, trial->report);
}

static void take_file(const char *name, ByteBuffer *all) {
    char path[512];
    snprintf(path, sizeof path, "out/%s", name);
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    kiln_buffer_text(all, name);
    uint8_t chunk[4096];
    while (!feof(file) && !ferror(file)) {
        kiln_buffer_append(all, chunk, fread(chunk, 1, sizeof chunk, file));
    }
    fclose(file);
    assert_int_equal(remove(path), 0);
}

void take_outputs(Trial *trial) {
    struct dirent **entries = NULL;
    const int count = scandir("out", &entries, NULL, alphasort);
    ByteBuffer all = {0};
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_type != DT_DIR) {
            take_file(entries[i]->d_name, &all);
        }
        free(entries[i]);
    }
    free((void *)entries);
    trial->bytes = all.data;
    trial->size = all.size;
}
