// The joints and weights of the meshes that skins deform.
#include "base/buckets.h"
#include "base/hash.h"
#include "passes/doctor/data/data.h"

#include <math.h>
#include <string.h>

typedef struct Skinned {
    uint32_t mesh;
    uint32_t primitive;
    uint32_t joint_count; // of the smallest skin that deforms it
    uint32_t set_count;
    uint32_t *accessors; // joints, then weights, of each set
    uint32_t first;      // with the same accessors and joint count, which is examined for all
    uint32_t faulty;
    const char *fault; // the first
    bool is_mended;
} Skinned;

typedef struct WeightExam {
    const Document *document;
    Skinned *items;
    uint32_t count;
} WeightExam;

// The sets of a primitive side by side.
typedef struct Influences {
    float *joints;
    float *weights;
    size_t width;
    size_t count;
    uint32_t joint_count;
    uint32_t *seen; // for each joint, the last vertex that gave it weight
} Influences;

static Influences read_influences(const Document *document, const Skinned *skinned, Arena *scratch) {
    const size_t count = document->accessors.items[skinned->accessors[0]].count;
    const size_t width = (size_t)skinned->set_count * 4;
    const Influences all = {KILN_ALLOC(scratch, float, count *width),
                            KILN_ALLOC(scratch, float, count *width),
                            width,
                            count,
                            skinned->joint_count,
                            kiln_unset_indices(scratch, skinned->joint_count)};
    for (size_t a = 0; a < (size_t)skinned->set_count * 2; a++) {
        const float *values = kiln_accessor_floats(&document->accessors.items[skinned->accessors[a]], scratch);
        for (size_t v = 0; !scratch->failed && v < count; v++) {
            memcpy((a % 2 ? all.weights : all.joints) + v * width + a / 2 * 4, values + v * 4, 4 * sizeof(float));
        }
    }
    return all;
}

static bool is_joint(const Influences *all, float joint) {
    return joint >= 0 && joint < (float)all->joint_count;
}

// The tolerance is glTF's: 2e-7 for each weight.
static const char *fault_of_vertex(const Influences *all, uint32_t vertex) {
    float sum = 0;
    double tolerance = 0;
    for (size_t i = vertex * all->width; i < (vertex + 1) * all->width; i++) {
        if (!is_joint(all, all->joints[i])) {
            return "names a joint that the skin lacks";
        }
        if (all->weights[i] == 0) {
            continue;
        }
        uint32_t *seen = &all->seen[(uint32_t)all->joints[i]];
        if (all->weights[i] < 0 || *seen == vertex) {
            return all->weights[i] < 0 ? "has a negative weight" : "gives weight to one joint twice";
        }
        *seen = vertex;
        sum += all->weights[i];
        tolerance += 2e-7;
    }
    return fabsf(sum - 1) > tolerance ? "has weights that do not sum to one" : NULL;
}

static bool scan_skinned(void *context, size_t index, Arena *results) {
    const WeightExam *exam = context;
    Skinned *skinned = &exam->items[index];
    if (skinned->first != index) {
        return true;
    }
    Arena scratch = {0};
    const Influences all = read_influences(exam->document, skinned, &scratch);
    for (uint32_t v = 0; !scratch.failed && v < all.count; v++) {
        const char *fault = fault_of_vertex(&all, v);
        if (fault && skinned->faulty++ == 0) {
            skinned->fault = fault;
        }
    }
    results->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return true;
}

static size_t weigh_skinned(const void *context, size_t index) {
    const WeightExam *exam = context;
    return exam->document->accessors.items[exam->items[index].accessors[0]].count / 8;
}

// Drops what cannot count, and adds up the weights of a repeated joint. Returns the sum.
static double tidy_vertex(const Influences *all, float *joints, float *weights) {
    double sum = 0;
    for (size_t i = 0; i < all->width; i++) {
        weights[i] = is_joint(all, joints[i]) && weights[i] > 0 ? fminf(weights[i], 1e30F) : 0;
        joints[i] = is_joint(all, joints[i]) ? joints[i] : 0;
        sum += weights[i];
        for (size_t other = 0; other < i; other++) {
            if (weights[other] > 0 && joints[other] == joints[i]) {
                weights[other] += weights[i];
                weights[i] = 0;
            }
        }
    }
    return sum;
}

// Weights become whole numbers of `steps`, so their sum is exact. A vertex without any follows its first joint.
static void mend_vertex(const Influences *all, size_t vertex, double steps) {
    float *joints = all->joints + vertex * all->width;
    float *weights = all->weights + vertex * all->width;
    const double sum = tidy_vertex(all, joints, weights);
    double running = 0;
    double given = 0;
    for (size_t i = 0; i < all->width; i++) {
        running += weights[i];
        const double due = sum > 0 && running < sum * (1 - 1e-7) ? round(running / sum * steps) : steps;
        weights[i] = (float)((due - given) / steps);
        joints[i] = weights[i] > 0 ? joints[i] : 0;
        given = due;
    }
}

// That of all the sets, or floats if they differ.
static Format weight_format(const Document *document, const Skinned *skinned) {
    const Format format = document->accessors.items[skinned->accessors[1]].format;
    for (size_t set = 1; set < skinned->set_count; set++) {
        if (!kiln_same_format(format, document->accessors.items[skinned->accessors[set * 2 + 1]].format)) {
            return KILN_FLOATS(SHAPE_VEC4);
        }
    }
    return format;
}

