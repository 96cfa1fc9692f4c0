// Which meshes are quantised, and which share a grid.
#include "bake/quantize/plan.h"
#include "base/union_find.h"
#include "gltf/primitive.h"
#include "gltf/references.h"
#include "query/node_roles.h"

// Rounding again would add to the error, but a mesh that this bake has made from rounded ones is new.
static bool must_be_left(const Document *document, const Mesh *mesh, bool was_quantized) {
    bool left = false;
    for (const Primitive *p = mesh->primitives; p < mesh->primitives + mesh->primitive_count; p++) {
        const uint32_t index = kiln_attribute(p->attributes, "POSITION");
        const Accessor *positions = index == KILN_NONE ? NULL : &document->accessors.items[index];
        left |= kiln_geometry_lock(mesh, p) || (positions && positions->format.component != COMPONENT_F32);
        was_quantized &= !positions || positions->view != KILN_NONE || !positions->data;
    }
    return left || was_quantized;
}

static void join_levels(QuantizePlan *plan, uint32_t a, uint32_t b) {
    if (a != KILN_NONE && b != KILN_NONE && !plan->is_left[a] && !plan->is_left[b]) {
        kiln_sets_join(plan->family_of, a, b);
    }
}

static void join_relatives(QuantizePlan *plan, uint32_t *user_of) {
    const Document *document = plan->document;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[m];
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            const uint32_t positions = kiln_attribute(mesh->primitives[p].attributes, "POSITION");
            if (positions != KILN_NONE) {
                user_of[positions] =
                    user_of[positions] == KILN_NONE ? m : kiln_sets_join(plan->family_of, m, user_of[positions]);
            }
        }
    }
    for (uint32_t node = 0; node < document->nodes.count; node++) {
        const uint32_t parent = plan->hierarchy.parents[node];
        if (plan->links[node].level && (parent == KILN_NONE || !plan->links[parent].level)) {
            join_levels(plan, document->nodes.items[node].mesh, document->nodes.items[plan->links[node].head].mesh);
        }
    }
    for (uint32_t i = 0; i < document->level_files.swap_count; i++) {
        const LevelSwap *swap = &document->level_files.swaps[i];
        join_levels(plan, swap->mesh, document->nodes.items[swap->node].mesh);
    }
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        plan->family_of[m] = kiln_sets_find(plan->family_of, m);
    }
}

static void note_drawing(QuantizePlan *plan, LevelSwap drawn, bool *is_drawn) {
    if (drawn.mesh == KILN_NONE) {
        return;
    }
    Family *family = kiln_mesh_family(plan, drawn.mesh);
    const double scale =
        kiln_quantize_drawn_scale(plan->document, plan->node_scales, drawn.node, drawn.skin, &plan->scratch);
    family->scale = KILN_MAX(scale, family->scale);
    is_drawn[drawn.mesh] = true;
    if (drawn.skin != KILN_NONE) {
        plan->skin_of[drawn.mesh] = drawn.skin;
    }
}

static void describe_families(QuantizePlan *plan, bool *is_drawn) {
    const Document *document = plan->document;
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        note_drawing(plan, (LevelSwap){0, n, node->mesh, node->skin}, is_drawn);
    }
    for (uint32_t i = 0; i < document->level_files.swap_count; i++) {
        note_drawing(plan, document->level_files.swaps[i], is_drawn);
    }
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        Family *family = kiln_mesh_family(plan, m);
        family->is_left |= plan->is_left[m];
        family->scale = is_drawn[m] ? family->scale : KILN_MAX(family->scale, 1);
    }
}

bool kiln_quantize_find_families(QuantizePlan *plan, kiln_strings skip, bool was_quantized) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    const uint32_t count = document->meshes.count;
    plan->hierarchy = kiln_hierarchy_build(document, scratch);
    plan->links = scratch->failed ? NULL : kiln_find_chains(document, &plan->hierarchy, scratch);
    const Roles *node_roles =
        scratch->failed ? NULL : kiln_find_node_roles(document, &plan->hierarchy, skip, (kiln_strings){0}, scratch);
    if (scratch->failed) {
        return false;
    }
    const Roles *roles = kiln_find_mesh_roles(document, node_roles, scratch);
    plan->node_scales = kiln_quantize_node_scales(plan);
    uint32_t *user_of = kiln_unset_indices(scratch, document->accessors.count);
    bool *is_drawn = KILN_ZEROED(scratch, bool, count);
    plan->is_left = KILN_ZEROED(scratch, bool, count);
    plan->is_hidden = KILN_ZEROED(scratch, bool, count);
    plan->family_of = kiln_sets_create(scratch, count);
    plan->families = KILN_ZEROED(scratch, Family, count);
    plan->skin_of = kiln_unset_indices(scratch, count);
    if (scratch->failed) {
        return false;
    }
    for (uint32_t m = 0; m < count; m++) {
        // An impostor's UVs are exact frame borders, and its cards only stand in for the model.
        plan->is_hidden[m] = kiln_is_impostor(document, m) || !kiln_is_drawn(roles[m]);
        plan->is_left[m] = plan->is_hidden[m] || !kiln_may_change_geometry(roles[m]) || kiln_is_shape(roles[m]) ||
                           must_be_left(document, &document->meshes.items[m], was_quantized);
    }
    join_relatives(plan, user_of);
    describe_families(plan, is_drawn);
    plan->members = kiln_buckets_create(scratch, plan->family_of, count, count);
    return !scratch->failed;
}
