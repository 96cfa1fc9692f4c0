// Finds the skins with too many joints, and brings them under the limit.
#include "check/check.h"
#include "gltf/clone.h"
#include "query/skinning/drift.h"
#include "query/skinning/fitting.h"

static const TableShape SKINS = {
    "skins", false, {"skin", "name", "jointsBefore", "jointsAfter", "unweighted", "folded", "error"}};

typedef struct Refit {
    const Checker *checker;
    Rig rig;
    SceneView scene;
    uint32_t *users;   // for each mesh, the skinned nodes that draw it
    uint32_t *own;     // and how many of those have the skin at hand
    uint32_t *mesh_of; // and what they are to draw
} Refit;

static void fold_mesh(Document *document, const Mesh *mesh, uint32_t joint_count, const Folding *folding) {
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        Arena scratch = {0};
        const Influences influences = kiln_influences_read_all(document, &mesh->primitives[p], joint_count, &scratch);
        if (!scratch.failed && influences.width) {
            kiln_influences_fold(&influences, folding->table);
            kiln_influences_store(document, &influences, &mesh->primitives[p]);
        }
        kiln_document_arena(document)->failed |= !kiln_arena_finish(&scratch);
    }
}

// A mesh that another skin deforms too is copied, since its joint numbers change.
static void commit(const Refit *refit, uint32_t skin, Indices meshes, const Folding *folding) {
    Document *document = refit->checker->document;
    const Arena *arena = kiln_document_arena(document);
    const Skin full = document->skins.items[skin];
    for (uint32_t i = 0; !arena->failed && i < meshes.count; i++) {
        const uint32_t m = meshes.items[i];
        refit->users[m] -= refit->own[m];
        refit->own[m] = 0;
        refit->mesh_of[m] = m;
        if (refit->users[m]) {
            Mesh copy = kiln_clone_mesh(document->storage, &document->meshes.items[m]);
            copy.object.origin = KILN_NONE;
            refit->mesh_of[m] = KILN_ADD(document, meshes, copy);
        }
        if (!arena->failed) {
            fold_mesh(document, &document->meshes.items[refit->mesh_of[m]], full.joints.count, folding);
        }
    }
    for (uint32_t i = 0; !arena->failed && i < kiln_bucket_size(&refit->rig.nodes_of_skin, skin); i++) {
        Node *node = &document->nodes.items[kiln_bucket(&refit->rig.nodes_of_skin, skin)[i]];
        node->mesh = refit->mesh_of[node->mesh];
    }
    if (kiln_folding_add_skin(document, skin, folding, NULL) != KILN_NONE) {
        document->skins.items[skin] = document->skins.items[--document->skins.count];
        document->skins.items[skin].object = full.object;
    }
}

static Indices list_meshes(const Refit *refit, uint32_t skin, Arena *arena) {
    const uint32_t count = kiln_bucket_size(&refit->rig.nodes_of_skin, skin);
    Indices meshes = {.items = KILN_ALLOC(arena, uint32_t, count)};
    for (uint32_t i = 0; meshes.items && i < count; i++) {
        const uint32_t mesh =
            refit->checker->document->nodes.items[kiln_bucket(&refit->rig.nodes_of_skin, skin)[i]].mesh;
        if (refit->own[mesh]++ == 0) {
            meshes.items[meshes.count++] = mesh;
        }
    }
    return meshes;
}

static bool refit_skin(const Refit *refit, uint32_t skin) {
    const Checker *checker = refit->checker;
    const Place place = kiln_place(checker->document, KIND_SKIN, skin);
    Arena scratch = {0};
    const Indices meshes = list_meshes(refit, skin, &scratch);
    const Poses poses = kiln_poses_sample(&refit->rig, skin, &scratch);
    const Skinned skinned = kiln_skinned_read(checker->document, meshes, poses.joint_count, &scratch);
    const JointFitting fitting =
        scratch.failed ? (JointFitting){0} : kiln_fit_joints(&skinned, &poses, checker->limits->max_joints, &scratch);
    const double error = fitting.folded && !scratch.failed
                             ? kiln_folding_drift(&refit->rig, skin, &skinned, &poses, &fitting.folding, &scratch)
                             : 0;
    if (!scratch.failed &&
        kiln_find(checker->report, CODE_TOO_MANY_JOINTS, place,
                  "the skin has %u joints, and the limit is %u: dropping %u without weight and folding %u moves "
                  "vertices by up to %.3g m",
                  poses.joint_count, checker->limits->max_joints, fitting.dropped, fitting.folded, error)) {
        const Cell cells[] = {KILN_NUMBER(skin),
                              KILN_TEXT(place.name),
                              KILN_NUMBER(poses.joint_count),
                              KILN_NUMBER(fitting.folding.kept.count),
                              KILN_NUMBER(fitting.dropped),
                              KILN_NUMBER(fitting.folded),
                              KILN_NUMBER(error)};
        kiln_report_add_row(checker->report, &SKINS, cells);
        commit(refit, skin, meshes, &fitting.folding);
    }
    return kiln_arena_finish(&scratch) && !kiln_document_arena(checker->document)->failed;
}

static bool prepare(const Checker *checker, Arena *arena, Refit *refit) {
    const Document *document = checker->document;
    *refit = (Refit){checker, .scene = kiln_scene_view(document, (SceneRequest){.parts = SCENE_WORLD}, arena),
                     .users = KILN_ZEROED(arena, uint32_t, document->meshes.count),
                     .own = KILN_ZEROED(arena, uint32_t, document->meshes.count),
                     .mesh_of = KILN_ALLOC(arena, uint32_t, document->meshes.count)};
    refit->rig = kiln_rig_build(&refit->scene, arena);
    for (uint32_t n = 0; !arena->failed && n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        if (node->mesh != KILN_NONE && node->skin != KILN_NONE) {
            refit->users[node->mesh]++;
        }
    }
    return !arena->failed && refit->rig.nodes_of_skin.starts;
}

bool kiln_examine_joints(const Checker *checker) {
    Arena scratch = {0};
    Refit refit = {0};
    bool ok = true;
    for (uint32_t s = 0; ok && s < checker->document->skins.count; s++) {
        const uint32_t count = checker->document->skins.items[s].joints.count;
        if (count <= checker->limits->max_joints) {
            continue;
        }
        // Only a repair is worth planning, for the error that its finding states.
        if (checker->report->finding_mode != FINDINGS_FIXING) {
            kiln_find(checker->report, CODE_TOO_MANY_JOINTS, kiln_place(checker->document, KIND_SKIN, s),
                      "the skin has %u joints, and the limit is %u", count, checker->limits->max_joints);
            continue;
        }
        ok = (refit.checker || prepare(checker, &scratch, &refit)) && refit_skin(&refit, s);
    }
    kiln_arena_free(&scratch);
    return ok;
}