static void mend_skinned(Document *document, Skinned *skinned) {
    Arena scratch = {0};
    Arena *arena = kiln_document_arena(document);
    const Influences all = read_influences(document, skinned, &scratch);
    float *values = KILN_ALLOC(&scratch, float, all.count * 4);
    const Format format = weight_format(document, skinned);
    const double steps = format.component == COMPONENT_U8 ? 255 : format.component == COMPONENT_U16 ? 65535 : 1 << 24;
    for (uint32_t v = 0; !scratch.failed && v < all.count; v++) {
        if (fault_of_vertex(&all, v)) {
            mend_vertex(&all, v, steps);
        }
    }
    for (size_t a = 0; !scratch.failed && a < (size_t)skinned->set_count * 2; a++) {
        for (size_t v = 0; v < all.count; v++) {
            memcpy(values + v * 4, (a % 2 ? all.weights : all.joints) + v * all.width + a / 2 * 4, 4 * sizeof(float));
        }
        const Accessor *source = &document->accessors.items[skinned->accessors[a]];
        const Accessor heir = kiln_store_values(source, a % 2 ? format : source->format, values, arena);
        skinned->accessors[a] = KILN_ADD(document, accessors, heir);
    }
    arena->failed |= scratch.failed;
    skinned->is_mended = true;
    kiln_arena_free(&scratch);
}

static void adopt_accessors(const Document *document, const Skinned *skinned, const uint32_t *accessors) {
    const Attributes attributes = document->meshes.items[skinned->mesh].primitives[skinned->primitive].attributes;
    for (uint32_t i = 0; i < attributes.count; i++) {
        uint32_t set;
        const Meaning meaning = kiln_attribute_meaning(attributes.items[i].name, &set);
        if ((meaning == MEANING_JOINTS || meaning == MEANING_WEIGHTS) && set < skinned->set_count) {
            attributes.items[i].accessor = accessors[set * 2 + (meaning == MEANING_WEIGHTS)];
        }
    }
}

static bool same_skinned(const void *context, uint32_t a, uint32_t b) {
    const Skinned *items = context;
    return items[a].joint_count == items[b].joint_count && items[a].set_count == items[b].set_count &&
           memcmp(items[a].accessors, items[b].accessors, sizeof(uint32_t) * 2 * items[a].set_count) == 0;
}

static void list_sets(Attributes attributes, Skinned *skinned, Arena *scratch) {
    skinned->accessors = KILN_ALLOC(scratch, uint32_t, (size_t)attributes.count + 2);
    for (uint32_t *pair = skinned->accessors; pair; pair += 2, skinned->set_count++) {
        pair[0] = kiln_attribute_of_set(attributes, "JOINTS", skinned->set_count);
        pair[1] = kiln_attribute_of_set(attributes, "WEIGHTS", skinned->set_count);
        if (pair[0] == KILN_NONE || pair[1] == KILN_NONE) {
            return;
        }
    }
}

static WeightExam list_skinned(const Document *document, Arena *scratch) {
    uint32_t *joint_counts = kiln_unset_indices(scratch, document->meshes.count);
    size_t capacity = 0;
    for (uint32_t i = 0; joint_counts && i < document->nodes.count; i++) {
        const Node *node = &document->nodes.items[i];
        if (node->mesh != KILN_NONE && node->skin != KILN_NONE && document->skins.items[node->skin].joints.count) {
            capacity += joint_counts[node->mesh] == KILN_NONE ? document->meshes.items[node->mesh].primitive_count : 0;
            joint_counts[node->mesh] =
                KILN_MIN(joint_counts[node->mesh], document->skins.items[node->skin].joints.count);
        }
    }
    WeightExam exam = {document, KILN_ALLOC(scratch, Skinned, capacity), 0};
    IndexSet set = kiln_index_set_create(scratch, capacity);
    for (uint32_t m = 0; joint_counts && !scratch->failed && m < document->meshes.count; m++) {
        for (uint32_t p = 0; joint_counts[m] != KILN_NONE && p < document->meshes.items[m].primitive_count; p++) {
            Skinned *skinned = &exam.items[exam.count];
            *skinned = (Skinned){.mesh = m, .primitive = p, .joint_count = joint_counts[m]};
            list_sets(document->meshes.items[m].primitives[p].attributes, skinned, scratch);
            if (skinned->set_count) {
                const uint64_t hash = kiln_hash(skinned->accessors, 2 * sizeof(uint32_t), skinned->joint_count);
                skinned->first = kiln_index_set_intern(&set, exam.count++, hash, same_skinned, exam.items);
            }
        }
    }
    return exam;
}

bool kiln_examine_weights(const Exam *exam, Arena *scratch) {
    WeightExam weights = list_skinned(exam->document, scratch);
    const Jobs jobs = {"check", weights.count, scan_skinned, &weights, .weight = weigh_skinned};
    if (scratch->failed || !kiln_work_run(exam->work, &jobs, scratch)) {
        return false;
    }
    for (uint32_t i = 0; i < weights.count; i++) {
        Skinned *skinned = &weights.items[i];
        if (skinned->faulty &&
            kiln_find(exam->report, CODE_WEIGHTS_INVALID,
                      kiln_primitive_place(exam->document, skinned->mesh, skinned->primitive, scratch),
                      "a vertex %s (vertices with faulty joints or weights: %u)", skinned->fault, skinned->faulty)) {
            mend_skinned(exam->document, skinned);
        }
        if (weights.items[skinned->first].is_mended) {
            adopt_accessors(exam->document, skinned, weights.items[skinned->first].accessors);
        }
    }
    return true;
}
