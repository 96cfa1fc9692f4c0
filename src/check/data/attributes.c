// Which attributes a primitive has: their names, their numbers, and those that its material, skin and targets need.
#include "check/data/data.h"
#include "gltf/json.h"
#include "gltf/references.h"

#include <string.h>

// Numbered sets beyond this are not made up to fill a gap.
enum {
    MAX_SETS = 32
};

typedef struct Subject {
    const Checker *checker;
    Document *document;
    Primitive *primitive;
    Place place;
    Arena *arena; // the document's
} Subject;

Place kiln_primitive_place(const Document *document, uint32_t mesh, uint32_t primitive, Arena *scratch) {
    Place place = kiln_place(document, KIND_MESH, mesh);
    place.below = kiln_arena_format(scratch, "/primitives/%u", primitive);
    return place;
}

void kiln_attribute_remove(Attributes *attributes, const char *name, Arena *arena) {
    Attributes kept = {.items = KILN_ALLOC(arena, Attribute, attributes->count)};
    for (uint32_t i = 0; kept.items && i < attributes->count; i++) {
        if (strcmp(attributes->items[i].name, name) != 0) {
            kept.items[kept.count++] = attributes->items[i];
        }
    }
    *attributes = kept.items ? kept : *attributes;
}

static void rename_attribute(const Subject *subject, const char *from, const char *to) {
    for (uint32_t set = 0; from && to && set <= subject->primitive->target_count; set++) {
        const Attributes attributes = set ? subject->primitive->targets[set - 1] : subject->primitive->attributes;
        for (uint32_t i = 0; i < attributes.count; i++) {
            attributes.items[i].name = strcmp(attributes.items[i].name, from) == 0 ? to : attributes.items[i].name;
        }
    }
}

static void make_custom(const Subject *subject, const char *name) {
    const char *custom = name;
    while (custom && kiln_attribute(subject->primitive->attributes, custom) != KILN_NONE) {
        custom = kiln_arena_format(subject->arena, "_%s", custom);
    }
    rename_attribute(subject, name, custom);
}

// An extension's own attributes, as in KHR_gaussian_splatting:SCALE, are allowed where it is declared.
static bool is_of_extension(const Document *document, const char *name) {
    for (uint32_t i = 0; i < document->extensions_used.count; i++) {
        const char *extension = document->extensions_used.items[i];
        if (strncmp(name, extension, strlen(extension)) == 0 && name[strlen(extension)] == ':') {
            return true;
        }
    }
    return false;
}

static void examine_names(const Subject *subject) {
    const Attributes attributes = subject->primitive->attributes;
    for (uint32_t i = 0; i < attributes.count; i++) {
        uint32_t set;
        const char *name = attributes.items[i].name;
        if (kiln_attribute_meaning(name, &set) == MEANING_OTHER && !is_of_extension(subject->document, name) &&
            kiln_find(subject->checker->report, CODE_ATTRIBUTE_NAME_INVALID, subject->place,
                      "glTF has no attribute called \"%s\"", name)) {
            make_custom(subject, name);
        }
    }
}

typedef struct Sets {
    uint32_t count;
    uint32_t end;    // one more than the highest number
    uint32_t lowest; // of the numbers from the one asked for
} Sets;

static Sets sets_of(const Subject *subject, Meaning meaning, uint32_t from) {
    Sets sets = {.lowest = KILN_NONE};
    for (uint32_t i = 0; i < subject->primitive->attributes.count; i++) {
        uint32_t set;
        if (kiln_attribute_meaning(subject->primitive->attributes.items[i].name, &set) == meaning) {
            sets = (Sets){sets.count + 1, KILN_MAX(sets.end, set + 1),
                          set >= from ? KILN_MIN(sets.lowest, set) : sets.lowest};
        }
    }
    return sets;
}

static const char *set_name(const Subject *subject, const char *stem, uint32_t set) {
    const char *name = kiln_arena_format(subject->arena, "%s_%u", stem, set);
    return name ? name : "";
}

// Adds an attribute whose components are all zero, but for the first `lead` of each element, which are at their
// largest.
static void add_constant(const Subject *subject, const char *name, Format format, size_t lead) {
    const uint32_t count = kiln_vertex_count(subject->document, subject->primitive);
    const size_t size = kiln_element_size(format);
    uint8_t *bytes = kiln_arena_zeroed(subject->arena, count, size);
    for (size_t v = 0; bytes && v < count; v++) {
        memset(bytes + v * size, UINT8_MAX, lead * kiln_component_size(format.component));
    }
    const uint32_t added = KILN_ADD(subject->document, accessors, kiln_accessor_over(format, count, bytes));
    if (added != KILN_NONE) {
        kiln_attribute_set(&subject->primitive->attributes, name, added, subject->arena);
    }
}

