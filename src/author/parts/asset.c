#include "author/parts/asset.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static const char *keep(kiln_asset *asset, const char *text) {
    return text ? kiln_arena_text(&asset->arena, text, strlen(text)) : NULL;
}

static Vec3 vector_of(kiln_vec3 v) {
    return (Vec3){v.x, v.y, v.z};
}

kiln_asset *kiln_asset_create(const char *name) {
    kiln_asset *asset = kiln_heap_zeroed(1, sizeof *asset);
    if (asset && !(asset->name = keep(asset, name && *name ? name : "Asset"))) {
        kiln_heap_free(asset);
        return NULL;
    }
    return asset;
}

void kiln_asset_destroy(kiln_asset *asset) {
    if (!asset) {
        return;
    }
    for (uint32_t i = 0; i < asset->parts.count; i++) {
        kiln_shape_destroy(asset->parts.items[i]->shape);
    }
    kiln_heap_free(asset->parts.items);
    kiln_heap_free(asset->glows.items);
    kiln_heap_free(asset->metadata.items);
    kiln_arena_free(&asset->arena);
    kiln_heap_free(asset);
}

static uint32_t *slot_of(const kiln_asset *asset, const char *name) {
    for (uint64_t at = kiln_hash(name, strlen(name), 0);; at++) {
        uint32_t *slot = &asset->slots[at & (asset->slot_count - 1)];
        if (*slot == KILN_NONE || strcmp(asset->parts.items[*slot]->name, name) == 0) {
            return slot;
        }
    }
}

uint32_t kiln_asset_find(const kiln_asset *asset, const char *name) {
    return name && asset->slot_count ? *slot_of(asset, name) : KILN_NONE;
}

static void index_name(const kiln_asset *asset, uint32_t part) {
    uint32_t *slot = slot_of(asset, asset->parts.items[part]->name);
    *slot = KILN_MIN(*slot, part);
}

static bool make_room(kiln_asset *asset) {
    if (asset->parts.count * 2 >= asset->slot_count) {
        const uint32_t count = KILN_MAX(asset->slot_count * 2, 64);
        uint32_t *slots = count > asset->slot_count ? KILN_ALLOC(&asset->arena, uint32_t, count) : NULL;
        if (!slots) {
            return false;
        }
        asset->slots = memset(slots, 0xFF, count * sizeof *slots);
        asset->slot_count = count;
        for (uint32_t part = 0; part < asset->parts.count; part++) {
            index_name(asset, part);
        }
    }
    return KILN_RESERVE(asset->parts, 1);
}

kiln_part *kiln_asset_add_part(kiln_asset *asset, const char *name, const char *parent) {
    if (!asset) {
        return NULL;
    }
    kiln_part part = {asset, keep(asset, name ? name : ""), keep(asset, parent), .tint = {1, 1, 1, 1}};
    kiln_light_init(&part.socket.light, KILN_LIGHT_SPOT);
    kiln_part *kept = KILN_COPY(&asset->arena, kiln_part, &part, 1);
    asset->arena.failed |= !make_room(asset);
    if (asset->arena.failed) {
        return NULL;
    }
    index_name(asset, KILN_APPEND(asset->parts, kept));
    return kept;
}

void kiln_part_place(kiln_part *part, kiln_vec3 pivot, double yaw) {
    if (part) {
        part->pivot = vector_of(pivot);
        part->yaw = yaw;
    }
}

void kiln_part_set_origin(kiln_part *part, const char *origin) {
    if (part) {
        part->origin = keep(part->asset, origin);
    }
}

void kiln_part_set_shape(kiln_part *part, const kiln_shape *shape) {
    if (part) {
        kiln_shape *copy = shape ? kiln_shape_copy(shape) : NULL;
        kiln_shape_destroy(part->shape);
        part->shape = copy;
        // A maker gives NULL when memory runs out.
        part->asset->arena.failed |= !copy;
    }
}

void kiln_part_set_surface(kiln_part *part, kiln_surface surface) {
    if (part) {
        part->surface = surface;
    }
}

void kiln_part_set_tint(kiln_part *part, kiln_color tint) {
    if (part) {
        part->tint = tint;
    }
}

void kiln_part_set_strip(kiln_part *part, const char *strip) {
    if (part) {
        part->strip = keep(part->asset, strip);
    }
}

void kiln_part_allow_floating(kiln_part *part) {
    if (part) {
        part->may_float = true;
    }
}

static void set_motion(kiln_part *part, PartMotion motion) {
    if (part) {
        part->motion = motion;
    }
}

void kiln_part_spin(kiln_part *part, kiln_vec3 axis, double turns_per_second) {
    set_motion(part, (PartMotion){MOTION_SPIN, false, vector_of(axis), turns_per_second, 0});
}

void kiln_part_slide(kiln_part *part, kiln_vec3 offset, double hertz, bool one_way) {
    set_motion(part, (PartMotion){MOTION_SLIDE, one_way, vector_of(offset), hertz, 0});
}

void kiln_part_sway(kiln_part *part, kiln_vec3 axis, double degrees, double hertz, bool one_way) {
    set_motion(part, (PartMotion){MOTION_SWAY, one_way, vector_of(axis), hertz, degrees});
}

void kiln_part_set_socket(kiln_part *part, const char *kind, kiln_vec3 direction, const char *data) {
    if (part) {
        part->socket = (Socket){keep(part->asset, kind ? kind : ""), vector_of(direction), keep(part->asset, data),
                                part->socket.light};
    }
}

void kiln_part_set_emitter(kiln_part *part, const char *kind, double rate, double life, double size) {
    if (part) {
        part->emitter = (Emitter){keep(part->asset, kind ? kind : ""), rate, life, size};
    }
}

void kiln_light_init(kiln_light *light, kiln_light_type type) {
    const double intensity = type == KILN_LIGHT_POINT ? 20 : type == KILN_LIGHT_DIRECTIONAL ? 3 : 100;
    *light = (kiln_light){type, {1, 1, 1, 1}, intensity, .cone = 30};
}

void kiln_part_set_light(kiln_part *part, const kiln_light *light) {
    if (part && light) {
        part->socket.light = *light;
        part->has_light = true;
    }
}

bool kiln_part_is_light(const kiln_part *part) {
    return part->socket.kind && strcmp(part->socket.kind, "light") == 0;
}

void kiln_asset_add_glow(kiln_asset *asset, const char *glob, kiln_color color, double strength) {
    if (asset) {
        const Glow glow = {keep(asset, glob ? glob : ""), color, strength};
        asset->arena.failed |= !KILN_PUSH(asset->glows, glow);
    }
}

void kiln_asset_set_budget(kiln_asset *asset, size_t triangles) {
    if (asset) {
        asset->budget = triangles;
    }
}

void kiln_asset_add_metadata(kiln_asset *asset, kiln_metadata key, const char *text) {
    if (asset && text && *text) {
        const Metadatum datum = {key, keep(asset, text)};
        asset->arena.failed |= !KILN_PUSH(asset->metadata, datum);
    }
}
