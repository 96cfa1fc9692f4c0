#include "bake/textures/kept.h"

#include "base/hash.h"
#include "gltf/json.h"
#include "query/materials.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char KEY[] = "kept";

typedef struct Mark {
    char text[sizeof "0123456789abcdef"];
} Mark;

static Mark mark_of(const Document *document, const Texture *texture, const TextureSettings *settings) {
    const Bytes file = document->images.items[kiln_texture_image(texture)].bytes;
    const uint64_t parts[] = {settings->format,          settings->max_size,
                              settings->has_default_cap, settings->power_of_two,
                              settings->codec,           settings->etc1s_quality,
                              settings->uastc_effort,    kiln_load_u64((const uint8_t *)&settings->uastc_rdo),
                              settings->is_shared};
    Mark mark;
    (void)snprintf(mark.text, sizeof mark.text, "%016" PRIx64,
                   kiln_hash(file.data, file.size, kiln_hash(parts, sizeof parts, 0)));
    return mark;
}

bool kiln_texture_was_kept(const Document *document, const Texture *texture, const TextureSettings *settings) {
    const char *text = json_string_value(kiln_own_extra(texture->object.rest, KEY));
    return text && strcmp(text, mark_of(document, texture, settings).text) == 0;
}

void kiln_texture_mark_kept(const Document *document, Texture *texture, const TextureSettings *settings) {
    kiln_own_extra_set(document->storage, &texture->object.rest, KEY,
                       json_string(mark_of(document, texture, settings).text));
}

void kiln_texture_unmark(Texture *texture) {
    json_t *extras = json_object_get(texture->object.rest, "extras");
    json_t *own = json_object_get(extras, "kiln");
    // What is left may be no more than the version.
    if (json_object_del(own, KEY) == 0 && json_object_size(own) <= 1) {
        json_object_del(extras, "kiln");
        if (json_object_size(extras) == 0) {
            json_object_del(texture->object.rest, "extras");
        }
    }
}
