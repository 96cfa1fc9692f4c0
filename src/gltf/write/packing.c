// The attribute codec adapts every 16 elements, so accessors of any meaning share a view at almost no cost, while each
// further view costs its JSON. Sorting a view's accessors by meaning keeps the deltas between short ones small.
#include "gltf/write/packing.h"

#include "base/buckets.h"
#include "base/text.h"

#include <string.h>

enum {
    MAX_CODEC_STRIDE = 256,
    // Roughly the bytes of JSON that the extension adds.
    COST_OF_A_VIEW = 140,
    COST_OF_A_FILE = 170,
};

static const char *const MEANINGS[] = {"POSITION", "NORMAL",  "TANGENT",     "TEXCOORD_0", "TEXCOORD", "COLOR",
                                       "JOINTS",   "WEIGHTS", "translation", "rotation",   "scale",    "input"};

typedef struct Survey {
    uint32_t *meanings;
    uint32_t *other_uses; // for each accessor, its uses other than as the indices of a triangle list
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

// The triangle codec may rotate a triangle's indices, so it suits only an accessor that has no other use.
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
    return (ViewCodec){.stride = stride <= MAX_CODEC_STRIDE ? stride : 4};
}

static MeshoptFilter filter_of(const Accessor *accessor) {
    const Filtered *filtered = accessor->filtered;
    const bool counts = filtered && filtered->decodes_to == accessor->data && filtered->count == accessor->count;
    return counts && filtered->filter != MESHOPT_COLOR ? filtered->filter : MESHOPT_UNFILTERED;
}

ViewCodec kiln_codec_of_accessor(const Accessor *accessor, Usage usage, bool is_triangles) {
    const uint32_t size = kiln_element_size(accessor->format);
    if (usage == USAGE_INDICES && (size == 2 || size == 4)) {
        const bool may_rotate = is_triangles && accessor->count % 3 == 0 && !accessor->sparse;
        return (ViewCodec){size, may_rotate ? MESHOPT_TRIANGLES : MESHOPT_INDICES, MESHOPT_UNFILTERED};
    }
    // Only vertices may have padding between them.
    if (usage == USAGE_VERTICES || (size % 4 == 0 && filter_of(accessor) != MESHOPT_UNFILTERED)) {
        return (ViewCodec){(uint32_t)kiln_align_up(size, 4), MESHOPT_ATTRIBUTES, filter_of(accessor)};
    }
    // A cubic key is a value between two tangents, and each of the three is best predicted from the key before.
    return kiln_codec_of_elements(usage == USAGE_CUBIC_VALUES ? size * 3 : size);
}

typedef struct Packer {
    FileLayout *layout;
    MeshoptEncoder *encode;
} Packer;

static void copy_piece(uint8_t *to, const ViewPiece *piece, const Group *group) {
    const size_t stride = KILN_MAX(group->stride, piece->size);
    if (piece->filtered || (stride == piece->size && piece->source.stride == stride)) {
        memcpy(to, piece->filtered ? piece->filtered : piece->source.data, stride * piece->count);
        return;
    }
    for (size_t i = 0; i < piece->count; i++) {
        memcpy(to + i * stride, piece->source.data + i * piece->source.stride, piece->size);
    }
}

// A filtered view is packed whatever that saves: a plain one would lose its filter, and the next bake would differ.
static bool is_filtered(const Group *group) {
    return group->codec.filter != MESHOPT_UNFILTERED;
}

static bool pack_group(void *context, size_t index, Arena *results) {
    const Packer *packer = context;
    const ViewPiece *pieces = packer->layout->pieces.items;
    Group *group = &packer->layout->groups.items[index];
    const ViewCodec codec = group->codec;
    if (!codec.stride || (group->size <= COST_OF_A_VIEW && !is_filtered(group)) || group->size > UINT32_MAX) {
        return true;
    }
    const uint32_t count = (uint32_t)((group->size + codec.stride - 1) / codec.stride);
    const size_t size = (size_t)count * codec.stride;
    Arena scratch = {0};
    uint8_t *plain = (uint8_t *)KILN_ZEROED(&scratch, uint32_t, size / sizeof(uint32_t) + 1);
    for (uint32_t p = group->first_piece; plain && p != KILN_NONE; p = pieces[p].next) {
        copy_piece(plain + pieces[p].offset, &pieces[p], group);
    }
    const MeshoptStream stream = {{plain, size}, count, codec.stride, codec.mode, codec.filter};
    const Bytes packed = plain ? packer->encode(&stream, results) : (Bytes){0};
    kiln_arena_free(&scratch);
    if (packed.size && (is_filtered(group) || packed.size + COST_OF_A_VIEW < group->size)) {
        group->packed = packed;
        group->packed_count = count;
    }
    return packed.data;
}

static size_t weigh_group(const void *context, size_t index) {
    const Group *group = &((const Packer *)context)->layout->groups.items[index];
    return group->codec.stride ? group->size / group->codec.stride : 0;
}

static void keep_if_smaller(Report *report, FileLayout *layout) {
    static const TableShape COMPRESSION = {"compression", false, {"views", "bytesBefore", "bytesAfter"}};
    uint64_t views = 0, before = 0, after = 0;
    bool any_filtered = false;
    for (uint32_t i = 0; i < layout->groups.count; i++) {
        const Group *group = &layout->groups.items[i];
        before += group->codec.stride ? group->size : 0;
        after += group->packed.size ? group->packed.size : group->codec.stride ? group->size : 0;
        any_filtered |= group->packed.size && is_filtered(group);
        views += group->packed.size != 0;
    }
    if (!any_filtered && before <= after + COST_OF_A_FILE + views * COST_OF_A_VIEW) {
        views = 0;
        after = before;
        for (uint32_t i = 0; i < layout->groups.count; i++) {
            layout->groups.items[i].packed = (Bytes){0};
        }
    }
    for (uint32_t i = 0; i < layout->groups.count; i++) {
        Group *group = &layout->groups.items[i];
        group->size = group->packed.size ? (uint64_t)group->packed_count * group->codec.stride : group->size;
    }
    kiln_report_add_row(report, &COMPRESSION,
                        (const Cell[]){KILN_NUMBER(views), KILN_NUMBER(before), KILN_NUMBER(after)});
}

bool kiln_pack_groups(const Work *work, MeshoptEncoder *encode, FileLayout *layout) {
    Packer packer = {layout, encode};
    const Jobs jobs = {layout->groups.count, pack_group, &packer, .weight = weigh_group, .stage = "compress"};
    if (!kiln_work_run(work, &jobs, &layout->arena)) {
        return false;
    }
    keep_if_smaller(work->report, layout);
    return true;
}
