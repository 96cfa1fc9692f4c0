// Checks that skins and morph weights agree with the meshes that they deform.
#include "base/hash.h"
#include "gltf/primitive.h"
#include "gltf/read/loader.h"
#include "gltf/read/scan_values.h"

#include <stdlib.h>
#include <string.h>

typedef struct Weighted {
    const Primitive *primitive;
    uint32_t mesh;
    uint32_t same_as; // the first with the same joints and weights, which is scanned for all
    uint32_t joints_needed;
} Weighted;

typedef struct SkinCheck {
    const Loader *loader;
    KILN_ARRAY(Weighted) weighted;
} SkinCheck;

static bool check_skins(const Loader *loader) {
    for (uint32_t i = 0; i < loader->document->skins.count; i++) {
        const Skin *skin = &loader->document->skins.items[i];
        const Accessor *binds =
            skin->inverse_binds == KILN_NONE ? NULL : &loader->document->accessors.items[skin->inverse_binds];
        if (binds && (binds->format.shape != SHAPE_MAT4 || binds->count < skin->joints.count)) {
            return kiln_diagnose(loader->report, CODE_DATA_INCONSISTENT, kiln_place(loader->document, KIND_SKIN, i),
                                 "its %u joints need as many inverse bind matrices, but accessor %u holds %u of %s",
                                 skin->joints.count, skin->inverse_binds, binds->count,
                                 kiln_shape_name(binds->format.shape));
        }
    }
    return true;
}

static bool is_skinning(const char *attribute) {
    return kiln_text_starts(attribute, "JOINTS_") || kiln_text_starts(attribute, "WEIGHTS_");
}

static bool skinning_is_within(Attributes some, Attributes all) {
    for (uint32_t i = 0; i < some.count; i++) {
        if (is_skinning(some.items[i].name) && kiln_attribute(all, some.items[i].name) != some.items[i].accessor) {
            return false;
        }
    }
    return true;
}

static bool same_skinning(const void *context, uint32_t a, uint32_t b) {
    const Weighted *weighted = context;
    const Attributes first = weighted[a].primitive->attributes;
    const Attributes second = weighted[b].primitive->attributes;
    return skinning_is_within(first, second) && skinning_is_within(second, first);
}

static bool list_weighted(SkinCheck *check, Arena *scratch) {
    const Document *document = check->loader->document;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        for (uint32_t p = 0; p < document->meshes.items[m].primitive_count; p++) {
            const Primitive *primitive = &document->meshes.items[m].primitives[p];
            if (kiln_attribute(primitive->attributes, "WEIGHTS_0") != KILN_NONE &&
                !KILN_PUSH(check->weighted, (Weighted){primitive, .mesh = m})) {
                return false;
            }
        }
    }
    IndexSet distinct = kiln_index_set_create(scratch, check->weighted.count);
    for (uint32_t i = 0; !scratch->failed && i < check->weighted.count; i++) {
        const Attributes attributes = check->weighted.items[i].primitive->attributes;
        const uint32_t key[] = {kiln_attribute(attributes, "JOINTS_0"), kiln_attribute(attributes, "WEIGHTS_0")};
        check->weighted.items[i].same_as =
            kiln_index_set_intern(&distinct, i, kiln_hash(key, sizeof key, 0), same_skinning, check->weighted.items);
    }
    return !scratch->failed;
}

static bool scan_weighted(void *context, size_t index, Arena *results) {
    const SkinCheck *check = context;
    Weighted *weighted = &check->weighted.items[index];
    Arena scratch = {0};
    if (weighted->same_as == index) {
        weighted->joints_needed = kiln_joints_needed(check->loader->document, weighted->primitive, &scratch);
    }
    results->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return true;
}

static size_t weigh(const void *context, size_t index) {
    const SkinCheck *check = context;
    return kiln_vertex_count(check->loader->document, check->weighted.items[index].primitive) / 8;
}

