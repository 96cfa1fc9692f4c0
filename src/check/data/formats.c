// Whether each accessor has a format that glTF allows for its meaning.
#include "check/data/data.h"
#include "gltf/extensions.h"

#include <string.h>

// Sets of formats: a bit for each component type, as it is and normalised.
enum {
    I8 = 1 << 0,
    U8 = 1 << 1,
    I16 = 1 << 2,
    U16 = 1 << 3,
    U32 = 1 << 5,
    F32 = 1 << 6,
    NORMALIZED_SHIFT = 8,
    SNORM = (I8 | I16) << NORMALIZED_SHIFT,
    UNORM = (U8 | U16) << NORMALIZED_SHIFT,
    SMALL = I8 | U8 | I16 | U16 | SNORM | UNORM,
};

// A meaning without a row takes any format.
static const struct {
    const char *words;
    uint32_t core;
    uint32_t quantized;
} ALLOWED[MEANING_COUNT] = {
    [MEANING_POSITION] = {"positions", F32, SMALL},
    [MEANING_NORMAL] = {"normals", F32, SNORM},
    [MEANING_TANGENT] = {"tangents", F32, SNORM},
    [MEANING_UV] = {"UVs", F32 | UNORM, SMALL},
    [MEANING_COLOR] = {"colours", F32 | UNORM, 0},
    [MEANING_EXTRA_COLOR] = {"colours", F32 | UNORM, 0},
    [MEANING_JOINTS] = {"joints", U8 | U16, 0},
    [MEANING_WEIGHTS] = {"skin weights", F32 | UNORM, 0},
    [MEANING_CUSTOM] = {"a custom attribute", F32 | SMALL, 0},
    [MEANING_POSITION_DELTA] = {"a morph target's positions", F32, I8 | I16 | SNORM},
    [MEANING_DIRECTION_DELTA] = {"a morph target's normals or tangents", F32, SNORM},
    [MEANING_UV_DELTA] = {"a morph target's UVs", F32 | SNORM | UNORM, I8 | I16},
    [MEANING_COLOR_DELTA] = {"a morph target's colours", F32 | SNORM | UNORM, 0},
    [MEANING_BIND_MATRIX] = {"inverse bind matrices", F32, 0},
    [MEANING_KEY_TIME] = {"key times", F32, 0},
    [MEANING_KEY_VECTOR] = {"keys of translation or scale", F32, 0},
    [MEANING_KEY_WEIGHT] = {"keys of morph weights", F32 | SNORM | UNORM, 0},
    [MEANING_KEY_ROTATION] = {"keys of rotation", F32 | SNORM | UNORM, 0},
    [MEANING_SPLINE_ROTATION] = {"keys of rotation", F32 | SNORM | UNORM, 0},
};

static uint32_t format_bit(Format format) {
    const bool is_normalized = format.normalized && format.component <= COMPONENT_U16;
    return 1U << (format.component - COMPONENT_I8 + (is_normalized ? NORMALIZED_SHIFT : 0));
}

static Shape shape_wanted(Meaning meaning, Shape shape) {
    return meaning == MEANING_DIRECTION_DELTA ? SHAPE_VEC3 : meaning == MEANING_KEY_TIME ? SHAPE_SCALAR : shape;
}

// Integers where only fractions or only whole numbers make sense have the wrong `normalized` flag.
static Accessor convert(const Accessor *source, Meaning meaning, Arena *arena, Arena *scratch) {
    Accessor flipped = *source;
    flipped.format.normalized = !source->format.normalized;
    const Shape shape = shape_wanted(meaning, source->format.shape);
    const uint32_t allowed = ALLOWED[meaning].core | ALLOWED[meaning].quantized;
    const bool is_misflagged = !(format_bit(source->format) & allowed) && (format_bit(flipped.format) & allowed);
    const float *values = kiln_accessor_floats(is_misflagged ? &flipped : source, scratch);
    const size_t width = kiln_shape_width(shape);
    float *kept = KILN_ALLOC(scratch, float, source->count *width);
    if (!values || !kept) {
        return *source;
    }
    for (size_t i = 0; i < source->count; i++) {
        memcpy(kept + i * width, values + i * kiln_shape_width(source->format.shape), width * sizeof(float));
    }
    const Format format = {.component = meaning == MEANING_JOINTS ? COMPONENT_U16 : COMPONENT_F32, .shape = shape};
    return kiln_store_values(source, format, kept, arena);
}

