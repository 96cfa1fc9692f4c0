#include "gltf/write/packing.h"

#include <string.h>

// About the bytes of JSON that the extension adds.
enum {
    COST_OF_A_VIEW = 140,
    COST_OF_A_FILE = 170,
};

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
