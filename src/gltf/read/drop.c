// Cleans up after --drop-extension: the images of a dropped extension, and the channels that animate it.
#include "gltf/json.h"
#include "gltf/read/loader.h"
#include "gltf/references.h"

#include <string.h>

bool kiln_is_dropped(const Loader *loader, const char *extension) {
    return kiln_text_listed(loader->settings->drop_extensions, extension) &&
           kiln_extension_class(extension) != EXTENSION_STORAGE;
}

static bool animates_dropped(const Loader *loader, const Channel *channel) {
    const char *pointer =
        kiln_json_text_or(kiln_extension(channel->target_rest, KILN_ANIMATION_POINTER), "pointer", "");
    const kiln_strings dropped = loader->settings->drop_extensions;
    for (size_t i = 0; i < dropped.count; i++) {
        const char *found = strstr(pointer, dropped.items[i]);
        if (found && found > pointer && found[-1] == '/' && found[strlen(dropped.items[i])] == '/') {
            return true;
        }
    }
    return strcmp(channel->path, "pointer") == 0 && kiln_is_dropped(loader, KILN_ANIMATION_POINTER);
}

// A clip may not be empty, so one that loses every channel goes too.
static bool drop_channels(const Loader *loader) {
    Document *document = loader->document;
    uint32_t clips = 0;
    for (uint32_t a = 0; a < document->animations.count; a++) {
        Animation animation = document->animations.items[a];
        uint32_t kept = 0;
        for (uint32_t c = 0; c < animation.channel_count; c++) {
            animation.channels[kept] = animation.channels[c];
            kept += !animates_dropped(loader, &animation.channels[c]);
        }
        const Place place = {"animations", a, .name = animation.object.name};
        if (kept == 0 && animation.channel_count && document->frozen) {
            return kiln_diagnose(loader->report, CODE_EXTENSION_NEEDED, place,
                                 "the clip would be left empty, and an unknown extension keeps it from being removed");
        }
        if (kept < animation.channel_count) {
            kiln_diagnose(loader->report, CODE_EXTENSION_DROPPED, place, "%s with the extension",
                          kept ? "some of the clip's channels are dropped" : "the clip is dropped");
        }
        if (kept || animation.channel_count == 0) {
            animation.channel_count = kept;
            animation.object.origin = clips;
            document->animations.items[clips++] = animation;
        }
    }
    document->animations.count = clips;
    return true;
}

bool kiln_note_dropped_images(Loader *loader) {
    const Document *document = loader->document;
    const ReferencePaths sources = kiln_reference_paths(HOLDER_TEXTURE);
    loader->image_was_dropped = KILN_ZEROED(&loader->scratch, bool, document->images.count);
    for (uint32_t t = 0; loader->image_was_dropped && t < document->textures.count; t++) {
        const Texture *texture = &document->textures.items[t];
        const char *lost = NULL;
        bool has_another = texture->source != KILN_NONE;
        for (size_t i = 0; texture->object.rest && i < sources.count; i++) {
            const char *name = sources.items[i].extension;
            const uint32_t image = kiln_json_index_or(kiln_extension(texture->object.rest, name), "source", KILN_NONE);
            if (image < document->images.count && kiln_is_dropped(loader, name)) {
                loader->image_was_dropped[image] = true;
                lost = name;
            } else {
                has_another |= image != KILN_NONE;
            }
        }
        if (lost && !has_another) {
            return kiln_diagnose(loader->report, CODE_EXTENSION_NEEDED, kiln_place(document, KIND_TEXTURE, t),
                                 "without %s the texture would have no image", lost);
        }
    }
    return loader->image_was_dropped;
}

bool kiln_drop_dependants(Loader *loader) {
    return loader->settings->drop_extensions.count == 0 || drop_channels(loader);
}