static void examine_quantization(const Checker *checker, uint32_t accessor) {
    Document *document = checker->document;
    if (accessor != KILN_NONE && !kiln_names_include(&document->extensions_used, KILN_QUANTIZATION) &&
        kiln_find(checker->report, CODE_QUANTIZATION_UNDECLARED, kiln_place(document, KIND_ACCESSOR, accessor),
                  "its integers need " KILN_QUANTIZATION ", which the file does not declare")) {
        kiln_declare_extension(document, KILN_QUANTIZATION, true);
    }
}

static void examine_spline(const Checker *checker, uint32_t animation, uint32_t index) {
    Document *document = checker->document;
    Track *track = &document->animations.items[animation].tracks[index];
    const uint32_t count = document->accessors.items[track->values].count / 3;
    if (track->interpolation != INTERPOLATION_CUBIC || document->accessors.items[track->times].count > 1 || !count ||
        !kiln_find(checker->report, CODE_SPLINE_TOO_SHORT, kiln_place(document, KIND_ANIMATION, animation),
                   "sampler %u is a cubic spline of one key", index)) {
        return;
    }
    Arena *arena = kiln_document_arena(document);
    uint32_t *middle = KILN_ALLOC(arena, uint32_t, count);
    for (uint32_t i = 0; middle && i < count; i++) {
        middle[i] = count + i;
    }
    if (middle) {
        const Accessor values = kiln_accessor_gather(&document->accessors.items[track->values], middle, count, arena);
        track->values = KILN_ADD(document, accessors, values);
        track->interpolation = INTERPOLATION_STEP;
    }
}

void kiln_examine_formats(const Checker *checker, Arena *scratch) {
    Document *document = checker->document;
    const Readings readings = kiln_list_readings(document, scratch);
    uint32_t first_quantized = KILN_NONE;
    bool is_changed = false;
    for (uint32_t i = 0; !scratch->failed && i < readings.count; i++) {
        AccessorReading *reading = &readings.items[i];
        const Meaning meaning = reading->meaning;
        if (reading->first != i || !ALLOWED[meaning].words) {
            continue;
        }
        const Accessor *accessor = &document->accessors.items[reading->accessor];
        const Format format = accessor->format;
        if (format.shape == shape_wanted(meaning, format.shape) &&
            (format_bit(format) & (ALLOWED[meaning].core | ALLOWED[meaning].quantized))) {
            first_quantized = format_bit(format) & ALLOWED[meaning].core ? first_quantized
                                                                         : KILN_MIN(first_quantized, reading->accessor);
        } else if (kiln_find(checker->report, CODE_ACCESSOR_FORMAT_INVALID,
                             kiln_place(document, KIND_ACCESSOR, reading->accessor),
                             "%s of component type %d, %snormalised, cannot hold %s", kiln_shape_name(format.shape),
                             (int)format.component, format.normalized ? "" : "not ", ALLOWED[meaning].words)) {
            kiln_replace_reading(document, &readings, reading,
                                 convert(accessor, meaning, kiln_document_arena(document), scratch));
            is_changed = true;
        }
    }
    if (is_changed) {
        kiln_update_readings(&readings);
    }
    examine_quantization(checker, first_quantized);
    for (uint32_t a = 0; a < document->animations.count; a++) {
        for (uint32_t t = 0; t < document->animations.items[a].track_count; t++) {
            examine_spline(checker, a, t);
        }
    }
}
