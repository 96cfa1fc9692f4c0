// Lists where meshes are drawn at rest, for the searches for seams and layers between them.
#include "bake/quantize/plan.h"
#include "query/inverse_binds.h"

// Those searches cover at most this many points, or this many times the stored ones if that is more.
enum {
    MIN_POINT_BUDGET = 1 << 20,
    POINTS_FOR_EACH_STORED = 8,
};

// Lower levels share their level 0's grid and points, and are never drawn with it.
static bool is_searched(const QuantizePlan *plan, uint32_t node) {
    const uint32_t mesh = plan->document->nodes.items[node].mesh;
    return mesh != KILN_NONE && !plan->is_hidden[mesh] && plan->shapes[mesh].points.count && !plan->links[node].level;
}

// The most instances of one mesh that fit the budget.
static size_t instance_limit(const QuantizePlan *plan, const size_t *counts) {
    const double budget = KILN_MAX(MIN_POINT_BUDGET, (double)plan->vertices.count * POINTS_FOR_EACH_STORED);
    size_t limit = 1;
    for (bool is_cut = true; is_cut; limit *= 2) {
        double points = 0;
        is_cut = false;
        for (uint32_t m = 0; m < plan->document->meshes.count; m++) {
            points += (double)KILN_MIN(counts[m], limit * 2) * plan->shapes[m].points.count;
            is_cut |= counts[m] > limit * 2;
        }
        if (points > budget) {
            break;
        }
    }
    return limit;
}

static void add_instance(QuantizePlan *plan, uint32_t mesh, Matrix matrix) {
    const Box *box = &plan->shapes[mesh].bounds;
    const double local = KILN_MAX(kiln_length(box->low), kiln_length(box->high));
    const double scale = kiln_matrix_largest_scale(&matrix);
    const double step = kiln_mesh_family(plan, mesh)->step * scale;
    // Exporters write transforms as floats too, but far from the origin all would then seem to touch.
    const double of_place = KILN_MIN(kiln_length(kiln_matrix_column(&matrix, 3)), 64 * local * scale);
    const double noise = (local * scale + of_place) * 0x1p-22;
    const double volume = kiln_matrix_determinant(&matrix);
    if (volume != 0 && isfinite(volume) && isfinite(kiln_length(kiln_matrix_column(&matrix, 3)))) {
        plan->instances[plan->instance_count++] = (GridInstance){mesh, matrix, step, noise};
    }
}

// For each skin, where it puts a mesh at rest, going by its first joint.
static const Matrix *rest_poses(const Document *document, const Matrix *worlds, Arena *arena) {
    Matrix *poses = KILN_ALLOC(arena, Matrix, document->skins.count);
    for (uint32_t s = 0; !arena->failed && s < document->skins.count; s++) {
        const Skin *skin = &document->skins.items[s];
        const Matrix *binds = kiln_inverse_binds(document, skin, arena);
        poses[s] =
            binds && skin->joints.count ? kiln_matrix_multiply(&worlds[skin->joints.items[0]], binds) : KILN_IDENTITY;
    }
    return poses;
}

bool kiln_quantize_list_instances(QuantizePlan *plan) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    const Matrix *worlds = kiln_world_matrices(document, &plan->hierarchy, scratch);
    const Matrix *poses = rest_poses(document, worlds, scratch);
    Instances *of_node = KILN_ZEROED(scratch, Instances, document->nodes.count);
    size_t *counts = KILN_ZEROED(scratch, size_t, document->meshes.count);
    for (uint32_t n = 0; !scratch->failed && n < document->nodes.count; n++) {
        if (is_searched(plan, n)) {
            of_node[n] = kiln_node_instances(document, &document->nodes.items[n], scratch);
            counts[document->nodes.items[n].mesh] += of_node[n].count;
        }
    }
    if (scratch->failed) {
        return false;
    }
    const size_t limit = instance_limit(plan, counts);
    size_t total = 0;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        Family *family = kiln_mesh_family(plan, m);
        if (counts[m] > limit && family->step > 0) {
            family->step = 0;
            family->fault = "it is drawn too often to check for seams between its instances";
        }
        total += counts[m] = KILN_MIN(counts[m], limit);
    }
    plan->instances = KILN_ALLOC(scratch, GridInstance, total + document->meshes.count);
    for (uint32_t m = 0; plan->instances && m < document->meshes.count; m++) {
        // A game may draw a mesh that no node does.
        if (!counts[m] && plan->family_of[m] == m && !plan->is_left[m] && plan->shapes[m].points.count) {
            add_instance(plan, m, KILN_IDENTITY);
        }
    }
    for (uint32_t n = 0; plan->instances && n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        const Matrix *world = node->skin == KILN_NONE ? &worlds[n] : &poses[node->skin];
        for (uint32_t i = 0; i < of_node[n].count && counts[node->mesh]; i++, counts[node->mesh]--) {
            add_instance(plan, node->mesh, kiln_matrix_multiply(world, &of_node[n].matrices[i]));
        }
    }
    return plan->instances;
}
