#include "inspect/page/summary.h"

#include "base/union_find.h"
#include "gltf/primitive.h"
#include "gltf/uri.h"
#include "image/encode.h"
#include "inspect/render/draw.h"
#include "mesh/weld.h"
#include "query/model.h"
#include "query/scene.h"
#include "query/streams.h"
#include "raster/render.h"

enum {
    SHARED_SIDE = 320,
    OWN_SIDE = 160,
};

// Meshes share an atlas when at most this much of their area is hidden by each other.
#define MAX_OVERLAP 0.1

// Each primitive, laid flat where its lightmap UVs have it. Those of a mesh are next to each other.
typedef struct Layout {
    const Work *work;
    const Document *document;
    Arena scratch;
    Instance *pieces;
    uint32_t *meshes; // for each piece
    uint32_t count;
} Layout;

// Hard edges split a chart's vertices, so equal UVs join them again.
static uint32_t *find_charts(const Geometry *flat, Arena *arena) {
    const VertexStream uvs = kiln_byte_stream(flat->lightmap_uvs, 2 * sizeof(float));
    uint32_t *charts = kiln_weld(&uvs, 1, flat->vertex_count, arena);
    for (size_t i = 0; charts && i < (size_t)flat->triangle_count * 3; i++) {
        kiln_sets_join(charts, flat->indices[i], flat->indices[i - i % 3]);
    }
    return charts;
}

static void lay_flat(Geometry *flat, uint32_t seed, Arena *arena) {
    uint32_t *charts = find_charts(flat, arena);
    float *positions = KILN_ALLOC(arena, float, (size_t)flat->vertex_count * 3);
    float *colors = KILN_ALLOC(arena, float, (size_t)flat->vertex_count * 4);
    for (size_t v = 0; charts && positions && colors && v < flat->vertex_count; v++) {
        const double hue = (kiln_sets_find(charts, (uint32_t)v) + seed * 7.0) * (M_PI * (3 - sqrt(5)));
        const float *uv = flat->lightmap_uvs + v * 2;
        kiln_vec3_store(positions + v * 3, (Vec3){uv[0], -uv[1], 0});
        kiln_vec3_store(colors + v * 4, (Vec3){0.42 + 0.34 * cos(hue), 0.42 + 0.34 * cos(hue + M_PI * 2 / 3),
                                               0.42 + 0.34 * cos(hue - M_PI * 2 / 3)});
        colors[v * 4 + 3] = 1;
    }
    flat->positions = positions;
    flat->colors = colors;
}

static void add_piece(Layout *layout, uint32_t mesh, const Primitive *primitive) {
    static const RenderMaterial PLAIN = {.color = {1, 1, 1, 1}, .is_two_sided = true};
    const Document *document = layout->document;
    Arena *scratch = &layout->scratch;
    const uint32_t uvs = kiln_attribute(primitive->attributes, "TEXCOORD_1");
    if (uvs == KILN_NONE || !kiln_draws_triangles(primitive)) {
        return;
    }
    const Indices indices = kiln_primitive_indices(document, primitive, scratch);
    Geometry flat = {&PLAIN, kiln_vertex_count(document, primitive), indices.count / 3, indices.items,
                     .lightmap_uvs = kiln_stream_read(document, uvs, 2, scratch)};
    if (!scratch->failed && flat.triangle_count) {
        lay_flat(&flat, layout->count, scratch);
        layout->meshes[layout->count] = mesh;
        layout->pieces[layout->count++] = (Instance){KILN_COPY(scratch, Geometry, &flat, 1), KILN_IDENTITY};
    }
}

static bool gather_pieces(Layout *layout) {
    const Document *document = layout->document;
    Arena *scratch = &layout->scratch;
    const size_t most = kiln_primitive_count(document);
    layout->pieces = KILN_ALLOC(scratch, Instance, most);
    layout->meshes = KILN_ALLOC(scratch, uint32_t, most);
    bool *is_taken = KILN_ZEROED(scratch, bool, document->meshes.count);
    const bool *shown =
        kiln_scene_view(document, (SceneRequest){.parts = SCENE_LEVELS_IN_PLACE | SCENE_SHOWN}, scratch).is_shown;
    for (uint32_t n = 0; shown && !scratch->failed && n < document->nodes.count; n++) {
        const uint32_t mesh = document->nodes.items[n].mesh;
        if (shown[n] && mesh != KILN_NONE && !is_taken[mesh]) {
            is_taken[mesh] = true;
            for (uint32_t p = 0; p < document->meshes.items[mesh].primitive_count; p++) {
                add_piece(layout, mesh, &document->meshes.items[mesh].primitives[p]);
            }
        }
    }
    return !scratch->failed && layout->count;
}

static Shot unit_square(uint32_t side, uint32_t supersampling) {
    return (Shot){{{0.5, -0.5, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, -1}, 1, 1}, side, side, supersampling};
}

static Model mesh_from(const Layout *layout, uint32_t first) {
    Model model = {layout->pieces + first, 1};
    while (first + model.count < layout->count && layout->meshes[first + model.count] == layout->meshes[first]) {
        model.count++;
    }
    return model;
}

static double fraction_covered(const Layout *layout, Model model) {
    const Shot shot = unit_square(64, 1);
    Coverage coverage = {0};
    return kiln_render_coverage(layout->work->pool, model, &shot, &coverage) ? coverage.fraction : 0;
}

