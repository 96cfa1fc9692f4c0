// Reads a snapshot into a registry of its own, which replaces the world's only when all of it is sound.
#include "runtime/snapshot_format.h"

#include <stdlib.h>
#include <string.h>

typedef struct Loader {
    const kiln_rt_world *world;
    Registry registry;
    kiln_rt_error fault; // within the record being read
    json_error_t problem;
} Loader;

// Unknown keys are refused, as they would be lost.
#define UNPACK(loader, json, ...) (json_unpack_ex(json, &(loader)->problem, JSON_STRICT, __VA_ARGS__) == 0)

static kiln_rt_status refuse_shape(Loader *loader) {
    return json_error_code(&loader->problem) == json_error_out_of_memory
               ? KILN_RT_OUT_OF_MEMORY
               : kiln_rt_refuse(&loader->fault, "%s", loader->problem.text);
}

static bool parse_id(const char *text, kiln_rt_id *id) {
    *id = 0;
    for (const char *at = text; *at; at++) {
        if (*at < '0' || *at > '9' || __builtin_mul_overflow(*id, 10u, id) ||
            __builtin_add_overflow(*id, (unsigned)(*at - '0'), id)) {
            return false;
        }
    }
    return *text;
}

static kiln_rt_status read_id(Loader *loader, const char *text, kiln_rt_id *id) {
    return parse_id(text, id) && *id != KILN_RT_NO_ID ? KILN_RT_OK
                                                      : kiln_rt_refuse(&loader->fault, "\"%.40s\" is not an id", text);
}

static bool read_vector(Loader *loader, json_t *json, kiln_rt_vec3 *v) {
    return UNPACK(loader, json, "[FFF]", &v->x, &v->y, &v->z);
}

static bool read_count(double number, uint32_t *count) {
    const bool fits = number >= 0 && number <= UINT32_MAX && number == floor(number);
    *count = fits ? (uint32_t)number : 0;
    return fits;
}

static kiln_rt_status decode_hex(Loader *loader, const char *hex, uint8_t **bytes) {
    const size_t length = strlen(hex);
    if (length % 2 || strspn(hex, KILN_RT_HEX_DIGITS) != length) {
        return kiln_rt_refuse(&loader->fault, "the data is not pairs of lower-case hex digits");
    }
    *bytes = calloc(length / 2 + 1, 1);
    for (size_t i = 0; *bytes && i < length; i++) {
        (*bytes)[i / 2] = (uint8_t)((*bytes)[i / 2] << 4 | (hex[i] <= '9' ? hex[i] - '0' : hex[i] - 'a' + 10));
    }
    return *bytes ? KILN_RT_OK : KILN_RT_OUT_OF_MEMORY;
}

static kiln_rt_status add_entity(Loader *loader, kiln_rt_spawn_options options, const char *hex, Entry **entry) {
    const Entry *duplicate = kiln_rt_entry_find(&loader->registry, options.id);
    uint8_t *bytes = NULL;
    kiln_rt_status status = duplicate ? KILN_RT_ID_IN_USE : decode_hex(loader, hex, &bytes);
    options.data = bytes;
    options.data_size = strlen(hex) / 2;
    status = status ? status : kiln_rt_entity_add(loader->world, &loader->registry, &options, entry);
    free(bytes);
    return status != KILN_RT_UNKNOWN_CONSTRAINT
               ? status
               : kiln_rt_refuse(&loader->fault, "the constraint \"%.80s\" is not defined", options.constraint);
}