// Materials read UV sets by number, so a missing one repeats the lowest that there is.
static void fill_uv_sets(const Subject *subject, uint32_t end) {
    Attributes *attributes = &subject->primitive->attributes;
    if (sets_of(subject, MEANING_UV, 0).count == 0) {
        add_constant(subject, "TEXCOORD_0", KILN_FLOATS(SHAPE_VEC2), 0);
    }
    const uint32_t lowest = kiln_attribute_of_set(*attributes, "TEXCOORD", sets_of(subject, MEANING_UV, 0).lowest);
    for (uint32_t set = 0; lowest != KILN_NONE && set < end; set++) {
        if (kiln_attribute_of_set(*attributes, "TEXCOORD", set) == KILN_NONE) {
            kiln_attribute_set(attributes, set_name(subject, "TEXCOORD", set), lowest, subject->arena);
        }
    }
}

static void examine_gaps(const Subject *subject, Meaning meaning, const char *stem) {
    const Sets sets = sets_of(subject, meaning, 0);
    if (sets.count == sets.end || !kiln_find(subject->checker->report, CODE_ATTRIBUTE_SET_GAP, subject->place,
                                             "it has %s_%u, but not every set before that", stem, sets.end - 1)) {
        return;
    }
    if (meaning == MEANING_UV && sets.end <= MAX_SETS) {
        fill_uv_sets(subject, sets.end);
        return;
    }
    // The first set tints the surface, so no other may take its place.
    const bool needs_white = meaning == MEANING_COLOR && sets.lowest > 0;
    if (needs_white) {
        add_constant(subject, "COLOR_0", (Format){COMPONENT_U8, SHAPE_VEC4, true}, 4);
    }
    for (uint32_t set = 0; set < sets.count + needs_white; set++) {
        rename_attribute(subject, set_name(subject, stem, sets_of(subject, meaning, set).lowest),
                         set_name(subject, stem, set));
    }
}

static void examine_skinning(const Subject *subject, bool is_skinned) {
    const uint32_t joints = sets_of(subject, MEANING_JOINTS, 0).count;
    const uint32_t weights = sets_of(subject, MEANING_WEIGHTS, 0).count;
    if ((joints == weights && (joints || !is_skinned)) ||
        !kiln_find(subject->checker->report, joints == weights ? CODE_PRIMITIVE_NOT_SKINNED : CODE_SKINNING_INCOMPLETE,
                   subject->place, "it has %u set%s of joints and %u of weights%s", joints, kiln_plural(joints),
                   weights, is_skinned ? ", and a skin deforms it" : "")) {
        return;
    }
    for (uint32_t set = KILN_MAX(KILN_MIN(joints, weights), is_skinned); set < KILN_MAX(joints, weights); set++) {
        kiln_attribute_remove(&subject->primitive->attributes,
                              set_name(subject, joints > weights ? "JOINTS" : "WEIGHTS", set), subject->arena);
    }
    if (is_skinned && !joints) {
        add_constant(subject, "JOINTS_0", (Format){COMPONENT_U8, SHAPE_VEC4, false}, 0);
    }
    if (is_skinned && !weights) {
        add_constant(subject, "WEIGHTS_0", (Format){COMPONENT_U8, SHAPE_VEC4, true}, 1);
    }
}

static uint32_t note_uv_set(void *context, const Reference *reference) {
    uint32_t *end = context;
    if (reference->kind == KIND_TEXTURE) {
        const uint32_t set =
            KILN_MAX(kiln_slot_uv_set(reference->parent), kiln_json_index_or(reference->parent, "texCoord", 0));
        *end = KILN_MAX(*end, set + 1);
    }
    return reference->index;
}

static void examine_uv_sets(const Subject *subject, const uint32_t *uv_ends) {
    uint32_t end = 0;
    for (uint32_t choice = 0; choice < kiln_material_choices(subject->primitive); choice++) {
        const uint32_t material = kiln_material_choice(subject->primitive, choice);
        end = material == KILN_NONE ? end : KILN_MAX(end, uv_ends[material]);
    }
    if (end <= sets_of(subject, MEANING_UV, 0).end) {
        return;
    }
    if (end > MAX_SETS) {
        kiln_find_blocking(subject->checker->report, CODE_UV_SET_MISSING, subject->place,
                           "its material reads TEXCOORD_%u, far beyond the sets that it has", end - 1);
    } else if (kiln_find(subject->checker->report, CODE_UV_SET_MISSING, subject->place,
                         "its material reads TEXCOORD_%u, which it lacks", end - 1)) {
        fill_uv_sets(subject, end);
    }
}

