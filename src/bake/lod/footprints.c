// Draws all the cards of one view in a single picture, each moved by whole pixels into a cell of its own.
#include "bake/lod/footprints.h"

enum {
    SHEET_WIDTH = 1024,
    MAX_SHEET_HEIGHT = 2048,
};

// In pixels.
typedef struct CardCell {
    Box bounds;        // in the crown's picture
    int32_t left, top; // of the cell there,
    uint32_t x, y;     // and on the sheet
    uint32_t width, height;
} CardCell;

typedef struct Drawing {
    const Crown *crown;
    CardModel model;
    uint32_t count;
    const uint32_t *place_of; // for each of the mesh's cards that is drawn
    Footprints *footprints;
    Arena arenas[KILN_OUTLINE_VIEWS];
} Drawing;

// The model with its positions in the pixels of a view, and the cells' bounds.
static Instance *project(const Drawing *drawing, const Shot *shot, CardCell *cells, Arena *scratch) {
    const Model model = drawing->model.model;
    Instance *instances = KILN_ALLOC(scratch, Instance, model.count);
    for (uint32_t i = 0; !scratch->failed && i < model.count; i++) {
        const Instance *own = &model.instances[i];
        const Matrix view = kiln_camera_view(&shot->camera, &own->transform);
        Geometry *geometry = KILN_COPY(scratch, Geometry, own->geometry, 1);
        float *positions = KILN_ALLOC(scratch, float, (size_t)own->geometry->vertex_count * 3);
        if (scratch->failed) {
            break;
        }
        for (size_t v = 0; v < geometry->vertex_count; v++) {
            const Vec3 at = kiln_transform_point(&view, kiln_vec3_load(geometry->positions + v * 3));
            const Vec3 pixel = {(0.5 + at.x / shot->camera.width) * shot->width,
                                (0.5 - at.y / shot->camera.height) * shot->height, 0};
            kiln_vec3_store(positions + v * 3, pixel);
            kiln_box_include(&cells[drawing->place_of[drawing->model.cards[i][v / 3]]].bounds, pixel);
        }
        geometry->positions = positions;
        // Rows go down and +Y goes up. The depth's sign keeps the winding as the card's own transform has it.
        instances[i] = (Instance){geometry, KILN_IDENTITY};
        instances[i].transform.m[5] = -1;
        instances[i].transform.m[10] = kiln_matrix_determinant(&own->transform) < 0 ? 1 : -1;
    }
    return instances;
}

// Puts the cells on shelves, and returns the sheet's height, or 0 if they do not fit.
static uint32_t pack(CardCell *cells, uint32_t count) {
    uint32_t x = 0;
    uint32_t y = 0;
    uint32_t height = 0;
    for (CardCell *cell = cells; cell < cells + count; cell++) {
        if (!(kiln_length(cell->bounds.low) + kiln_length(cell->bounds.high) < SHEET_WIDTH - 2)) {
            return 0;
        }
        cell->left = (int32_t)floor(cell->bounds.low.x);
        cell->top = (int32_t)floor(cell->bounds.low.y);
        cell->width = (uint32_t)(ceil(cell->bounds.high.x) - cell->left);
        cell->height = (uint32_t)(ceil(cell->bounds.high.y) - cell->top);
        const bool is_full = x + cell->width > SHEET_WIDTH;
        cell->x = is_full ? 0 : x;
        cell->y = y = is_full ? height : y;
        x = cell->x + cell->width;
        height = KILN_MAX(height, y + cell->height);
    }
    return height <= MAX_SHEET_HEIGHT ? KILN_MAX(height, 1) : 0;
}

static void move_to_cells(const Drawing *drawing, const Instance *instances, const CardCell *cells) {
    for (uint32_t i = 0; i < drawing->model.model.count; i++) {
        float *positions = (float *)instances[i].geometry->positions;
        for (size_t v = 0; v < instances[i].geometry->vertex_count; v++) {
            const CardCell *cell = &cells[drawing->place_of[drawing->model.cards[i][v / 3]]];
            positions[v * 3] += (float)((int32_t)cell->x - cell->left);
            positions[v * 3 + 1] += (float)((int32_t)cell->y - cell->top);
        }
    }
}

