// jansson's packing fails as a whole when any value that it takes over is NULL, so a record needs one check.
#include "runtime/snapshot_format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// As text, since most readers of JSON keep only 53 bits of a number.
static json_t *id_json(kiln_rt_id id) {
    return json_sprintf("%" PRIu64, id);
}

static json_t *vector_json(kiln_rt_vec3 v) {
    return json_pack("[fff]", v.x, v.y, v.z);
}

static json_t *data_json(const GameData *data) {
    char *hex = malloc(data->size * 2 + 1);
    if (!hex) {
        return NULL;
    }
    for (size_t i = 0; i < data->size; i++) {
        const uint8_t byte = ((const uint8_t *)data->bytes)[i];
        hex[i * 2] = KILN_RT_HEX_DIGITS[byte >> 4];
        hex[i * 2 + 1] = KILN_RT_HEX_DIGITS[byte & 15];
    }
    json_t *json = json_pack("{ss ss%}", "type", data->type, "hex", hex, data->size * 2);
    free(hex);
    return json;
}

// Takes over both, and gives the object back or, on failure, NULL.
static json_t *with(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static json_t *with_text(json_t *object, const char *key, const char *text) {
    return text ? with(object, key, json_string(text)) : object;
}

static json_t *entity_json(const Entry *entry) {
    const kiln_rt_entity *entity = &entry->entity;
    const Components *own = &entry->details->components;
    json_t *json = json_pack("{so so sf sf sf so}", "id", id_json(entity->id), "position",
                             vector_json(entity->pose.position), "yaw", entity->pose.yaw, "pitch", entity->pose.pitch,
                             "roll", entity->pose.roll, "velocity", vector_json(entity->velocity));
    json = with_text(json, "name", entity->name);
    json = with_text(json, "role", entity->role);
    json = with_text(json, "constraint", entity->constraint);
    if (entity->frozen) {
        json =
            with(json, "frozen", json_pack("{so sf}", "at", vector_json(own->frozen_at), "drift", own->frozen_drift));
    }
    return own->data.type ? with(json, "data", data_json(&own->data)) : json;
}

static json_t *companion_json(const kiln_rt_companion *companion) {
    json_t *json = json_pack("{so so ss sf sI sI}", "id", id_json(companion->id), "owner", id_json(companion->owner),
                             "command", kiln_rt_command_word(companion->command), "leash", companion->leash, "level",
                             (json_int_t)companion->level, "points", (json_int_t)companion->points);
    json = companion->source ? with(json, "source", id_json(companion->source)) : json;
    return companion->has_home ? with(json, "home", vector_json(companion->home)) : json;
}

static bool add_pools(json_t *stats, const Entry *entry) {
    bool ok = true;
    for (size_t i = 0; ok && i < entry->details->pools.count; i++) {
        const NamedPool *named = &entry->details->pools.items[i];
        ok = json_array_append_new(stats, json_pack("{so ss sf sf sf}", "id", id_json(entry->entity.id), "name",
                                                    named->name, "current", named->pool.current, "min", named->pool.min,
                                                    "max", named->pool.max)) == 0;
    }
    return ok;
}

static bool add_records(const Registry *registry, json_t *root) {
    json_t *entities = json_object_get(root, "entities");
    json_t *companions = json_object_get(root, "companions");
    json_t *stats = json_object_get(root, "stats");
    bool ok = true;
    for (size_t i = 0; ok && i < registry->order_count; i++) {
        const Entry *entry = kiln_rt_entry_find(registry, registry->order[i]);
        ok = !entry || (json_array_append_new(entities, entity_json(entry)) == 0 && add_pools(stats, entry));
    }
    for (const Entry *at = registry->companions.first; ok && at; at = at->details->next[LIST_OF_WORLD]) {
        ok = json_array_append_new(companions, companion_json(&at->companion)) == 0 &&
             (at->is_spawned || add_pools(stats, at));
    }
    return ok;
}

typedef struct Text {
    char *letters;
    size_t size;
    size_t capacity;
    bool failed; // jansson overlooks some failures of its callback
} Text;

static int append(const char *letters, size_t size, void *user) {
    Text *text = user;
    text->failed |= !kiln_rt_reserve(&text->letters, &text->capacity, text->size + size + 1, 1);
    if (text->failed) {
        return -1;
    }
    memcpy(text->letters + text->size, letters, size);
    text->size += size;
    text->letters[text->size] = '\0';
    return 0;
}

kiln_rt_status kiln_rt_snapshot_save(const kiln_rt_world *world, char **json, size_t *size) {
    if (!world || !json) {
        return KILN_RT_BAD_ARGUMENT;
    }
    json_t *root =
        json_pack("{ss si so s[] s[] s[]}", "format", KILN_RT_SNAPSHOT_FORMAT, "version", KILN_RT_SNAPSHOT_VERSION,
                  "lastId", id_json(world->registry.last_id), "entities", "companions", "stats");
    Text text = {0};
    const bool ok = root && add_records(&world->registry, root) &&
                    json_dump_callback(root, append, &text, JSON_COMPACT) == 0 && !text.failed;
    json_decref(root);
    if (!ok) {
        free(text.letters);
        text = (Text){0};
    }
    *json = text.letters;
    if (size) {
        *size = text.size;
    }
    return ok ? KILN_RT_OK : KILN_RT_OUT_OF_MEMORY;
}