static const char *stray_attribute(const Subject *subject, Attributes target) {
    for (uint32_t i = 0; i < target.count; i++) {
        uint32_t set;
        const Meaning meaning = kiln_attribute_meaning(target.items[i].name, &set);
        if (meaning == MEANING_JOINTS || meaning == MEANING_WEIGHTS ||
            kiln_attribute(subject->primitive->attributes, target.items[i].name) == KILN_NONE) {
            return target.items[i].name;
        }
    }
    return NULL;
}

static void examine_targets(const Subject *subject) {
    Primitive *primitive = subject->primitive;
    bool repairs = false;
    for (uint32_t t = 0; t < primitive->target_count; t++) {
        const char *stray = stray_attribute(subject, primitive->targets[t]);
        if (stray && !repairs &&
            !kiln_find(subject->checker->report, CODE_MORPH_ATTRIBUTE_INVALID, subject->place,
                       "morph target %u has %s, which the primitive lacks or which cannot be morphed", t, stray)) {
            return;
        }
        for (; stray && !subject->arena->failed; stray = stray_attribute(subject, primitive->targets[t])) {
            kiln_attribute_remove(&primitive->targets[t], stray, subject->arena);
            repairs = true;
        }
        // A target may not be empty, and the clips count on its place.
        if (repairs && primitive->targets[t].count == 0 &&
            kiln_attribute(primitive->attributes, "POSITION") != KILN_NONE) {
            Accessor still =
                kiln_accessor_over(KILN_FLOATS(SHAPE_VEC3), kiln_vertex_count(subject->document, primitive), NULL);
            kiln_accessor_set_bounds(&still, subject->arena);
            kiln_attribute_set(&primitive->targets[t], "POSITION", KILN_ADD(subject->document, accessors, still),
                               subject->arena);
        }
    }
}

static void examine_primitive(const Subject *subject, bool is_skinned, const uint32_t *uv_ends) {
    examine_targets(subject);
    examine_names(subject);
    examine_gaps(subject, MEANING_UV, "TEXCOORD");
    examine_gaps(subject, MEANING_COLOR, "COLOR");
    examine_gaps(subject, MEANING_JOINTS, "JOINTS");
    examine_gaps(subject, MEANING_WEIGHTS, "WEIGHTS");
    examine_skinning(subject, is_skinned);
    examine_uv_sets(subject, uv_ends);
}

// A skin that has nothing to deform is taken off its node.
static void examine_node(const Checker *checker, uint32_t index, const bool *has_joints, bool *is_skinned) {
    Node *node = &checker->document->nodes.items[index];
    if (node->skin == KILN_NONE || node->mesh == KILN_NONE) {
        return;
    }
    is_skinned[node->mesh] = has_joints[node->mesh];
    if (!has_joints[node->mesh] &&
        kiln_find(checker->report, CODE_SKINNING_INCOMPLETE, kiln_place(checker->document, KIND_NODE, index),
                  "it has a skin, but mesh %u has no joints", node->mesh)) {
        node->skin = KILN_NONE;
    }
}

void kiln_examine_attributes(const Checker *checker, Arena *scratch) {
    Document *document = checker->document;
    uint32_t *uv_ends = KILN_ZEROED(scratch, uint32_t, document->materials.count);
    bool *has_joints = KILN_ZEROED(scratch, bool, document->meshes.count);
    bool *is_skinned = KILN_ZEROED(scratch, bool, document->meshes.count);
    if (scratch->failed) {
        return;
    }
    for (uint32_t i = 0; i < document->materials.count; i++) {
        kiln_visit_object_references(document, KIND_MATERIAL, i, note_uv_set, &uv_ends[i]);
    }
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        for (uint32_t p = 0; document->skins.count && p < document->meshes.items[m].primitive_count; p++) {
            has_joints[m] |=
                sets_of(&(Subject){.primitive = &document->meshes.items[m].primitives[p]}, MEANING_JOINTS, 0).count > 0;
        }
    }
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        examine_node(checker, i, has_joints, is_skinned);
    }
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        for (uint32_t p = 0; p < document->meshes.items[m].primitive_count; p++) {
            const Subject subject = {checker, document, &document->meshes.items[m].primitives[p],
                                     kiln_primitive_place(document, m, p, scratch), kiln_document_arena(document)};
            if (subject.primitive->attributes.count && !subject.arena->failed) {
                examine_primitive(&subject, is_skinned[m], uv_ends);
            }
        }
    }
}
