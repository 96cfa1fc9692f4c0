#include "bake/shade/crown.h"

// Adds the triangles of one instance, `weight` times.
static void add_faces(CrownPart *part, const Geometry *geometry, const Matrix *transform, double weight) {
    const Matrix turn = kiln_normal_matrix(transform);
    const double scale = kiln_matrix_largest_scale(transform);
    for (size_t t = 0; t < geometry->triangle_count; t++) {
        const Vec3 face = kiln_triangle_normal(geometry->positions, geometry->indices + t * 3);
        const Vec3 normal = kiln_normalize(kiln_transform_direction(&turn, face));
        const double area = kiln_length(face) / 2 * scale * scale * weight;
        part->upright_area += area * kiln_length((Vec3){normal.x, 0, normal.z});
        part->facing[0] = kiln_add(part->facing[0], kiln_scale(normal, normal.x * area));
        part->facing[1] = kiln_add(part->facing[1], kiln_scale(normal, normal.y * area));
        part->facing[2] = kiln_add(part->facing[2], kiln_scale(normal, normal.z * area));
    }
}

static bool is_named(const ShadePlan *plan, uint32_t material) {
    const char *name = plan->document->materials.items[material].object.name;
    return name && kiln_globs_match(plan->settings->options.leaves, name);
}

CrownPart kiln_crown_part(const InstanceGroup *group, uint32_t material, bool is_leaf, Arena *arena) {
    enum {
        MAX_MEASURED = 8 // instances, which stand for all
    };
    CrownPart part = {material, .cards = is_leaf ? kiln_card_stats(group, arena) : (CardStats){0}};
    const uint32_t measured = KILN_MIN(group->count, MAX_MEASURED);
    for (uint32_t m = 0; m < measured; m++) {
        add_faces(&part, group->geometry,
                  kiln_instance_group_transform(group, (uint32_t)((size_t)m * group->count / measured)),
                  (double)group->count / measured);
    }
    return part;
}

static bool is_mostly_cards(const CardStats *stats) {
    return stats->card_area > stats->area / 2;
}

// The mean squared cosine between two normals is 1 for a fence or decals, 1/2 for grass and 1/3 for a round crown.
static bool are_parallel(const Vec3 facing[3]) {
    static const double MIN_SQUARED_COSINE = 0.95;
    const double area = facing[0].x + facing[1].y + facing[2].z;
    return kiln_dot(facing[0], facing[0]) + kiln_dot(facing[1], facing[1]) + kiln_dot(facing[2], facing[2]) >
           MIN_SQUARED_COSINE * area * area;
}

bool kiln_crown_find(ShadePlan *plan, const CrownPart *parts, uint32_t count) {
    enum {
        MIN_CARDS = 4
    };
    static const double MIN_CARD_FRACTION = 0.2; // of all else that stands in the scene
    CardStats *by_material = plan->card_stats;
    for (const CrownPart *part = parts; part < parts + count; part++) {
        if (part->cards.area > 0) {
            by_material[part->material].area += part->cards.area;
            by_material[part->material].card_area += part->cards.card_area;
        }
    }
    CardStats cards = {0};
    Vec3 facing[3] = {0};
    double other_area = 0;
    for (const CrownPart *part = parts; part < parts + count; part++) {
        if (part->cards.area > 0 && is_mostly_cards(&by_material[part->material])) {
            cards.card_area += part->cards.card_area;
            cards.card_count += part->cards.card_count;
            for (size_t row = 0; row < 3; row++) {
                facing[row] = kiln_add(facing[row], part->facing[row]);
            }
        } else {
            other_area += part->upright_area;
        }
    }
    bool has_crown =
        cards.card_count >= MIN_CARDS && cards.card_area >= MIN_CARD_FRACTION * other_area && !are_parallel(facing);
    for (const CrownPart *part = parts; part < parts + count; part++) {
        has_crown |= part->cards.area > 0 && is_named(plan, part->material);
    }
    for (const CrownPart *part = parts; has_crown && part < parts + count; part++) {
        if (part->cards.area > 0) {
            plan->leaf_kinds[part->material] = is_mostly_cards(&by_material[part->material]) ? LEAF_CARDS
                                               : is_named(plan, part->material)              ? LEAF_MASSES
                                                                                             : LEAF_NONE;
        }
    }
    return has_crown;
}
