// Lightmap UVs. This follows the LOD pass, so levels are simplified as they would be without it, and then projected.
#include "bake/lightmap/plan.h"
#include "bake/passes.h"
#include "base/dependency_log.h"
#include "image/encode.h"

#include <string.h>

enum {
    MAX_SIDE = 4096,
    MAX_COLUMNS = 32,
};

// Draws the atlases side by side.
static bool draw_preview(const LightmapPlan *plan, Arena *arena, Bitmap *picture) {
    uint32_t columns = 1;
    uint32_t side = 0;
    for (uint32_t i = 0; i < plan->page_count; i++) {
        columns += columns < MAX_COLUMNS && columns * columns <= i;
        side = KILN_MAX(side, plan->pages[i].atlas.size);
    }
    side = KILN_MIN(side, MAX_SIDE / columns);
    const uint32_t count = KILN_MIN(plan->page_count, columns * columns);
    *picture = (Bitmap){side * columns, .height = side * ((count + columns - 1) / columns)};
    picture->rgba = kiln_arena_zeroed(arena, (size_t)picture->width * picture->height, 4);
    uint8_t *tile = kiln_arena_alloc(arena, (size_t)side * side, 4);
    for (size_t i = 0; picture->rgba && tile && i < count; i++) {
        kiln_atlas_draw(&plan->pages[i].input, &plan->pages[i].atlas, side, memset(tile, 0, (size_t)side * side * 4));
        for (size_t y = 0; y < side; y++) {
            memcpy(picture->rgba + ((i / columns * side + y) * picture->width + i % columns * side) * 4,
                   tile + y * side * 4, (size_t)side * 4);
        }
    }
    return picture->rgba && tile;
}

static bool write_preview(const LightmapPlan *plan) {
    const char *path = plan->settings->lightmap_preview;
    const FileInfo existing = path ? kiln_file_info(path) : (FileInfo){0};
    if (existing.kind == FILE_REGULAR && kiln_files_include(&plan->document->storage->files, existing.id)) {
        return kiln_diagnose(plan->work->report, CODE_OUTPUT_IS_INPUT, KILN_WHOLE_FILE,
                             "writing %s would overwrite an input", path);
    }
    Arena scratch = {0};
    Bitmap picture;
    Bytes file = {0};
    Failure failure = {0};
    const bool ok =
        !path || (draw_preview(plan, &scratch, &picture) &&
                  kiln_image_encode(&picture, (ImageEncoding){IMAGE_FORMAT_PNG, .has_alpha = true}, &scratch, &file) &&
                  (kiln_file_write(path, file, &failure) ||
                   (!failure.out_of_memory && kiln_diagnose(plan->work->report, CODE_FILE_UNWRITABLE, KILN_WHOLE_FILE,
                                                            "%s cannot be written: %s", path, failure.cause))));
    if (ok && path) {
        kiln_dependency_log_start_file(plan->work->dependency_log, path);
        kiln_dependency_log_write(plan->work->dependency_log, file.data, file.size);
    }
    kiln_arena_free(&scratch);
    return ok;
}

static void list_steps(const LightmapPlan *plan) {
    for (const StretchedMesh *shape = plan->shapes; shape < plan->shapes + plan->unwrapped_shape_count; shape++) {
        kiln_list_step(plan->work->report, "lightmap", kiln_place(plan->document, KIND_MESH, shape->mesh),
                       "unwrap %zu triangles",
                       kiln_workable_triangles(plan->document, &plan->document->meshes.items[shape->mesh]));
    }
    kiln_list_step(plan->work->report, "lightmap", KILN_WHOLE_FILE,
                   "pack %u atlas%s, and project the UVs onto any levels", plan->page_count,
                   plan->page_count == 1 ? "" : "es");
}

static bool run(LightmapPlan *plan, const BakeSettings *settings) {
    plan->request = kiln_storage_keep(plan->document->storage, kiln_lightmap_request(plan, settings->options.skip));
    if (!plan->request) {
        return false;
    }
    // The preview is drawn from the charts, which the file does not keep.
    if (!plan->settings->lightmap_preview && kiln_lightmap_is_current(plan)) {
        kiln_diagnose(plan->work->report, CODE_LIGHTMAP_SKIPPED, KILN_WHOLE_FILE,
                      "the file has lightmap UVs from a bake with these settings, and keeps them");
        return true;
    }
    if (!kiln_lightmap_free_uv_sets(plan) || !kiln_lightmap_group(plan)) {
        return false;
    }
    if (plan->page_count && settings->options.dry_run) {
        list_steps(plan);
    }
    return plan->page_count == 0 || settings->options.dry_run ||
           (kiln_lightmap_unwrap(plan) && kiln_lightmap_project(plan) && write_preview(plan) &&
            kiln_lightmap_record_levels(plan) && kiln_lightmap_commit(plan));
}

bool kiln_pass_lightmap(const Work *work, const BakeSettings *settings, Document *document) {
    LightmapPlan plan = {
        .work = work, .settings = &settings->options, .limits = &settings->limits, .document = document};
    const bool ok = kiln_lightmap_find_draws(&plan, settings->options.skip) && run(&plan, settings);
    kiln_arena_free(&plan.scratch);
    return ok;
}
