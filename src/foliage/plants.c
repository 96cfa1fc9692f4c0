// Upright pieces of bark are stems. Leaves that no stem bears stand as bushes of their own.
#include "base/array.h"
#include "foliage/pieces.h"

#include <assert.h>

// Room for the pieces of one instance.
typedef struct PieceBuffers {
    PlacedPiece *pieces;
    Clump *clumps;
    Plant **plant_of_piece; // NULL for the ground
} PieceBuffers;

typedef struct Finder {
    const PlantPart *parts;
    uint32_t part_count;
    PieceBuffers buffers;
    KILN_ARRAY(Plant) candidates;
    KILN_ARRAY(PlacedPiece) strays; // leaves that are placed one by one, and that no stem bears
    Arena scratch;
} Finder;

static PieceBuffers make_buffers(uint32_t pieces, Arena *arena) {
    return (PieceBuffers){KILN_ALLOC(arena, PlacedPiece, pieces), KILN_ALLOC(arena, Clump, pieces),
                          KILN_ALLOC(arena, Plant *, pieces)};
}

static void propose(Finder *finder, Vec3 foot, double stature) {
    if (stature > 0) {
        finder->scratch.failed |=
            !KILN_PUSH(finder->candidates, (Plant){foot, stature, KILN_EMPTY_BOX, KILN_EMPTY_BOX});
    }
}

static void propose_bush(Finder *finder, const Box *box) {
    const Vec3 centre = kiln_box_centre(box);
    propose(finder, (Vec3){centre.x, box->low.y, centre.z}, kiln_box_longest_side(box));
}

static void propose_stems(Finder *finder, const PlantPart *bark) {
    for (uint32_t m = 0; m < bark->group->count; m++) {
        kiln_plant_part_place(bark, m, finder->buffers.pieces);
        for (const PlacedPiece *piece = finder->buffers.pieces; piece < finder->buffers.pieces + bark->piece_count;
             piece++) {
            if (kiln_height(&piece->bounds) >= 0.4 * kiln_width(&piece->bounds)) {
                propose(finder, piece->foot, kiln_height(&piece->bounds));
            }
        }
    }
}

// Over a stem, or off the ground and near one.
static bool is_borne(const Plants *trees, const Box *leaves) {
    Plant *plant = NULL;
    if (kiln_plants_under(trees, leaves, &plant)) {
        return true;
    }
    double statures;
    plant = kiln_plants_nearest(trees, kiln_box_centre(leaves), &statures);
    return plant && statures <= 2.5 && leaves->low.y > plant->foot.y + 0.1 * plant->stature;
}

static void propose_bushes(Finder *finder, const Plants *trees, const PlantPart *leaves) {
    const PieceBuffers *buffers = &finder->buffers;
    for (uint32_t m = 0; m < leaves->group->count; m++) {
        kiln_plant_part_place(leaves, m, buffers->pieces);
        const uint32_t count = kiln_pieces_clump(buffers->pieces, leaves->piece_count, buffers->clumps);
        for (const Clump *clump = buffers->clumps; clump < buffers->clumps + count; clump++) {
            if (is_borne(trees, &clump->bounds)) {
                continue;
            }
            if (leaves->is_sparse && count == 1) {
                finder->scratch.failed |= !KILN_PUSH(finder->strays, (PlacedPiece){.bounds = clump->bounds});
            } else {
                propose_bush(finder, &clump->bounds);
            }
        }
    }
}

// Strays in a heap are the leaves of one bush. Spread flat, they are the tufts of a meadow.
static void propose_strays(Finder *finder) {
    Clump *clumps = KILN_ALLOC(&finder->scratch, Clump, finder->strays.count);
    const uint32_t count = clumps ? kiln_pieces_clump(finder->strays.items, finder->strays.count, clumps) : 0;
    for (uint32_t c = 0; c < count; c++) {
        const bool is_meadow = kiln_width(&clumps[c].bounds) > 4 * kiln_height(&clumps[c].bounds);
        for (uint32_t i = 0; i < (is_meadow ? clumps[c].count : 1); i++) {
            propose_bush(finder, is_meadow ? &finder->strays.items[clumps[c].first + i].bounds : &clumps[c].bounds);
        }
    }
}

// A clump of leaves over a single stem stays together, even where it reaches nearer to another.
static void assign(const Plants *plants, const PlantPart *part, uint32_t member, const PieceBuffers *buffers) {
    kiln_plant_part_place(part, member, buffers->pieces);
    const bool is_clumped = part->is_leaf && plants->count > 1;
    const uint32_t count = is_clumped ? kiln_pieces_clump(buffers->pieces, part->piece_count, buffers->clumps) : 1;
    for (uint32_t c = 0; c < count; c++) {
        const Clump clump = is_clumped ? buffers->clumps[c] : (Clump){.count = part->piece_count};
        assert(clump.first + clump.count <= part->piece_count);
        Plant *bearer = NULL;
        const bool has_one = is_clumped && kiln_plants_under(plants, &clump.bounds, &bearer) == 1;
        for (const PlacedPiece *piece = buffers->pieces + clump.first;
             piece < buffers->pieces + clump.first + clump.count; piece++) {
            double statures;
            Plant *plant =
                has_one ? bearer
                        : kiln_plants_nearest(plants, part->is_leaf ? kiln_box_centre(&piece->bounds) : piece->foot,
                                              &statures);
            const bool is_ground = !part->is_leaf && plant && kiln_width(&piece->bounds) > 3 * plant->stature;
            buffers->plant_of_piece[piece->piece] = is_ground ? NULL : plant;
        }
    }
}

