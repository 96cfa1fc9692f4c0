// The hierarchy: each node's space, which nodes are left out, and what the others hold.
#include "author/scene/pose.h"
#include "author/scene/scene.h"

// A flip root's half turn is often computed in floats.
#define FLIP_TOLERANCE 1e-6

typedef enum Fate {
    FATE_UNSEEN,
    FATE_ON_PATH,
    FATE_KEPT,
    FATE_DROPPED, // its children become roots
    FATE_MERGED,  // its parent takes its meshes
} Fate;

typedef struct Plan {
    Fate fate;
    kiln_scene_space space; // of its meshes and children
    bool has_children;
    bool is_inside_out; // its world transform in the file mirrors
    Transform transform;
    uint32_t number; // in the document
} Plan;

static uint32_t mesh_count(const kiln_scene_node *node) {
    return node->mesh == KILN_NONE ? 0 : node->mesh_count;
}

// The parent's plan is made.
static void plan_node(SceneExport *job, Plan *plans, uint32_t index) {
    const kiln_scene_node *node = &job->scene->nodes.items[index];
    const Plan *parent = node->parent == KILN_NONE ? NULL : &plans[node->parent];
    const bool is_flip_root = node->kind == KILN_SCENE_FLIP_ROOT;
    Plan *plan = &plans[index];
    plan->space = node->space ? node->space : parent ? parent->space : job->options.space;

    ScenePose pose = kiln_scene_pose(node);
    if (is_flip_root || kiln_space_is_left(plan->space)) {
        kiln_scene_pose_convert(&pose, job->options.mirror);
    }
    if (is_flip_root) {
        // The content stays unmirrored, so the root takes that mirror, which cancels its own.
        kiln_scene_pose_mirror_content(&pose, job->options.mirror);
        plan->space = KILN_SPACE_RIGHT_CCW;
    }
    if (!parent && job->options.up == KILN_SCENE_Z) {
        kiln_scene_pose_to_y_up(&pose);
    }
    plan->is_inside_out = (parent && parent->is_inside_out) != kiln_scene_pose_mirrors(&pose);

    if (is_flip_root && kiln_scene_pose_is_identity(&pose, FLIP_TOLERANCE)) {
        plan->fate = FATE_DROPPED;
    } else if (node->kind == KILN_SCENE_WRAPPER && mesh_count(node) && !plan->has_children && parent &&
               parent->fate == FATE_KEPT && kiln_scene_pose_is_identity(&pose, 0)) {
        plan->fate = FATE_MERGED;
    } else {
        plan->fate = FATE_KEPT;
        plan->transform = kiln_scene_pose_keep(&pose, kiln_document_arena(job->document));
    }
}

// Climbs from each node to the first that is planned, and plans on the way back down.
static bool plan_nodes(SceneExport *job, Plan *plans, uint32_t *path) {
    const kiln_scene *scene = job->scene;
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        if (scene->nodes.items[i].parent != KILN_NONE) {
            plans[scene->nodes.items[i].parent].has_children = true;
        }
    }
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        uint32_t length = 0;
        uint32_t at = i;
        for (; at != KILN_NONE && plans[at].fate == FATE_UNSEEN; at = scene->nodes.items[at].parent) {
            plans[at].fate = FATE_ON_PATH;
            path[length++] = at;
        }
        if (at != KILN_NONE && plans[at].fate == FATE_ON_PATH) {
            return kiln_diagnose(job->work->report, CODE_SCENE_CYCLE, KILN_SCENE_PLACE(scene, nodes, at),
                                 "it is its own ancestor");
        }
        while (length) {
            plan_node(job, plans, path[--length]);
        }
    }
    return true;
}

static bool add_kept_nodes(SceneExport *job, Plan *plans) {
    Document *document = job->document;
    Arena *arena = kiln_document_arena(document);
    if (!KILN_RESERVE(document->nodes, job->scene->nodes.count)) {
        return false;
    }
    for (uint32_t i = 0; i < job->scene->nodes.count; i++) {
        if (plans[i].fate == FATE_KEPT) {
            Node node = KILN_NEW_NODE(kiln_scene_keep_name(arena, job->scene->nodes.items[i].name));
            node.transform = plans[i].transform;
            plans[i].number = KILN_APPEND(document->nodes, node);
        }
    }
    const Scene scene = {.object = KILN_NEW_OBJECT(kiln_scene_keep_name(arena, job->options.name))};
    document->scene = KILN_ADD(document, scenes, scene);
    return !arena->failed;
}

static Indices *siblings_of(const SceneExport *job, const Plan *plans, uint32_t index) {
    const uint32_t parent = job->scene->nodes.items[index].parent;
    return parent == KILN_NONE || plans[parent].fate == FATE_DROPPED
               ? &job->document->scenes.items[0].nodes
               : &job->document->nodes.items[plans[parent].number].children;
}

static bool link_nodes(SceneExport *job, const Plan *plans) {
    for (uint32_t i = 0; i < job->scene->nodes.count; i++) {
        siblings_of(job, plans, i)->count += plans[i].fate == FATE_KEPT;
    }
    for (uint32_t i = 0; i < job->scene->nodes.count; i++) {
        Indices *siblings = siblings_of(job, plans, i);
        if (plans[i].fate != FATE_KEPT) {
            continue;
        }
        if (!siblings->items) {
            *siblings = (Indices){KILN_ALLOC(kiln_document_arena(job->document), uint32_t, siblings->count), 0};
        }
        if (!siblings->items) {
            return false;
        }
        siblings->items[siblings->count++] = plans[i].number;
    }
    return true;
}

static uint32_t holder_of(const SceneExport *job, const Plan *plans, uint32_t index) {
    return plans[plans[index].fate == FATE_MERGED ? job->scene->nodes.items[index].parent : index].number;
}

static const SceneDraws *gather_draws(SceneExport *job, const Plan *plans) {
    const kiln_scene *scene = job->scene;
    SceneDraws *lists = KILN_ZEROED(&job->scratch, SceneDraws, job->document->nodes.count + 1);
    for (uint32_t i = 0; lists && i < scene->nodes.count; i++) {
        uint32_t *count = &lists[holder_of(job, plans, i)].count;
        job->scratch.failed |= __builtin_add_overflow(*count, mesh_count(&scene->nodes.items[i]), count);
    }
    for (uint32_t i = 0; lists && i < job->document->nodes.count; i++) {
        lists[i] = (SceneDraws){KILN_ALLOC(&job->scratch, SceneDraw, lists[i].count), 0};
    }
    if (!lists || job->scratch.failed) {
        return NULL;
    }
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        SceneDraws *list = &lists[holder_of(job, plans, i)];
        const bool is_reversed =
            kiln_space_is_clockwise(plans[i].space) != (job->options.fixed_front_face && plans[i].is_inside_out);
        for (uint32_t k = 0; list->items && k < mesh_count(&scene->nodes.items[i]); k++) {
            list->items[list->count++] =
                (SceneDraw){scene->nodes.items[i].mesh + k, kiln_space_is_left(plans[i].space), is_reversed};
        }
    }
    return lists;
}

const SceneDraws *kiln_scene_write_nodes(SceneExport *job) {
    Plan *plans = KILN_ZEROED(&job->scratch, Plan, job->scene->nodes.count);
    uint32_t *path = KILN_ALLOC(&job->scratch, uint32_t, job->scene->nodes.count);
    const bool ok =
        plans && path && plan_nodes(job, plans, path) && add_kept_nodes(job, plans) && link_nodes(job, plans);
    return ok ? gather_draws(job, plans) : NULL;
}
