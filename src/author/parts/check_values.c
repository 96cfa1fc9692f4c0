// Checks the values that the setters took on trust.
#include "author/parts/checker.h"
#include "author/shapes/making.h"
#include "base/decode_text.h"
#include "gltf/json.h"

#include <jansson.h>
#include <string.h>

static bool is_text(const char *text) {
    return !text || kiln_text_is_valid(text, strlen(text));
}

static bool is_word(const char *text) {
    return *text && is_text(text);
}

static bool is_amount(double value) {
    return value >= 0 && kiln_is_measure(value);
}

static bool is_color(kiln_color color) {
    return color.r >= 0 && color.r <= 1 && color.g >= 0 && color.g <= 1 && color.b >= 0 && color.b <= 1 &&
           color.a >= 0 && color.a <= 1;
}

static bool is_direction(Vec3 v) {
    return kiln_is_length(kiln_length(v));
}

// Each of these says what is wrong, as the end of "The part has ...", or gives NULL.

static const char *name_fault(const kiln_part *part) {
    return is_text(part->name) ? NULL : "a name that is not UTF-8";
}

static const char *place_fault(const kiln_part *part) {
    if (!kiln_is_point(part->pivot)) {
        return "a pivot that is not finite, or is too far away";
    }
    return isfinite(part->yaw) ? NULL : "a yaw that is not finite";
}

static const char *surface_fault(const kiln_part *part) {
    if ((unsigned)part->surface > KILN_SURFACE_TRANSLUCENT) {
        return "an unknown surface";
    }
    return is_color(part->tint) ? NULL : "a tint with a channel that is not from 0 to 1";
}

static const char *motion_fault(const kiln_part *part) {
    const PartMotion *motion = &part->motion;
    if (motion->kind == MOTION_NONE) {
        return NULL;
    }
    if (!is_direction(motion->vector)) {
        return motion->kind == MOTION_SLIDE ? "a slide whose offset is zero or not finite"
                                            : "a motion whose axis is zero or not finite";
    }
    if (motion->kind == MOTION_SPIN) {
        return kiln_is_length(fabs(motion->rate)) ? NULL : "a spin whose rate is zero or not finite";
    }
    if (!kiln_is_length(motion->rate)) {
        return "a motion whose frequency is not finite and above 0";
    }
    return fabs(motion->degrees) <= 360 ? NULL : "a sway whose angle is not from -360 to 360 degrees";
}

static const char *socket_fault(const kiln_part *part) {
    if (!part->socket.kind) {
        return NULL;
    }
    if (!is_word(part->socket.kind)) {
        return "a socket whose kind is empty or not UTF-8";
    }
    return kiln_part_is_light(part) || is_direction(part->socket.direction)
               ? NULL
               : "a socket whose direction is zero or not finite";
}

static const char *cone_fault(const kiln_light *light) {
    if (!(light->cone > 0 && light->cone <= 90)) {
        return "a light whose cone is not above 0 and at most 90 degrees";
    }
    return light->inner_cone >= 0 && light->inner_cone < light->cone
               ? NULL
               : "a light whose inner cone is negative, or not less than its cone";
}

static const char *light_fault(const kiln_part *part) {
    const kiln_light *light = &part->socket.light;
    if (!kiln_part_is_light(part)) {
        return part->has_light ? "a light, but no socket of the kind \"light\"" : NULL;
    }
    if ((unsigned)light->type > KILN_LIGHT_DIRECTIONAL) {
        return "a light of an unknown type";
    }
    if (!is_direction(part->socket.direction)) {
        return "a light whose direction is zero or not finite";
    }
    if (!is_color(light->color)) {
        return "a light whose colour has a channel that is not from 0 to 1";
    }
    if (!is_amount(light->intensity) || !is_amount(light->range)) {
        return "a light whose intensity or range is negative or not finite";
    }
    return light->type == KILN_LIGHT_SPOT ? cone_fault(light) : NULL;
}

static const char *emitter_fault(const kiln_part *part) {
    const Emitter *emitter = &part->emitter;
    if (!emitter->kind) {
        return NULL;
    }
    if (!is_word(emitter->kind)) {
        return "an emitter whose kind is empty or not UTF-8";
    }
    return is_amount(emitter->rate) && is_amount(emitter->life) && is_amount(emitter->size)
               ? NULL
               : "an emitter whose rate, life or size is negative or not finite";
}

static const struct {
    Code code;
    const char *(*fault)(const kiln_part *part);
} RULES[] = {
    {CODE_PART_NAME_INVALID, name_fault},       {CODE_PART_NOT_FINITE, place_fault},
    {CODE_PART_SURFACE_INVALID, surface_fault}, {CODE_PART_MOTION_INVALID, motion_fault},
    {CODE_PART_SOCKET_INVALID, socket_fault},   {CODE_PART_LIGHT_INVALID, light_fault},
    {CODE_PART_EMITTER_INVALID, emitter_fault},
};

static void check_data(PartChecker *checker, const kiln_part *part) {
    json_error_t error;
    const Bytes text = {(const uint8_t *)part->socket.data, strlen(part->socket.data)};
    json_t *data = kiln_json_parse(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error, &checker->scratch.failed);
    if (!checker->scratch.failed && !json_is_object(data)) {
        kiln_part_diagnose(checker, part, CODE_PART_SOCKET_INVALID, "has socket data that is not a JSON object%s%s",
                           data ? "" : ": ", data ? "" : error.text);
    }
    json_decref(data);
}

static void check_part(PartChecker *checker, const kiln_part *part) {
    for (size_t i = 0; i < KILN_COUNT_OF(RULES); i++) {
        const char *fault = RULES[i].fault(part);
        if (fault) {
            kiln_part_diagnose(checker, part, RULES[i].code, "has %s", fault);
        }
    }
    if (part->socket.data) {
        check_data(checker, part);
    }
    if (part->shape && part->shape->failure.out_of_memory) {
        checker->scratch.failed = true;
    } else if (part->shape && kiln_shape_fault(part->shape)) {
        kiln_part_diagnose(checker, part, CODE_PART_SHAPE_INVALID, "has a faulty shape: %s",
                           kiln_shape_fault(part->shape));
    }
}

void kiln_check_part_values(PartChecker *checker) {
    const kiln_asset *asset = checker->asset;
    for (uint32_t i = 0; i < asset->parts.count; i++) {
        check_part(checker, asset->parts.items[i]);
    }
    for (uint32_t i = 0; i < asset->glows.count; i++) {
        const Glow *glow = &asset->glows.items[i];
        if (!is_color(glow->color) || !is_amount(glow->strength)) {
            kiln_diagnose(checker->report, CODE_GLOW_INVALID, (Place){.name = glow->glob},
                          "The glow rule \"%s\" (level %zu) has %s.", glow->glob, checker->level,
                          is_color(glow->color) ? "a strength that is negative or not finite"
                                                : "a channel that is not from 0 to 1");
        }
    }
    bool is_readable = is_text(asset->name);
    for (uint32_t i = 0; i < asset->metadata.count; i++) {
        const Metadatum *datum = &asset->metadata.items[i];
        is_readable &= (unsigned)datum->key <= KILN_METADATA_SOURCE && is_text(datum->text);
    }
    if (!is_readable) {
        kiln_diagnose(checker->report, CODE_METADATA_INVALID, KILN_WHOLE_FILE,
                      "The name or metadata of level %zu is not UTF-8, or has an unknown key.", checker->level);
    }
}