static void grow_bounds(const Plants *plants, const PlantPart *part, const PieceBuffers *buffers) {
    for (uint32_t m = 0; m < part->group->count; m++) {
        assign(plants, part, m, buffers);
        for (const PlacedPiece *piece = buffers->pieces; piece < buffers->pieces + part->piece_count; piece++) {
            Plant *plant = buffers->plant_of_piece[piece->piece];
            if (plant) {
                kiln_box_join(&plant->bounds, &piece->bounds);
                kiln_box_join(&plant->crown, part->is_leaf ? &piece->bounds : &KILN_EMPTY_BOX);
            }
        }
    }
}

static Plants find_stems(Finder *finder, Arena *arena) {
    for (uint32_t t = 0; t < finder->part_count; t++) {
        if (!finder->parts[t].is_leaf) {
            propose_stems(finder, &finder->parts[t]);
        }
    }
    const Plants trees = kiln_plants_of_stems(finder->candidates.items, finder->candidates.count, &finder->scratch);
    for (uint32_t t = 0; t < finder->part_count; t++) {
        if (finder->parts[t].is_leaf) {
            propose_bushes(finder, &trees, &finder->parts[t]);
        }
    }
    propose_strays(finder);
    // With nothing upright and no leaves, all there is makes one plant.
    if (finder->candidates.count == 0) {
        propose(finder, (Vec3){0}, 1e100);
    }
    assert(finder->candidates.count > 0 || finder->scratch.failed);
    return kiln_plants_of_stems(finder->candidates.items, finder->candidates.count, arena);
}

Plants kiln_plants_find(const PlantPart *parts, uint32_t count, Arena *arena) {
    Finder finder = {parts, .part_count = count};
    uint32_t max_pieces = 0;
    for (uint32_t t = 0; t < count; t++) {
        max_pieces = KILN_MAX(max_pieces, parts[t].piece_count);
    }
    finder.buffers = make_buffers(max_pieces, &finder.scratch);
    const Plants plants = finder.scratch.failed ? (Plants){0} : find_stems(&finder, arena);
    arena->failed |= finder.scratch.failed;
    for (uint32_t t = 0; !arena->failed && t < count; t++) {
        grow_bounds(&plants, &parts[t], &finder.buffers);
    }
    kiln_heap_free(finder.candidates.items);
    kiln_heap_free(finder.strays.items);
    kiln_arena_free(&finder.scratch);
    return plants;
}

// Adds a direction of the world to a sum of normals in the geometry's space.
static void add_normal(float sum[3], const Matrix *transform, Vec3 direction, float weight) {
    // The transpose undoes what a transform does to normals.
    const Vec3 own = {kiln_dot(kiln_matrix_column(transform, 0), direction),
                      kiln_dot(kiln_matrix_column(transform, 1), direction),
                      kiln_dot(kiln_matrix_column(transform, 2), direction)};
    kiln_vec3_store(sum, kiln_add(kiln_vec3_load(sum), kiln_scale(kiln_normalize(own), weight)));
}

static void add_bearing(PlantVertex *plant_vertex, const Plant *plant, const Matrix *transform, Vec3 point,
                        float weight) {
    const double height = kiln_height(&plant->bounds);
    const double fraction = height > 0 ? KILN_MIN(KILN_MAX((point.y - plant->bounds.low.y) / height, 0), 1) : 0;
    plant_vertex->sway += (float)(fraction * fraction) * weight;
    if (plant->crown.low.x <= plant->crown.high.x) {
        add_normal(plant_vertex->outward, transform, kiln_sub(point, kiln_box_centre(&plant->crown)), weight);
        plant_vertex->radius +=
            (float)KILN_MIN(kiln_length(kiln_sub(point, kiln_box_centre(&plant->crown))), 1e30) * weight;
        add_normal(plant_vertex->up, transform, (Vec3){0, 1, 0}, weight);
    }
}

PlantVertex *kiln_plant_vertices(const Plants *plants, const PlantPart *part, Arena *arena) {
    const InstanceGroup *group = part->group;
    Arena scratch = {0};
    const PieceBuffers buffers = make_buffers(part->piece_count, &scratch);
    PlantVertex *plant_vertices = KILN_ZEROED(arena, PlantVertex, group->geometry->vertex_count);
    arena->failed |= scratch.failed;
    for (uint32_t m = 0; !arena->failed && m < group->count; m++) {
        const Matrix *transform = kiln_instance_group_transform(group, m);
        assign(plants, part, m, &buffers);
        for (size_t v = 0; v < group->geometry->vertex_count; v++) {
            const Plant *plant =
                part->piece_of_vertex[v] == KILN_NONE ? NULL : buffers.plant_of_piece[part->piece_of_vertex[v]];
            if (plant) {
                add_bearing(&plant_vertices[v], plant, transform,
                            kiln_transform_point(transform, kiln_vec3_load(group->geometry->positions + v * 3)),
                            1 / (float)group->count);
            }
        }
    }
    kiln_arena_free(&scratch);
    return plant_vertices;
}
