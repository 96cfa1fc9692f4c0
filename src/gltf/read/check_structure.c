// Checks that every index leads somewhere, and that the nodes form trees.
#include "base/buckets.h"
#include "gltf/json.h"
#include "gltf/read/loader.h"
#include "gltf/references.h"

#include <stdio.h>

typedef struct ReferenceCheck {
    const Loader *loader;
    bool failed;
} ReferenceCheck;

static void refuse_reference(const Loader *loader, const Reference *reference, uint32_t count, const char *list) {
    const Place place = reference->holder == KIND_COUNT
                            ? KILN_WHOLE_FILE
                            : kiln_place(loader->document, reference->holder, reference->holder_index);
    const char *extension = reference->path && reference->path->extension ? reference->path->extension : NULL;
    char property[160];
    snprintf(property, sizeof property, "%s%s%.80s", extension ? extension : "", extension ? "/" : "",
             reference->property);
    if (reference->index == KILN_MALFORMED_INDEX) {
        kiln_diagnose(loader->report, CODE_REFERENCE_INVALID, place, "%s is not an index into %s", property, list);
    } else {
        kiln_diagnose(loader->report, CODE_REFERENCE_INVALID, place, "%s refers to %s/%u, but the file has %u of those",
                      property, list, reference->index, count);
    }
}

static uint32_t check_reference(void *context, const Reference *reference) {
    ReferenceCheck *check = context;
    const Document *document = check->loader->document;
    const bool own = reference->kind == KIND_COUNT;
    const char *list = own ? reference->path->own_list : kiln_kind_key(reference->kind);
    const uint32_t count = own ? (uint32_t)json_array_size(
                                     json_object_get(kiln_extension(document->rest, reference->path->extension), list))
                               : kiln_object_count(document, reference->kind);
    if (reference->index >= count && !check->failed) {
        check->failed = true;
        refuse_reference(check->loader, reference, count, list);
    }
    return reference->index;
}

static bool check_channels(const Loader *loader) {
    const Document *document = loader->document;
    for (uint32_t a = 0; a < document->animations.count; a++) {
        const Animation *animation = &document->animations.items[a];
        for (uint32_t c = 0; c < animation->channel_count; c++) {
            if (animation->channels[c].track >= animation->track_count) {
                return kiln_diagnose(loader->report, CODE_REFERENCE_INVALID, kiln_place(document, KIND_ANIMATION, a),
                                     "channel %u refers to sampler %u, but the animation has %u", c,
                                     animation->channels[c].track, animation->track_count);
            }
        }
    }
    return true;
}

static bool find_parents(const Loader *loader, uint32_t *parents) {
    const Document *document = loader->document;
    for (uint32_t parent = 0; parent < document->nodes.count; parent++) {
        const Indices children = document->nodes.items[parent].children;
        for (uint32_t i = 0; i < children.count; i++) {
            const uint32_t child = children.items[i];
            if (parents[child] != KILN_NONE) {
                return kiln_diagnose(loader->report, CODE_HIERARCHY_INVALID, kiln_place(document, KIND_NODE, child),
                                     "the node is listed as a child twice, by nodes %u and %u", parents[child], parent);
            }
            parents[child] = parent;
        }
    }
    return true;
}

// Climbs from each node until it meets a root or a node that an earlier climb has passed.
static bool check_for_loops(const Loader *loader, const uint32_t *parents, uint32_t *climbed_from) {
    for (uint32_t start = 0; start < loader->document->nodes.count; start++) {
        uint32_t node = start;
        for (; node != KILN_NONE && climbed_from[node] == KILN_NONE; node = parents[node]) {
            climbed_from[node] = start;
        }
        if (node != KILN_NONE && climbed_from[node] == start) {
            return kiln_diagnose(loader->report, CODE_HIERARCHY_INVALID, kiln_place(loader->document, KIND_NODE, node),
                                 "the node is its own ancestor: the hierarchy has a cycle");
        }
    }
    return true;
}

static void warn_of_false_roots(const Loader *loader, const uint32_t *parents, uint32_t *listed_by) {
    for (uint32_t scene = 0; scene < loader->document->scenes.count; scene++) {
        const Indices roots = loader->document->scenes.items[scene].nodes;
        for (uint32_t i = 0; i < roots.count; i++) {
            const uint32_t node = roots.items[i];
            if (parents[node] != KILN_NONE || listed_by[node] == scene) {
                kiln_diagnose(loader->report, CODE_SCENE_ROOTS_INVALID, kiln_place(loader->document, KIND_SCENE, scene),
                              "the scene lists node %u%s; kept as found without --fix", node,
                              listed_by[node] == scene ? " twice" : ", which has a parent");
                break;
            }
            listed_by[node] = scene;
        }
    }
}

bool kiln_check_structure(Loader *loader) {
    ReferenceCheck check = {.loader = loader};
    kiln_visit_references(loader->document, check_reference, &check);
    uint32_t *parents = kiln_unset_indices(&loader->scratch, loader->document->nodes.count);
    uint32_t *climbed_from = kiln_unset_indices(&loader->scratch, loader->document->nodes.count);
    uint32_t *listed_by = kiln_unset_indices(&loader->scratch, loader->document->nodes.count);
    const bool ok = !check.failed && !loader->scratch.failed && check_channels(loader) &&
                    find_parents(loader, parents) && check_for_loops(loader, parents, climbed_from);
    // `kiln check` and --fix have a finding of their own for this.
    if (ok && loader->report->finding_mode == FINDINGS_SILENT) {
        warn_of_false_roots(loader, parents, listed_by);
    }
    return ok;
}
