// Objects that hold nothing, and accessors that serve two ends.
#include "base/buckets.h"
#include "check/structure/parts.h"
#include "gltf/accessor.h"
#include "gltf/compact.h"
#include "gltf/references.h"

// An empty target may not go, since weights count on its place. It gets displacements of zero.
static void examine_targets(const Checker *checker, Place place, uint32_t number, const Primitive *primitive) {
    static const double ZEROS[3] = {0};
    Document *document = checker->document;
    const uint32_t positions = kiln_attribute(primitive->attributes, "POSITION");
    for (uint32_t t = 0; t < primitive->target_count; t++) {
        if (primitive->targets[t].count) {
            continue;
        }
        if (positions == KILN_NONE) {
            kiln_find_blocking(checker->report, CODE_ENTRY_EMPTY, place, "morph target %u of primitive %u is empty", t,
                               number);
        } else if (kiln_find(checker->report, CODE_ENTRY_EMPTY, place, "morph target %u of primitive %u is empty", t,
                             number)) {
            Accessor zeros =
                kiln_accessor_over(KILN_FLOATS(SHAPE_VEC3), document->accessors.items[positions].count, NULL);
            zeros.min = zeros.max = ZEROS;
            kiln_attribute_set(&primitive->targets[t], "POSITION", KILN_ADD(document, accessors, zeros),
                               kiln_document_arena(document));
        }
    }
}

static void examine_primitives(const Checker *checker, uint32_t index) {
    Mesh *mesh = &checker->document->meshes.items[index];
    const Place place = kiln_place(checker->document, KIND_MESH, index);
    uint32_t kept = 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        if (mesh->primitives[p].attributes.count == 0 &&
            kiln_find(checker->report, CODE_ENTRY_EMPTY, place, "primitive %u has no attributes", p)) {
            continue;
        }
        examine_targets(checker, place, p, &mesh->primitives[p]);
        if (kept++ != p) {
            mesh->primitives[kept - 1] = mesh->primitives[p];
        }
    }
    if (kept != mesh->primitive_count) {
        mesh->primitive_count = kept;
    }
}

// What the object has none of, or NULL.
static const char *lack_of(const Document *document, Kind kind, uint32_t index) {
    switch (kind) {
    case KIND_MESH: return document->meshes.items[index].primitive_count ? NULL : "primitives";
    case KIND_SKIN: return document->skins.items[index].joints.count ? NULL : "joints";
    default: return document->animations.items[index].channel_count ? NULL : "channels";
    }
}

static void examine_bare_nodes(const Checker *checker) {
    for (uint32_t i = 0; i < checker->document->nodes.count; i++) {
        Node *node = &checker->document->nodes.items[i];
        if (node->mesh == KILN_NONE && (node->skin != KILN_NONE || node->weights.count) &&
            kiln_find(checker->report, CODE_ENTRY_EMPTY, kiln_place(checker->document, KIND_NODE, i),
                      "the node has %s, but no mesh", node->weights.count ? "morph weights" : "a skin")) {
            node->skin = KILN_NONE;
            node->weights = (Numbers){0};
        }
    }
}

static void examine_list(const Checker *checker, Kind kind, Arena *scratch) {
    Document *document = checker->document;
    const uint32_t count = kiln_object_count(document, kind);
    uint32_t *table = kiln_unset_indices(scratch, count);
    uint32_t kept = 0;
    for (uint32_t i = 0; table && i < count; i++) {
        const char *lack = lack_of(document, kind, i);
        const Place place = kiln_place(document, kind, i);
        if (lack && document->frozen) {
            kiln_find_blocking(checker->report, CODE_ENTRY_EMPTY, place,
                               "the %s has no %s, and an unknown extension may count on its index",
                               kiln_kind_word(kind), lack);
        } else if (lack && kiln_find(checker->report, CODE_ENTRY_EMPTY, place, "the %s has no %s", kiln_kind_word(kind),
                                     lack)) {
            continue;
        }
        table[i] = kept++;
    }
    if (table && kept < count) {
        kiln_remove_objects(document, kind, table, kept);
    }
}

void kiln_examine_empty_objects(const Checker *checker, Arena *scratch) {
    for (uint32_t i = 0; i < checker->document->meshes.count; i++) {
        examine_primitives(checker, i);
    }
    examine_list(checker, KIND_ANIMATION, scratch);
    examine_list(checker, KIND_SKIN, scratch);
    examine_list(checker, KIND_MESH, scratch);
    examine_bare_nodes(checker);
}

typedef struct Uses {
    Usage first;
    uint32_t copies[USAGE_KEY_VALUES + 1]; // for each other usage, 1 + the accessor that serves it
} Uses;

typedef struct UseSearch {
    const Checker *checker;
    Uses *uses;
} UseSearch;

static uint32_t separate_use(void *context, const Reference *reference) {
    static const char *const WORDS[] = {"", "vertices", "indices", "inverse bind matrices", "key times", "key values"};
    const UseSearch *search = context;
    if (reference->kind != KIND_ACCESSOR || reference->path) {
        return reference->index;
    }
    Document *document = search->checker->document;
    Uses *uses = &search->uses[reference->index];
    const Usage usage = KILN_MIN(reference->usage, USAGE_KEY_VALUES);
    uses->first = uses->first ? uses->first : usage;
    if (usage != uses->first && !uses->copies[usage]) {
        Accessor copy = document->accessors.items[reference->index];
        copy.object.origin = copy.view = KILN_NONE;
        const bool repairs = kiln_find(search->checker->report, CODE_LAYOUT_INVALID,
                                       kiln_place(document, KIND_ACCESSOR, reference->index),
                                       "the accessor serves as both %s and %s", WORDS[uses->first], WORDS[usage]);
        uses->copies[usage] = 1 + (repairs ? KILN_ADD(document, accessors, copy) : reference->index);
    }
    return uses->copies[usage] ? uses->copies[usage] - 1 : reference->index;
}

void kiln_examine_shared_accessors(const Checker *checker, Arena *scratch) {
    UseSearch search = {checker, KILN_ZEROED(scratch, Uses, checker->document->accessors.count)};
    if (search.uses) {
        kiln_visit_references(checker->document, separate_use, &search);
    }
}
