#include "mutate_json.h"

#include "base/common.h"

#include <jansson.h>
#include <string.h>

// A value, and where it is held.
typedef struct Place {
    json_t *parent;
    const char *key; // NULL in an array
    size_t index;
    json_t *value;
} Place;

enum {
    MAX_PLACES = 4096
};

typedef struct Places {
    size_t count;
    Place items[MAX_PLACES];
} Places;

// The root comes first.
static void list_places(json_t *root, Places *places) {
    places->items[0] = (Place){.value = root};
    places->count = 1;
    for (size_t i = 0; i < places->count; i++) {
        json_t *parent = places->items[i].value;
        for (size_t k = 0; k < json_array_size(parent) && places->count < MAX_PLACES; k++) {
            places->items[places->count++] = (Place){parent, NULL, k, json_array_get(parent, k)};
        }
        for (void *at = json_object_iter(parent); at && places->count < MAX_PLACES;
             at = json_object_iter_next(parent, at)) {
            places->items[places->count++] = (Place){parent, json_object_iter_key(at), 0, json_object_iter_value(at)};
        }
    }
}

static const Place *any_place(const Places *places, uint64_t *dice) {
    return &places->items[1 + roll(dice, places->count - 1)];
}

// Most often another value under the same key, or else one of the same type.
static const Place *relative_of(const Place *place, const Places *places, uint64_t *dice) {
    const Place *best = any_place(places, dice);
    for (int tries = 0; tries < 48; tries++) {
        const Place *other = any_place(places, dice);
        if (other != place && json_typeof(other->value) == json_typeof(place->value)) {
            best = other;
            if (place->key ? other->key && strcmp(place->key, other->key) == 0 : !other->key) {
                break;
            }
        }
    }
    return best;
}

static json_t *other_number(const json_t *number, uint64_t *dice) {
    static const json_int_t WHOLE[] = {-1,   255,  256,  5120,  5121,  5122,       5123,       5125,
                                       5126, 9728, 9987, 65535, 65536, 2147483647, 4294967295, 4294967296};
    static const double REAL[] = {-0.0, 0.5, -1,   1e-3,   1e-7,    1e-20, 1e-38,   1e-45, 1e-300,
                                  1e4,  1e9, 1e19, 3.4e38, -3.4e38, 1e39,  1.7e308, -1e300};
    const json_int_t whole = json_integer_value(number) % 1000000;
    switch (roll(dice, json_is_integer(number) ? 8 : 3)) {
    case 0: return json_real(REAL[roll(dice, KILN_COUNT_OF(REAL))]);
    case 1: return json_real(json_number_value(number) * roll(dice, 9) / -8 + roll(dice, 3));
    case 2:
    case 3: return json_integer(roll(dice, 7));
    case 4: return json_integer(WHOLE[roll(dice, KILN_COUNT_OF(WHOLE))]);
    case 5: return json_integer(roll(dice, 2) ? whole * 2 : whole / 2);
    default: return json_integer(whole + ((json_int_t)roll(dice, 2) * 2 - 1) * (1 + (json_int_t)roll(dice, 4)));
    }
}

static json_t *other_value(const Place *place, const Places *places, uint64_t *dice) {
    static const char *const VALUES[] = {
        "null",       "true",        "0",          "[]",       "{}",           "\"\"",         "[0]",
        "\"SCALAR\"", "\"VEC2\"",    "\"VEC3\"",   "\"VEC4\"", "\"MAT3\"",     "\"MAT4\"",     "\"CUBICSPLINE\"",
        "\"STEP\"",   "\"weights\"", "\"scale\"",  "\"MASK\"", "\"BLEND\"",    "\"rotation\"", "\"translation\"",
        "\"UCX_a\"",  "\"a_LOD1\"",  "\"a_LOD0\"", "\"%s%n\"", "\"\\u001b<\"", "\"\\u0000\"",
    };
    if (json_is_number(place->value) && roll(dice, 16)) {
        return other_number(place->value, dice);
    }
    return roll(dice, 3)
               ? json_deep_copy(relative_of(place, places, dice)->value)
               : json_loads(VALUES[roll(dice, KILN_COUNT_OF(VALUES))], JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

// An array repeats the element. An object gains the members of another, if they are of a kind.
static void grow(const Place *place, const Places *places, uint64_t *dice) {
    if (json_is_object(place->value) && roll(dice, 2)) {
        json_object_update_missing_new(place->value, json_deep_copy(relative_of(place, places, dice)->value));
    } else if (place->key) {
        const Place *other = relative_of(place, places, dice);
        json_object_set_new(place->parent, other->key ? other->key : "extras", json_deep_copy(other->value));
    } else {
        json_array_append_new(place->parent, json_deep_copy(place->value));
    }
}

static void change(const Places *places, uint64_t *dice) {
    const Place *place = any_place(places, dice);
    const uint32_t kind = roll(dice, 8);
    if (kind == 0) {
        (void)(place->key ? json_object_del(place->parent, place->key)
                          : json_array_remove(place->parent, place->index));
    } else if (kind == 1) {
        grow(place, places, dice);
    } else if (place->key) {
        json_object_set_new(place->parent, place->key, other_value(place, places, dice));
    } else {
        json_array_set_new(place->parent, place->index, other_value(place, places, dice));
    }
}

char *mutate_json(const uint8_t *text, size_t size, uint64_t *dice) {
    json_t *root = json_loadb((const char *)text, size, JSON_ALLOW_NUL, NULL);
    Places places;
    list_places(root, &places);
    char *changed = NULL;
    if (places.count > 1) {
        change(&places, dice);
        changed = json_dumps(root, JSON_COMPACT);
    }
    json_decref(root);
    return changed;
}