static bool check_joints(const SkinCheck *check, Arena *scratch) {
    const Loader *loader = check->loader;
    const Document *document = loader->document;
    uint32_t *needed = KILN_ZEROED(scratch, uint32_t, document->meshes.count);
    for (uint32_t i = 0; needed && i < check->weighted.count; i++) {
        const Weighted *weighted = &check->weighted.items[i];
        needed[weighted->mesh] =
            KILN_MAX(needed[weighted->mesh], check->weighted.items[weighted->same_as].joints_needed);
    }
    for (uint32_t i = 0; needed && i < document->nodes.count; i++) {
        const Node *node = &document->nodes.items[i];
        const uint32_t present = node->skin == KILN_NONE ? KILN_NONE : document->skins.items[node->skin].joints.count;
        if (node->mesh != KILN_NONE && needed[node->mesh] > present) {
            return kiln_diagnose(loader->report, CODE_DATA_INCONSISTENT, kiln_place(document, KIND_NODE, i),
                                 "mesh %u gives weight to joint %u, but skin %u has only %u joint%s", node->mesh,
                                 needed[node->mesh] - 1, node->skin, present, kiln_plural(present));
        }
    }
    return needed;
}

static uint32_t target_count(const Document *document, uint32_t mesh) {
    return mesh != KILN_NONE && document->meshes.items[mesh].primitive_count
               ? document->meshes.items[mesh].primitives[0].target_count
               : 0;
}

// Weights without any targets are harmless, and are left to a validator.
static bool check_weight_count(const Loader *loader, Kind kind, uint32_t index, uint32_t mesh, size_t count) {
    const uint32_t targets = target_count(loader->document, mesh);
    return !targets || count == targets ||
           kiln_diagnose(loader->report, CODE_DATA_INCONSISTENT, kiln_place(loader->document, kind, index),
                         "mesh %u has %u morph target%s, and this has %zu for it", mesh, targets, kiln_plural(targets),
                         count);
}

static bool check_morph_channels(const Loader *loader, uint32_t index) {
    const Document *document = loader->document;
    const Animation *animation = &document->animations.items[index];
    for (uint32_t c = 0; c < animation->channel_count; c++) {
        const Channel *channel = &animation->channels[c];
        const Track *track = &animation->tracks[channel->track];
        const size_t keys = (size_t)document->accessors.items[track->times].count *
                            (track->interpolation == INTERPOLATION_CUBIC ? 3 : 1);
        if (channel->node != KILN_NONE && strcmp(channel->path, "weights") == 0 &&
            track->interpolation != INTERPOLATION_OTHER &&
            !check_weight_count(loader, KIND_ANIMATION, index, document->nodes.items[channel->node].mesh,
                                document->accessors.items[track->values].count / keys)) {
            return false;
        }
    }
    return true;
}

static bool check_morphs(const Loader *loader) {
    const Document *document = loader->document;
    bool ok = true;
    for (uint32_t m = 0; ok && m < document->meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[m];
        ok = !mesh->weights.count || check_weight_count(loader, KIND_MESH, m, m, mesh->weights.count);
    }
    for (uint32_t n = 0; ok && n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        ok = !node->weights.count || check_weight_count(loader, KIND_NODE, n, node->mesh, node->weights.count);
    }
    for (uint32_t a = 0; ok && a < document->animations.count; a++) {
        ok = check_morph_channels(loader, a);
    }
    return ok;
}

bool kiln_check_deformation(Loader *loader) {
    SkinCheck check = {.loader = loader};
    const bool ok =
        check_morphs(loader) && check_skins(loader) && list_weighted(&check, &loader->scratch) &&
        kiln_work_run(loader->work,
                      &(Jobs){check.weighted.count, scan_weighted, &check, .weight = weigh, .stage = "check"},
                      &loader->scratch) &&
        check_joints(&check, &loader->scratch);
    kiln_heap_free(check.weighted.items);
    return ok;
}