static kiln_rt_status read_entity(Loader *loader, json_t *json) {
    kiln_rt_spawn_options options = {0};
    kiln_rt_vec3 velocity;
    Components own = {0};
    const char *id, *hex = "";
    json_t *position, *speed, *frozen_at, *frozen = NULL, *data = NULL;
    if (!UNPACK(loader, json, "{ss so sF sF sF so s?s s?s s?s s?o s?o}", "id", &id, "position", &position, "yaw",
                &options.pose.yaw, "pitch", &options.pose.pitch, "roll", &options.pose.roll, "velocity", &speed, "name",
                &options.name, "role", &options.role, "constraint", &options.constraint, "frozen", &frozen, "data",
                &data) ||
        !read_vector(loader, position, &options.pose.position) || !read_vector(loader, speed, &velocity) ||
        (data && !UNPACK(loader, data, "{ss ss}", "type", &options.data_type, "hex", &hex)) ||
        (frozen && !(UNPACK(loader, frozen, "{so sF}", "at", &frozen_at, "drift", &own.frozen_drift) &&
                     read_vector(loader, frozen_at, &own.frozen_at)))) {
        return refuse_shape(loader);
    }
    options.frozen = frozen;
    Entry *entry = NULL;
    kiln_rt_status status = own.frozen_drift < 0 ? kiln_rt_refuse(&loader->fault, "the drift is negative")
                                                 : read_id(loader, id, &options.id);
    status = status ? status : add_entity(loader, options, hex, &entry);
    if (entry) {
        entry->entity.velocity = velocity;
        entry->details->components.frozen_at = own.frozen_at;
        entry->details->components.frozen_drift = own.frozen_drift;
    }
    return status;
}

static kiln_rt_status read_command(Loader *loader, const char *word, kiln_rt_command *command) {
    for (*command = KILN_RT_COMMAND_FOLLOW; *command <= KILN_RT_COMMAND_AGGRESSIVE; (*command)++) {
        if (strcmp(word, kiln_rt_command_word(*command)) == 0) {
            return KILN_RT_OK;
        }
    }
    return kiln_rt_refuse(&loader->fault, "\"%.40s\" is not a command", word);
}

static kiln_rt_status read_companion(Loader *loader, json_t *json) {
    kiln_rt_companion record = {0};
    const char *id, *owner, *command, *source = NULL;
    double level, points;
    json_t *home = NULL;
    if (!UNPACK(loader, json, "{ss ss ss sF sF sF s?s s?o}", "id", &id, "owner", &owner, "command", &command, "leash",
                &record.leash, "level", &level, "points", &points, "source", &source, "home", &home) ||
        (home && !read_vector(loader, home, &record.home))) {
        return refuse_shape(loader);
    }
    if (!read_count(level, &record.level) || !read_count(points, &record.points)) {
        return kiln_rt_refuse(&loader->fault, "the level and the points must be whole numbers that fit 32 bits");
    }
    record.has_home = home;
    kiln_rt_status status = read_id(loader, id, &record.id);
    status = status ? status : read_id(loader, owner, &record.owner);
    status = status || !source ? status : read_id(loader, source, &record.source);
    status = status ? status : read_command(loader, command, &record.command);
    status = status ? status : kiln_rt_companion_add(&loader->registry, &record);
    return status != KILN_RT_BAD_ARGUMENT
               ? status
               : kiln_rt_refuse(&loader->fault, "it owns itself, or its leash or level is out of range");
}

static kiln_rt_status read_pool(Loader *loader, json_t *json) {
    const char *id_text, *name;
    kiln_rt_pool pool;
    kiln_rt_id id;
    if (!UNPACK(loader, json, "{ss ss sF sF sF}", "id", &id_text, "name", &name, "current", &pool.current, "min",
                &pool.min, "max", &pool.max)) {
        return refuse_shape(loader);
    }
    Entry *entry = parse_id(id_text, &id) ? kiln_rt_entry_find(&loader->registry, id) : NULL;
    if (!entry || !(entry->is_spawned || entry->is_companion)) {
        return kiln_rt_refuse(&loader->fault, "no entity or companion has the id \"%.40s\"", id_text);
    }
    if (pool.current < pool.min || pool.current > pool.max || !isfinite(pool.max - pool.min)) {
        return kiln_rt_refuse(&loader->fault, "\"%.80s\" is not within its minimum and maximum", name);
    }
    return kiln_rt_pools_find(&entry->details->pools, name)
               ? kiln_rt_refuse(&loader->fault, "\"%.80s\" is repeated", name)
               : kiln_rt_pools_put(&entry->details->pools, name, pool);
}

