#include "inspect/render/cast.h"

#include "inspect/render/occlusion.h"
#include "inspect/render/pose.h"

static RenderMaterialDetail detail_for(const RenderSettings *settings) {
    switch (settings->subject) {
    case SUBJECT_WIREFRAME: return MATERIAL_BARE;
    case SUBJECT_AO:
    case SUBJECT_LIGHTMAP: return MATERIAL_CUTOUTS;
    default: return settings->skips_normal_maps ? MATERIAL_COLORS : MATERIAL_ALL;
    }
}

bool kiln_cast_prepare(const Work *work, const Document *document, const RenderSettings *settings, bool is_drawn,
                       Arena *arena, Cast *cast) {
    uint32_t clip = KILN_NONE;
    if (settings->clip && !kiln_clip_find(document, settings->clip, work->report, &clip)) {
        return false;
    }
    *cast = (Cast){.posed = kiln_document_posed(document, clip, settings->time, arena),
                   .hierarchy = kiln_hierarchy_with_levels(document, arena),
                   .subject = settings->subject};
    cast->world = arena->failed ? NULL : kiln_world_matrices(&cast->posed, &cast->hierarchy, arena);
    return cast->world &&
           kiln_render_materials_load_within(work, document, is_drawn ? detail_for(settings) : MATERIAL_BARE,
                                             settings->max_texture_side, arena, &cast->materials);
}

Model kiln_cast_level(const Cast *cast, uint32_t level, Arena *arena) {
    const Document document = kiln_document_at_level(&cast->posed, level, arena);
    const bool *shown = arena->failed ? NULL : kiln_nodes_shown(&document, &cast->hierarchy, KILN_NONE, level, arena);
    if (arena->failed) {
        return (Model){0};
    }
    const Gathered gathered =
        kiln_model_gather(&(Gathering){&document, &cast->materials, cast->world, .shown = shown}, arena);
    return cast->subject == SUBJECT_AO ? kiln_model_showing_occlusion(&document, &gathered, arena) : gathered.model;
}

uint32_t kiln_document_level_count(const Document *document) {
    Arena scratch = {0};
    const Hierarchy hierarchy = kiln_hierarchy_with_levels(document, &scratch);
    const uint32_t in_file = scratch.failed ? 0 : kiln_level_count(document, &hierarchy, &scratch);
    const uint32_t count = scratch.failed ? 0 : KILN_MAX(in_file, document->level_files.count + 1);
    kiln_arena_free(&scratch);
    return count;
}
