// Puts the transform that undoes a grid where nothing but the mesh feels it.
#include "gltf/accessor.h"
#include "gltf/references.h"
#include "passes/lod/channels.h"
#include "passes/quantize/plan.h"

static Matrix undoing(const Family *family) {
    const double s = family->step;
    return (Matrix){{s, 0, 0, 0, 0, s, 0, 0, 0, 0, s, 0, family->origin.x, family->origin.y, family->origin.z, 1}};
}

static void fold_into_node(Transform *transform, const Family *family, Arena *arena) {
    const Matrix local = kiln_local_matrix(transform);
    const Matrix inner = undoing(family);
    const Matrix both = kiln_matrix_multiply(&local, &inner);
    if (transform->matrix) {
        transform->matrix = KILN_COPY(arena, double, both.m, 16);
        return;
    }
    double scale[3];
    for (size_t c = 0; c < 3; c++) {
        scale[c] = (transform->scale ? transform->scale[c] : 1) * family->step;
    }
    transform->scale = KILN_COPY(arena, double, scale, 3);
    transform->translation = KILN_COPY(arena, double, both.m + 12, 3);
}

static void fold_into_skin(Document *document, Skin *skin, const Family *family, Arena *scratch) {
    const bool has_binds = skin->inverse_binds != KILN_NONE;
    const float *before =
        has_binds ? kiln_accessor_floats(&document->accessors.items[skin->inverse_binds], scratch) : NULL;
    float *after = KILN_ALLOC(kiln_document_arena(document), float, (size_t)skin->joints.count * 16);
    const Matrix inner = undoing(family);
    for (size_t j = 0; after && j < skin->joints.count; j++) {
        Matrix bind = KILN_IDENTITY;
        for (size_t i = 0; before && i < 16; i++) {
            bind.m[i] = before[j * 16 + i];
        }
        bind = kiln_matrix_multiply(&bind, &inner);
        for (size_t i = 0; i < 16; i++) {
            after[j * 16 + i] = (float)bind.m[i];
        }
    }
    Accessor binds = kiln_accessor_over(KILN_FLOATS(SHAPE_MAT4), skin->joints.count, after);
    if (has_binds) {
        kiln_accessor_inherit(&binds, &document->accessors.items[skin->inverse_binds]);
    }
    skin->inverse_binds = KILN_ADD(document, accessors, binds);
}

// Joints, levels and what a clip moves; being a child or a root does not count.
static uint32_t note_watched(void *context, const Reference *reference) {
    if (reference->kind == KIND_NODE && reference->holder != KIND_SCENE &&
        (reference->holder != KIND_NODE || reference->path)) {
        ((bool *)context)[reference->index] = true;
    }
    return reference->index;
}

static bool shows_only_its_mesh(const Node *node) {
    return !node->object.name && !json_object_size(node->object.rest) && !node->children.count &&
           node->camera == KILN_NONE;
}

static uint32_t hand_to_child(Document *document, uint32_t owner, const Family *family) {
    Arena *arena = kiln_document_arena(document);
    Node child = KILN_NEW_NODE(NULL);
    child.mesh = document->nodes.items[owner].mesh;
    child.weights = document->nodes.items[owner].weights;
    fold_into_node(&child.transform, family, arena);
    const uint32_t added = KILN_ADD(document, nodes, child);
    Node *node = &document->nodes.items[owner];
    uint32_t *children = KILN_ALLOC(arena, uint32_t, node->children.count + 1);
    if (children) {
        for (uint32_t i = 0; i < node->children.count; i++) {
            children[i] = node->children.items[i];
        }
        children[node->children.count] = added;
        node->children = (Indices){children, node->children.count + 1};
        node->mesh = KILN_NONE;
        node->weights = (Numbers){0};
    }
    return added;
}

static void place_nodes(QuantizePlan *plan, const bool *is_watched, Followers *heirs) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    for (uint32_t n = 0; !arena->failed && n < plan->hierarchy.count; n++) {
        Node *node = &document->nodes.items[n];
        const Family *family =
            node->mesh == KILN_NONE || node->skin != KILN_NONE ? NULL : &plan->families[plan->family_of[node->mesh]];
        if (!family || family->form != FORM_INTEGERS) {
            continue;
        }
        if (!is_watched[n] && shows_only_its_mesh(node)) {
            fold_into_node(&node->transform, family, arena);
        } else {
            heirs[n] = (Followers){.items = {hand_to_child(document, n, family)}, .count = 1};
        }
    }
}

bool kiln_quantize_place(QuantizePlan *plan) {
    Document *document = plan->document;
    bool *is_watched = KILN_ZEROED(&plan->scratch, bool, plan->hierarchy.count);
    Followers *heirs = KILN_ZEROED(&plan->scratch, Followers, plan->hierarchy.count);
    if (!is_watched || !heirs) {
        return false;
    }
    kiln_visit_references(document, note_watched, is_watched);
    place_nodes(plan, is_watched, heirs);
    kiln_copy_channels(document, KIND_NODE, heirs, plan->hierarchy.count, FOLLOW_WEIGHTS_INSTEAD);
    LevelFiles *files = &document->level_files;
    files->swaps =
        files->swap_count ? KILN_COPY(kiln_document_arena(document), LevelSwap, files->swaps, files->swap_count) : NULL;
    for (uint32_t i = 0; files->swaps && i < files->swap_count; i++) {
        const Followers *heir = &heirs[files->swaps[i].node];
        files->swaps[i].node = heir->count ? heir->items[0] : files->swaps[i].node;
    }
    for (uint32_t s = 0; s < document->skins.count; s++) {
        const uint32_t family = plan->family_of_skin[s];
        if (family != KILN_NONE && plan->families[family].form == FORM_INTEGERS) {
            fold_into_skin(document, &document->skins.items[s], &plan->families[family], &plan->scratch);
        }
    }
    return !plan->scratch.failed && !kiln_document_arena(document)->failed;
}