static kiln_rt_status read_list(Loader *loader, const json_t *root, const char *key,
                                kiln_rt_status (*read)(Loader *, json_t *)) {
    const json_t *list = json_object_get(root, key);
    if (!json_is_array(list)) {
        return kiln_rt_refuse(&loader->fault, "/%s is not a list", key);
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        const kiln_rt_status status = read(loader, json_array_get(list, i));
        if (status) {
            const kiln_rt_error inner = loader->fault;
            kiln_rt_refuse(&loader->fault, "/%s/%zu: %s", key, i,
                           status == KILN_RT_BAD_DATA ? inner.cause : kiln_rt_status_text(status));
            return status == KILN_RT_OUT_OF_MEMORY ? status : KILN_RT_BAD_DATA;
        }
    }
    return KILN_RT_OK;
}

static kiln_rt_status read_root(Loader *loader, json_t *root) {
    const char *format = json_string_value(json_object_get(root, "format"));
    const double version = json_number_value(json_object_get(root, "version"));
    const char *last_id;
    json_t *unused;
    if (!format || strcmp(format, KILN_RT_SNAPSHOT_FORMAT) != 0) {
        return kiln_rt_refuse(&loader->fault,
                              "it is not a snapshot: its \"format\" is not \"" KILN_RT_SNAPSHOT_FORMAT "\"");
    }
    if (version != KILN_RT_SNAPSHOT_VERSION) {
        return kiln_rt_refuse(&loader->fault, "its version is %g, and this library reads version %d", version,
                              KILN_RT_SNAPSHOT_VERSION);
    }
    if (!UNPACK(loader, root, "{so so ss so so so}", "format", &unused, "version", &unused, "lastId", &last_id,
                "entities", &unused, "companions", &unused, "stats", &unused)) {
        return refuse_shape(loader);
    }
    kiln_rt_status status = parse_id(last_id, &loader->registry.last_id)
                                ? read_list(loader, root, "entities", read_entity)
                                : kiln_rt_refuse(&loader->fault, "/lastId: \"%.40s\" is not an id", last_id);
    status = status ? status : read_list(loader, root, "companions", read_companion);
    return status ? status : read_list(loader, root, "stats", read_pool);
}

static kiln_rt_status read_text(Loader *loader, const char *json, size_t size) {
    json_t *root = kiln_rt_parse_json(json, size, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &loader->problem);
    if (!root) {
        return kiln_rt_refuse(&loader->fault, "line %d, column %d: %s", loader->problem.line, loader->problem.column,
                              loader->problem.text);
    }
    const kiln_rt_status status = read_root(loader, root);
    json_decref(root);
    return status;
}

static bool have_same_ids(const Registry *old, const Registry *loaded) {
    size_t matched = 0;
    for (size_t i = 0; i < old->order_count && matched < loaded->order_count; i++) {
        matched += old->order[i] == loaded->order[matched];
    }
    return matched == old->entity_count && matched == loaded->entity_count;
}

kiln_rt_status kiln_rt_snapshot_load(kiln_rt_world *world, const char *json, size_t size, kiln_rt_error *error) {
    Loader loader = {.world = world};
    const kiln_rt_status status = !world || !json                ? KILN_RT_BAD_ARGUMENT
                                  : kiln_rt_prepare_event(world) ? read_text(&loader, json, size)
                                                                 : KILN_RT_OUT_OF_MEMORY;
    if (status) {
        kiln_rt_refuse(error, "%s", status == KILN_RT_BAD_DATA ? loader.fault.cause : kiln_rt_status_text(status));
        kiln_rt_registry_free(&loader.registry);
        return status;
    }
    const bool is_membership = !have_same_ids(&world->registry, &loader.registry);
    kiln_rt_registry_free(&world->registry);
    world->registry = loader.registry;
    kiln_rt_emit_event(world, (Event){KILN_RT_NO_ID, KILN_RT_LOADED, is_membership});
    return KILN_RT_OK;
}
