// What is valid and loads, but is seldom what the author meant.
#include "base/hash.h"
#include "check/limit_parts.h"
#include "query/image_uses.h"
#include "query/scene_stats.h"

#include <string.h>

// In metres. A level or a terrain may be far larger than a character or a prop.
static double largest_plausible(const Document *document, const SceneStats *stats) {
    enum {
        MAX_DRAW_CALLS_OF_A_PROP = 16
    };
    const bool is_flat = kiln_box_size(&stats->bounds).y < kiln_box_longest_side(&stats->bounds) / 5;
    const bool is_one_thing = stats->draw_calls <= MAX_DRAW_CALLS_OF_A_PROP && !is_flat;
    return !is_one_thing ? 20000 : document->skins.count ? 30 : 100;
}

static bool examine_size(const Exam *exam) {
    const double least = 0.002;
    SceneStats stats;
    if (!kiln_scene_stats_take(exam->document, 0, &stats)) {
        return false;
    }
    const double size = kiln_box_longest_side(&stats.bounds);
    const double most = largest_plausible(exam->document, &stats);
    if (size > most) {
        const bool in_millimetres = size > most * 30;
        const double scale = in_millimetres ? 0.001 : 0.01;
        kiln_find(exam->report, CODE_SIZE_IMPLAUSIBLE, KILN_WHOLE_FILE,
                  "the model is %.0f m across; if it was made in %s, --scale %g makes it %.3g m", size,
                  in_millimetres ? "millimetres" : "centimetres", scale, size * scale);
    } else if (size > 0 && size < least) {
        kiln_find(exam->report, CODE_SIZE_IMPLAUSIBLE, KILN_WHOLE_FILE,
                  "the model is %.3g m across; if its unit was converted twice, --scale 1000 makes it %.3g m", size,
                  size * 1000);
    }
    return true;
}

static bool same_name(const void *context, uint32_t a, uint32_t b) {
    const Node *nodes = context;
    return strcmp(nodes[a].object.name, nodes[b].object.name) == 0;
}

// The first node that was entered under this one's name.
static uint32_t namesake(const Document *document, IndexSet *names, uint32_t node) {
    const char *name = document->nodes.items[node].object.name;
    return name && *name
               ? kiln_index_set_intern(names, node, kiln_hash(name, strlen(name), 0), same_name, document->nodes.items)
               : node;
}

static void compare_names(const Exam *exam, IndexSet *names, bool *is_joint) {
    const Document *document = exam->document;
    for (uint32_t s = 0; s < document->skins.count; s++) {
        const Indices joints = document->skins.items[s].joints;
        for (uint32_t j = 0; j < joints.count; j++) {
            is_joint[joints.items[j]] = true;
            namesake(document, names, joints.items[j]);
        }
    }
    uint32_t repeats = 0;
    uint32_t example = 0;
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        const uint32_t first = namesake(document, names, n);
        if (is_joint[first] && !is_joint[n]) {
            kiln_find(exam->report, CODE_JOINT_NAME_SHADOWED, kiln_place(document, KIND_NODE, n),
                      "the node is not a joint, but has the name of one (node %u)", first);
        } else if (first != n && repeats++ == 0) {
            example = n;
        }
    }
    if (repeats) {
        kiln_find(exam->report, CODE_NODE_NAME_REPEATED, kiln_place(document, KIND_NODE, example),
                  "node %u has the same name; %u node%s in all repeat%s another's", namesake(document, names, example),
                  repeats, kiln_plural(repeats), repeats == 1 ? "s" : "");
    }
}

// Going by the colour type, and by the chunks before the texels.
static bool png_may_have_alpha(Bytes file) {
    enum {
        FIRST_CHUNK = 8,
        COLOR_TYPE = 25,
        HAS_ALPHA = 4,
        CHUNK_FRAME = 12,
    };
    for (size_t at = FIRST_CHUNK; at + CHUNK_FRAME <= file.size && memcmp(file.data + at + 4, "IDAT", 4) != 0;
         at += CHUNK_FRAME + (size_t)__builtin_bswap32(kiln_load_u32(file.data + at))) {
        if (memcmp(file.data + at + 4, "tRNS", 4) == 0) {
            return true;
        }
    }
    return file.data[COLOR_TYPE] & HAS_ALPHA;
}

// Only colour: normals and data have reason to be lossless.
static void examine_png(const Exam *exam, uint32_t image, const ImageUse *use) {
    const size_t heavy = 1 << 20;
    const Bytes file = exam->document->images.items[image].bytes;
    if (file.size > heavy && kiln_image_format(file) == IMAGE_FORMAT_PNG && use->has_role &&
        use->recipe.kind == TEXEL_COLOR && !use->recipe.is_impostor &&
        (use->recipe.alpha == ALPHA_UNUSED || !png_may_have_alpha(file))) {
        kiln_find(exam->report, CODE_PNG_HEAVY, kiln_place(exam->document, KIND_IMAGE, image),
                  "the image is a PNG of %.1f MB, and is drawn as opaque colour", (double)file.size / 1e6);
    }
}

bool kiln_examine_for_advice(const Exam *exam) {
    const Document *document = exam->document;
    Arena scratch = {0};
    IndexSet names = kiln_index_set_create(&scratch, document->nodes.count);
    bool *is_joint = KILN_ZEROED(&scratch, bool, document->nodes.count);
    const ImageUse *uses = kiln_image_uses(document, &scratch);
    const bool ok = !scratch.failed && examine_size(exam);
    if (ok) {
        compare_names(exam, &names, is_joint);
    }
    for (uint32_t i = 0; ok && i < document->images.count; i++) {
        examine_png(exam, i, &uses[i]);
    }
    kiln_arena_free(&scratch);
    return ok && kiln_examine_lightmap_layouts(exam);
}
