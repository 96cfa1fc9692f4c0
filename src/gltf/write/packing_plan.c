// The attribute codec adapts every 16 elements, so accessors of any meaning share a view at almost no cost, while each
// further view costs its JSON. Meaning only orders a view's accessors, which keeps the steps between short ones small.
#include "base/buckets.h"
#include "base/text.h"
#include "gltf/write/packing.h"

enum {
    LONGEST_STRIDE = 256
};

static const char *const MEANINGS[] = {"POSITION", "NORMAL",  "TANGENT",     "TEXCOORD_0", "TEXCOORD", "COLOR",
                                       "JOINTS",   "WEIGHTS", "translation", "rotation",   "scale",    "input"};

typedef struct Survey {
    uint32_t *meanings;
    uint32_t *other_uses; // than as the corners of a list of triangles
} Survey;

static uint32_t meaning_of(const char *name) {
    uint32_t meaning = 0;
    while (meaning < KILN_COUNT_OF(MEANINGS) && !(name && kiln_text_starts(name, MEANINGS[meaning]))) {
        meaning++;
    }
    return meaning;
}

static uint32_t note_use(void *context, const Reference *reference) {
    const Survey *survey = context;
    if (reference->kind == KIND_ACCESSOR && survey->other_uses[reference->index]++ == 0) {
        survey->meanings[reference->index] = meaning_of(reference->property);
    }
    return reference->index;
}

static void note_tracks(const Animation *animation, const Survey *survey) {
    for (uint32_t i = 0; i < animation->channel_count; i++) {
        const Channel *channel = &animation->channels[i];
        survey->meanings[animation->tracks[channel->track].values] = meaning_of(channel->path);
    }
}

// The triangle codec may start a triangle at another corner, which nothing else that reads the indices could bear.
static void note_triangles(const Mesh *mesh, const Survey *survey, bool *is_triangles) {
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const Primitive *primitive = &mesh->primitives[p];
        if (primitive->indices != KILN_NONE && primitive->mode == MODE_TRIANGLES &&
            !kiln_geometry_lock(mesh, primitive)) {
            is_triangles[primitive->indices] = --survey->other_uses[primitive->indices] == 0;
        }
    }
}

PackingPlan kiln_packing_plan(const Document *document, Arena *arena) {
    const uint32_t count = document->accessors.count;
    Survey survey = {KILN_ZEROED(arena, uint32_t, count), KILN_ZEROED(arena, uint32_t, count)};
    bool *is_triangles = KILN_ZEROED(arena, bool, count);
    if (arena->failed) {
        return (PackingPlan){0};
    }
    kiln_visit_references(document, note_use, &survey);
    for (uint32_t i = 0; i < document->animations.count; i++) {
        note_tracks(&document->animations.items[i], &survey);
    }
    for (uint32_t i = 0; i < document->meshes.count; i++) {
        note_triangles(&document->meshes.items[i], &survey, is_triangles);
    }
    const Buckets by_meaning = kiln_buckets_create(arena, survey.meanings, count, KILN_COUNT_OF(MEANINGS) + 1);
    return (PackingPlan){arena->failed ? NULL : kiln_bucket(&by_meaning, 0), is_triangles};
}

// The codec's elements are whole words, so it takes two or four of an odd size as one.
ViewCodec kiln_codec_of_elements(uint32_t size) {
    const uint32_t stride = size % 4 == 0 ? size : size % 2 == 0 ? size * 2 : size * 4;
    return (ViewCodec){.stride = stride <= LONGEST_STRIDE ? stride : 4};
}

static MeshoptFilter filter_of(const Accessor *accessor) {
    const Filtered *filtered = accessor->filtered;
    const bool counts = filtered && filtered->decodes_to == accessor->data && filtered->count == accessor->count;
    return counts && filtered->filter != MESHOPT_COLOR ? filtered->filter : MESHOPT_UNFILTERED;
}

ViewCodec kiln_codec_of_accessor(const Accessor *accessor, Usage usage, bool is_triangles) {
    const uint32_t size = kiln_element_size(accessor->format);
    if (usage == USAGE_INDICES && (size == 2 || size == 4)) {
        const bool may_turn = is_triangles && accessor->count % 3 == 0 && !accessor->sparse;
        return (ViewCodec){size, may_turn ? MESHOPT_TRIANGLES : MESHOPT_INDICES, MESHOPT_UNFILTERED};
    }
    // Only vertices may have padding between them.
    if (usage == USAGE_VERTICES || (size % 4 == 0 && filter_of(accessor) != MESHOPT_UNFILTERED)) {
        return (ViewCodec){(uint32_t)kiln_align_up(size, 4), MESHOPT_ATTRIBUTES, filter_of(accessor)};
    }
    // A cubic key is a value between two tangents, each of which is nearest to its like in the key before.
    return kiln_codec_of_elements(usage == USAGE_CUBIC_VALUES ? size * 3 : size);
}