static bool is_shared(const Layout *layout) {
    const double most = fraction_covered(layout, (Model){layout->pieces, layout->count}) / (1 - MAX_OVERLAP);
    double sum = 0;
    for (uint32_t first = 0; first < layout->count && sum <= most;) {
        const Model mesh = mesh_from(layout, first);
        sum += fraction_covered(layout, mesh);
        first += mesh.count;
    }
    return sum <= most;
}

static void add_picture(Layout *layout, Model model, const char *mesh, Arena *arena, AtlasPictures *pictures) {
    static const uint8_t EMPTY[4] = {30, 33, 39, 255};
    const Shot shot = unit_square(mesh ? OWN_SIDE : SHARED_SIDE, 2);
    const Bitmap bitmap = {shot.width, shot.height,
                           kiln_arena_alloc(&layout->scratch, (size_t)shot.width * shot.height, 4)};
    Bytes file;
    if (bitmap.rgba && kiln_render_picture(layout->work->pool, model, &shot, LOOK_COLORS, EMPTY, bitmap.rgba) &&
        kiln_image_encode(&bitmap, (ImageEncoding){IMAGE_FORMAT_JPEG, .is_picture = true}, &layout->scratch, &file)) {
        const char *picture = kiln_data_uri_encode(file, "image/jpeg", arena);
        pictures->items[pictures->count] = (AtlasPicture){picture, mesh};
        pictures->count += picture != NULL;
    }
}

static void add_own_pictures(Layout *layout, Arena *arena, AtlasPictures *pictures) {
    for (uint32_t first = 0; first < layout->count;) {
        const Model model = mesh_from(layout, first);
        const uint32_t mesh = layout->meshes[first];
        const char *name = layout->document->meshes.items[mesh].object.name;
        if (pictures->count == KILN_MAX_ATLAS_PICTURES) {
            pictures->left_out++;
        } else {
            add_picture(layout, model,
                        name && *name ? kiln_arena_format(arena, "%s", name)
                                      : kiln_arena_format(arena, "/meshes/%u", mesh),
                        arena, pictures);
        }
        first += model.count;
    }
}

// Level 0's TEXCOORD_1 with a colour for each chart: in one picture if the meshes keep clear of each other there, and
// else in one for each mesh. Those for which memory runs out are left out.
static AtlasPictures draw_atlases(const Work *work, const Document *document, Arena *arena) {
    Layout layout = {.work = work, .document = document};
    AtlasPictures pictures = {0};
    const bool has_pieces = gather_pieces(&layout);
    if (has_pieces && is_shared(&layout)) {
        add_picture(&layout, (Model){layout.pieces, layout.count}, NULL, arena, &pictures);
    } else if (has_pieces) {
        add_own_pictures(&layout, arena, &pictures);
    }
    kiln_arena_free(&layout.scratch);
    return pictures;
}

Figures kiln_figures_of(const Document *document, uint64_t bytes) {
    Figures figures = {.bytes = bytes};
    figures.has_stats = kiln_scene_stats_take(document, 0, &figures.stats);
    figures.stats.level_count = KILN_MAX(figures.stats.level_count, document->level_files.count + 1);
    return figures;
}

static void draw_levels(const Work *work, const Document *document, AssetSummary *summary) {
    // Black and white models both show on this grey, in a light page or a dark one.
    static const RenderSettings THUMBNAILS = {.width = 208,
                                              .height = 208,
                                              .yaw = KILN_DEFAULT_YAW,
                                              .pitch = KILN_DEFAULT_PITCH,
                                              .background = {112, 120, 132, 255},
                                              .skips_normal_maps = true,
                                              .max_texture_side = 512,
                                              .shows_all_levels = true,
                                              .skips_labels = true};
    Arena scratch = {0};
    Bitmap strip;
    Bytes file;
    const Table *drawn = kiln_documents_draw(work, document, 1, &THUMBNAILS, &scratch, &strip)
                             ? kiln_report_table(work->report, "drawn")
                             : NULL;
    const uint32_t count = drawn ? drawn->cells.count / drawn->width : 0;
    uint64_t *triangles = KILN_ALLOC(&summary->arena, uint64_t, count);
    bool is_blank = true;
    for (uint32_t level = 0; triangles && level < count; level++) {
        triangles[level] = (uint64_t)drawn->cells.items[level * drawn->width + 1].number;
        is_blank &= triangles[level] == 0;
    }
    // WebP would be smaller, but takes longer to encode than the levels take to draw.
    if (!is_blank &&
        kiln_image_encode(&strip, (ImageEncoding){IMAGE_FORMAT_JPEG, .is_picture = true}, &scratch, &file)) {
        summary->levels = (LevelStrip){kiln_data_uri_encode(file, "image/jpeg", &summary->arena), count, triangles};
    }
    kiln_arena_free(&scratch);
}

void kiln_summary_draw(const Work *work, const Document *document, AssetSummary *summary) {
    Report unwanted = {0};
    Work quiet = *work;
    quiet.report = &unwanted;
    quiet.listener = NULL;
    draw_levels(&quiet, document, summary);
    summary->atlases = draw_atlases(&quiet, document, &summary->arena);
    kiln_report_clear(&unwanted);
}
