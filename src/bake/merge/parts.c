// Sorts primitives by what a draw call can hold together, and reads those that may be joined.
#include "bake/merge/parts.h"

#include "base/text.h"
#include "gltf/json.h"
#include "gltf/references.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Attribute *)a)->name, ((const Attribute *)b)->name);
}

const Attribute *kiln_sorted_streams(const Primitive *primitive, Arena *arena) {
    Attribute *streams = KILN_ALLOC(arena, Attribute, kiln_stream_count(primitive));
    for (uint32_t set = 0, at = 0; streams && set <= primitive->target_count; set++) {
        const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
        if (attributes.count) {
            memcpy(streams + at, attributes.items, attributes.count * sizeof *streams);
            qsort(streams + at, attributes.count, sizeof *streams, compare_names);
        }
        at += attributes.count;
    }
    return streams;
}

// Whether floats can stand for any format of this attribute.
static bool may_be_floats(const char *name) {
    return name[0] != '_' && !kiln_text_starts(name, "JOINTS_") && !strchr(name, ':');
}

// A sum, so that the order of the attributes does not matter.
static uint64_t hash_attributes(const Document *document, Attributes attributes) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < attributes.count; i++) {
        const char *name = attributes.items[i].name;
        const Format format = document->accessors.items[attributes.items[i].accessor].format;
        const uint64_t storage = may_be_floats(name) ? 0 : (uint64_t)format.component * 2 + format.normalized;
        sum += kiln_hash(name, strlen(name), storage * SHAPE_COUNT + format.shape);
    }
    return sum;
}

static bool same_attributes(const Document *document, Attributes a, Attributes b) {
    bool same = a.count == b.count;
    for (uint32_t i = 0; same && i < a.count; i++) {
        const uint32_t other = kiln_attribute(b, a.items[i].name);
        if (other == KILN_NONE) {
            return false;
        }
        const Format ours = document->accessors.items[a.items[i].accessor].format;
        const Format theirs = document->accessors.items[other].format;
        same = may_be_floats(a.items[i].name) ? ours.shape == theirs.shape : kiln_same_format(ours, theirs);
    }
    return same;
}

static Mode list_mode(const Primitive *primitive) {
    return kiln_draws_triangles(primitive) ? MODE_TRIANGLES : primitive->mode;
}

static uint64_t hash_layout(const Document *document, const Primitive *primitive, Arena *arena) {
    uint64_t words[] = {primitive->material, list_mode(primitive), hash_attributes(document, primitive->attributes), 0};
    for (uint32_t t = 0; t < primitive->target_count; t++) {
        words[2] = words[2] * 31 + hash_attributes(document, primitive->targets[t]);
    }
    if (json_object_size(primitive->rest)) {
        const char *text = kiln_json_dump(arena, primitive->rest, JSON_COMPACT | JSON_SORT_KEYS);
        words[3] = text ? kiln_hash(text, strlen(text), 0) : 0;
    }
    return kiln_hash(words, sizeof words, 0);
}

static bool same_layout(const void *context, uint32_t first, uint32_t second) {
    const MergeParts *parts = context;
    const Primitive *a = parts->items[first].primitive;
    const Primitive *b = parts->items[second].primitive;
    bool same = a->material == b->material && list_mode(a) == list_mode(b) && a->target_count == b->target_count &&
                same_attributes(parts->document, a->attributes, b->attributes) &&
                (json_object_size(a->rest) + json_object_size(b->rest) == 0 || kiln_json_equal(a->rest, b->rest));
    for (uint32_t t = 0; same && t < a->target_count; t++) {
        same = same_attributes(parts->document, a->targets[t], b->targets[t]);
    }
    return same;
}

static bool is_joinable(const Document *document, const Mesh *mesh, const Primitive *primitive) {
    const uint32_t least = kiln_draws_triangles(primitive) ? 3 : primitive->mode == MODE_LINES ? 2 : 1;
    return primitive->mode != MODE_LINE_LOOP && primitive->mode != MODE_LINE_STRIP &&
           kiln_attribute(primitive->attributes, "POSITION") != KILN_NONE &&
           kiln_element_count(document, primitive) >= least && !kiln_geometry_lock(mesh, primitive);
}

MergeParts kiln_list_parts(const Document *document, Arena *arena) {
    uint32_t *firsts = KILN_ZEROED(arena, uint32_t, (size_t)document->meshes.count + 1);
    for (uint32_t m = 0; firsts && m < document->meshes.count; m++) {
        firsts[m + 1] = firsts[m] + document->meshes.items[m].primitive_count;
    }
    const uint32_t count = firsts ? firsts[document->meshes.count] : 0;
    const MergeParts parts = {document, KILN_ZEROED(arena, MergePart, count), count, firsts};
    IndexSet layouts = kiln_index_set_create(arena, count);
    for (uint32_t m = 0; !arena->failed && m < document->meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[m];
        for (uint32_t p = firsts[m]; p < firsts[m + 1]; p++) {
            const Primitive *primitive = parts.items[p].primitive = &mesh->primitives[p - firsts[m]];
            parts.items[p].layout =
                is_joinable(document, mesh, primitive)
                    ? kiln_index_set_intern(&layouts, p, hash_layout(document, primitive, arena), same_layout, &parts)
                    : KILN_NONE;
        }
    }
    return parts;
}