static Footprints read_cells(const CardCell *cells, uint32_t count, const float *sheet, size_t covered, int32_t side,
                             Arena *arena) {
    uint32_t *starts = KILN_ZEROED(arena, uint32_t, count + 1);
    uint16_t *pixels = KILN_ALLOC(arena, uint16_t, covered);
    for (uint32_t c = 0, end = 0; !arena->failed && c < count; c++) {
        const CardCell *cell = &cells[c];
        for (int32_t y = KILN_MAX(-cell->top, 0); y < KILN_MIN((int32_t)cell->height, side - cell->top); y++) {
            const float *row = sheet + (size_t)(cell->y + (uint32_t)y) * SHEET_WIDTH + cell->x;
            for (int32_t x = KILN_MAX(-cell->left, 0); x < KILN_MIN((int32_t)cell->width, side - cell->left); x++) {
                if (row[x] > 0) {
                    pixels[end++] = (uint16_t)((cell->top + y) * side + cell->left + x);
                }
            }
        }
        starts[c + 1] = end;
    }
    return (Footprints){starts, pixels};
}

static void draw_view(void *context, size_t view) {
    Drawing *drawing = context;
    const Shot *own = &drawing->crown->outlines.views[view].shot;
    Arena scratch = {0};
    CardCell *cells = KILN_ALLOC(&scratch, CardCell, drawing->count);
    for (uint32_t c = 0; cells && c < drawing->count; c++) {
        cells[c].bounds = KILN_EMPTY_BOX;
    }
    const Instance *instances = project(drawing, own, cells, &scratch);
    const uint32_t height = scratch.failed ? 0 : pack(cells, drawing->count);
    Coverage sheet = {.pixels = KILN_ALLOC(&scratch, float, (size_t)height *SHEET_WIDTH)};
    drawing->footprints[view] = (Footprints){0};
    if (height && !scratch.failed) {
        move_to_cells(drawing, instances, cells);
        Shot shot = {kiln_camera_facing((Vec3){0, 0, 1}), SHEET_WIDTH, .height = height};
        kiln_camera_frame(&shot.camera, &(Box){{0, -(double)height, 0}, {SHEET_WIDTH, 0, 0}});
        scratch.failed |= !kiln_render_coverage(NULL, (Model){instances, drawing->model.model.count}, &shot, &sheet);
    }
    if (height && !scratch.failed) {
        const size_t covered = (size_t)(sheet.fraction * height * SHEET_WIDTH) + 1;
        drawing->footprints[view] =
            read_cells(cells, drawing->count, sheet.pixels, covered, (int32_t)own->width, &drawing->arenas[view]);
    }
    drawing->arenas[view].failed |= !kiln_arena_finish(&scratch);
}

bool kiln_footprints_draw(const Leaves *leaves, const Crown *crown, Indices cards, const Growth *growths,
                          Footprints *footprints, Arena *arena) {
    Arena scratch = {0};
    uint32_t *place_of = KILN_ALLOC(&scratch, uint32_t, leaves->cards.count);
    Drawing drawing = {crown, kiln_leaves_model(leaves, cards, growths, &scratch), cards.count, place_of,
                       .footprints = footprints};
    bool is_whole = !scratch.failed;
    for (uint32_t i = 0; is_whole && i < cards.count; i++) {
        place_of[cards.items[i]] = i;
    }
    if (is_whole) {
        kiln_pool_for(leaves->pool, KILN_OUTLINE_VIEWS, draw_view, &drawing);
    }
    for (size_t v = 0; v < KILN_OUTLINE_VIEWS; v++) {
        kiln_arena_adopt(arena, &drawing.arenas[v]);
        is_whole = is_whole && footprints[v].starts;
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return is_whole && !arena->failed;
}
