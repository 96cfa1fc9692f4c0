// Sockets, emitters, motions and lights, as JSON.
#include "author/parts/compiler.h"
#include "author/parts/space.h"
#include "base/decimal.h"
#include "gltf/json.h"

#define PUNCTUAL "KHR_lights_punctual"

static json_t *vector_json(Vec3 vector) {
    return json_pack("[fff]", vector.x, vector.y, vector.z);
}

static double channel(double value) {
    return kiln_decimal_shorten((float)kiln_within_unit(value));
}

json_t *kiln_color_json(kiln_color color) {
    return vector_json((Vec3){channel(color.r), channel(color.g), channel(color.b)});
}

static json_t *socket_json(Storage *storage, const Socket *socket) {
    json_t *json = json_pack("{soso}", "kind", json_string_nocheck(socket->kind), "direction",
                             vector_json(kiln_unit_direction(socket->direction)));
    if (json && socket->data) {
        kiln_json_set(storage, &json, "data", json_loads(socket->data, JSON_ALLOW_NUL, NULL));
    }
    return json;
}

static json_t *motion_json(const PartMotion *motion) {
    json_t *vector = vector_json(motion->kind == MOTION_SLIDE ? motion->vector : kiln_unit_direction(motion->vector));
    switch (motion->kind) {
    case MOTION_SPIN: return json_pack("{sssosf}", "kind", "spin", "axis", vector, "turnsPerSecond", motion->rate);
    case MOTION_SLIDE:
        return json_pack("{sssosfsb}", "kind", "slide", "offset", vector, "hertz", motion->rate, "oneWay",
                         motion->is_one_way);
    default:
        return json_pack("{sssosfsfsb}", "kind", "sway", "axis", vector, "degrees", motion->degrees, "hertz",
                         motion->rate, "oneWay", motion->is_one_way);
    }
}

void kiln_parts_describe(Storage *storage, const kiln_part *part, json_t **rest) {
    const Emitter *emitter = &part->emitter;
    if (part->socket.kind) {
        kiln_own_extra_set(storage, rest, "socket", socket_json(storage, &part->socket));
    }
    if (emitter->kind) {
        kiln_own_extra_set(storage, rest, "emitter",
                           json_pack("{sosfsfsf}", "kind", json_string_nocheck(emitter->kind), "rate", emitter->rate,
                                     "life", emitter->life, "size", emitter->size));
    }
    if (part->motion.kind != MOTION_NONE) {
        kiln_own_extra_set(storage, rest, "motion", motion_json(&part->motion));
    }
}

static json_t *light_json(Storage *storage, const kiln_light *light) {
    const bool is_spot = light->type == KILN_LIGHT_SPOT;
    const bool is_point = light->type == KILN_LIGHT_POINT;
    const char *type = is_spot ? "spot" : is_point ? "point" : "directional";
    json_t *json = kiln_storage_keep(storage, json_pack("{sssosf}", "type", type, "color",
                                                        kiln_color_json(light->color), "intensity", light->intensity));
    if (light->range > 0 && (is_spot || is_point)) {
        kiln_json_set(storage, &json, "range", json_real(light->range));
    }
    if (is_spot) {
        kiln_json_set(storage, &json, "spot",
                      json_pack("{sfsf}", "innerConeAngle", light->inner_cone / 180 * M_PI, "outerConeAngle",
                                light->cone / 180 * M_PI));
    }
    return json;
}

static json_int_t light_index(Compiler *compiler, const kiln_light *light) {
    Document *document = compiler->document;
    if (!kiln_extension(document->rest, PUNCTUAL)) {
        kiln_extension_set(document->storage, &document->rest, PUNCTUAL, json_pack("{s[]}", "lights"));
        kiln_declare_extension(document, PUNCTUAL, false);
    }
    json_t *list = json_object_get(kiln_extension(document->rest, PUNCTUAL), "lights");
    json_t *json = light_json(document->storage, light);
    const char *text = kiln_json_dump(&compiler->scratch, json, JSON_COMPACT);
    const json_t *known = text ? json_object_get(compiler->lights, text) : NULL;
    const json_int_t index = known ? json_integer_value(known) : (json_int_t)json_array_size(list);
    compiler->scratch.failed |= !known && (json_object_set_new(compiler->lights, text, json_integer(index)) != 0 ||
                                           json_array_append(list, json) != 0);
    return index;
}

Node kiln_parts_light_node(Compiler *compiler, const Socket *socket, const char *name) {
    Storage *storage = compiler->document->storage;
    Node node = KILN_NEW_NODE(name);
    // The shortest turn from -Z, along which glTF's lights shine. Straight up, any half turn will do.
    const Vec3 aim = kiln_unit_direction(socket->direction);
    const Vec3 half = kiln_unit_direction((Vec3){aim.y, 0 - aim.x, 1 - aim.z});
    const double rotation[] = {kiln_length(half) > 0 ? half.x : 1, half.y, 0, half.z};
    node.transform.rotation = half.z < 1 ? KILN_COPY(&storage->arena, double, rotation, 4) : NULL;
    kiln_extension_set(storage, &node.object.rest, PUNCTUAL,
                       json_pack("{sI}", "light", light_index(compiler, &socket->light)));
    return node;
}