// For a few vertices of a long list that many primitives share, where a table for each would be quadratic.
static Indices number_by_hash(Indices indices, Arena *scratch) {
    const uint32_t *old = KILN_COPY(scratch, uint32_t, indices.items, indices.count);
    Indices used = {KILN_ALLOC(scratch, uint32_t, indices.count), 0};
    IndexSet seen = kiln_index_set_create(scratch, indices.count);
    for (uint32_t i = 0; !scratch->failed && i < indices.count; i++) {
        const uint32_t first = kiln_intern_item(&seen, old, sizeof *old, i);
        if (first == i) {
            used.items[used.count++] = old[i];
        }
        indices.items[i] = first == i ? used.count - 1 : indices.items[first];
    }
    return used;
}

// Renumbers the indices, and returns the old number of each vertex that they use.
static Indices number_used(Indices indices, uint32_t vertex_count, Arena *scratch) {
    if (vertex_count / 8 > indices.count) {
        return number_by_hash(indices, scratch);
    }
    uint32_t *numbers = KILN_ZEROED(scratch, uint32_t, vertex_count);
    Indices used = {KILN_ALLOC(scratch, uint32_t, vertex_count), 0};
    if (scratch->failed) {
        return used;
    }
    for (uint32_t i = 0; i < indices.count; i++) {
        numbers[indices.items[i]] = 1;
    }
    for (uint32_t v = 0; v < vertex_count; v++) {
        if (numbers[v]) {
            numbers[v] = used.count;
            used.items[used.count++] = v;
        }
    }
    for (uint32_t i = 0; used.count < vertex_count && i < indices.count; i++) {
        indices.items[i] = numbers[indices.items[i]];
    }
    return used;
}

// Dense and tightly packed; borrowed if it is so already.
static Accessor read_stream(Accessor source, Indices used, Arena *arena) {
    source.min = source.max = NULL;
    if (used.count < source.count || source.stride != kiln_element_size(source.format)) {
        source = kiln_accessor_gather(&source, used.items, used.count, arena);
    }
    return kiln_accessor_over(source.format, used.count,
                              arena->failed ? NULL : kiln_accessor_elements(&source, arena).data);
}

static void measure(MergePart *part, const Attribute *names, Arena *scratch) {
    Digest chain[2] = {kiln_digest(part->indices.items, part->indices.count * sizeof(uint32_t))};
    part->box = KILN_EMPTY_BOX;
    for (uint32_t s = 0; s < part->primitive->attributes.count; s++) {
        const Accessor *stream = &part->streams[s];
        chain[1] = kiln_digest(stream->data, (size_t)stream->count * stream->stride);
        chain[0] = kiln_digest(chain, sizeof chain);
        const float *points = strcmp(names[s].name, "POSITION") == 0 ? kiln_accessor_floats(stream, scratch) : NULL;
        for (size_t v = 0; points && v < stream->count; v++) {
            kiln_box_include(&part->box, kiln_vec3_load(points + v * 3));
        }
    }
    part->digest = chain[0];
}

static bool read_part(void *context, size_t index, Arena *arena) {
    const MergeParts *parts = context;
    MergePart *part = &parts->items[index];
    if (!part->is_wanted) {
        return true;
    }
    Arena scratch = {0};
    const Primitive *primitive = part->primitive;
    const uint32_t stream_count = kiln_stream_count(primitive);
    const Attribute *names = kiln_sorted_streams(primitive, &scratch);
    Accessor *streams = KILN_ALLOC(arena, Accessor, stream_count);
    part->indices = kiln_primitive_indices(parts->document, primitive, arena);
    part->indices.count -= primitive->mode == MODE_LINES ? part->indices.count % 2 : 0;
    const Indices used = number_used(part->indices, kiln_vertex_count(parts->document, primitive), &scratch);
    for (uint32_t s = 0; !scratch.failed && !arena->failed && s < stream_count; s++) {
        streams[s] = read_stream(parts->document->accessors.items[names[s].accessor], used, arena);
    }
    part->streams = streams;
    part->vertex_count = used.count;
    if (!scratch.failed && !arena->failed) {
        measure(part, names, &scratch);
    }
    return kiln_arena_finish(&scratch) && !arena->failed;
}

static size_t weigh_part(const void *context, size_t index) {
    const MergeParts *parts = context;
    return parts->items[index].is_wanted ? kiln_element_count(parts->document, parts->items[index].primitive) : 0;
}

bool kiln_read_parts(const Work *work, MergeParts *parts, Arena *arena) {
    return kiln_work_run(work, &(Jobs){parts->count, read_part, parts, .weight = weigh_part}, arena);
}
