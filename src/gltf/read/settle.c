// Decides which of the input's views and images must outlive the passes, and says what will not be written.
#include "gltf/json.h"
#include "gltf/read/loader.h"
#include "gltf/references.h"

#include <string.h>

static void mark(bool *used, uint32_t index) {
    if (index != KILN_NONE) {
        used[index] = true;
    }
}

static bool *find_views_with_content(Loader *loader) {
    const Document *document = loader->document;
    bool *used = KILN_ZEROED(&loader->scratch, bool, document->views.count);
    for (uint32_t i = 0; used && i < document->accessors.count; i++) {
        const Accessor *accessor = &document->accessors.items[i];
        mark(used, accessor->view);
        mark(used, accessor->sparse ? accessor->sparse->indices_view : KILN_NONE);
        mark(used, accessor->sparse ? accessor->sparse->values_view : KILN_NONE);
    }
    for (uint32_t i = 0; used && i < document->images.count; i++) {
        mark(used, document->images.items[i].view);
    }
    return used;
}

static void relabel(uint32_t *view, const uint32_t *table) {
    *view = *view == KILN_NONE ? KILN_NONE : table[*view];
}

// The writer keeps a pinned view's index, so with those first it needs no fillers.
static bool move_pinned_views_first(Loader *loader) {
    Document *document = loader->document;
    const uint32_t count = document->views.count;
    const View *before = KILN_COPY(&loader->scratch, View, document->views.items, count);
    uint32_t *table = KILN_ALLOC(&loader->scratch, uint32_t, count);
    if (!before || !table) {
        return false;
    }
    uint32_t next_pinned = 0;
    uint32_t next_other = 0;
    for (uint32_t i = 0; i < count; i++) {
        next_other += before[i].object.pinned;
    }
    for (uint32_t i = 0; i < count; i++) {
        table[i] = before[i].object.pinned ? next_pinned++ : next_other++;
        document->views.items[table[i]] = before[i];
    }
    kiln_renumber(document, KIND_VIEW, table);
    for (uint32_t i = 0; i < document->accessors.count; i++) {
        relabel(&document->accessors.items[i].view, table);
        if (document->accessors.items[i].sparse) {
            relabel(&loader->accessors.items[i].sparse->indices_view, table);
            relabel(&loader->accessors.items[i].sparse->values_view, table);
        }
    }
    for (uint32_t i = 0; i < document->images.count; i++) {
        relabel(&document->images.items[i].view, table);
    }
    return true;
}

static bool settle_views(Loader *loader) {
    const Document *document = loader->document;
    const bool *has_content = find_views_with_content(loader);
    const bool *referenced = kiln_mark_referenced(document, KIND_VIEW, &loader->scratch);
    uint32_t unused = 0;
    bool any_pinned = false;
    for (uint32_t i = 0; has_content && referenced && i < document->views.count; i++) {
        Object *view = &document->views.items[i].object;
        view->pinned |= referenced[i] || document->whole_buffers || (document->frozen && !has_content[i]);
        any_pinned |= view->pinned;
        if (document->views.items[i].bytes.size == 0) {
            // A view may not be empty, and something may count on its index.
            document->views.items[i].bytes = (Bytes){(const uint8_t *)"", 1};
            document->views.items[i].offset = KILN_NONE;
        }
        unused += !view->pinned && !has_content[i];
        if (view->pinned &&
            !kiln_charge_decoded(loader, document->views.items[i].bytes.size, kiln_place(document, KIND_VIEW, i))) {
            return false;
        }
    }
    if (unused) {
        kiln_diagnose(loader->report, CODE_UNUSED_DATA_REMOVED, KILN_WHOLE_FILE,
                      "left out %u buffer view%s that nothing refers to", unused, kiln_plural(unused));
    }
    return !loader->scratch.failed && (document->frozen || !any_pinned || move_pinned_views_first(loader));
}

// An image that no texture uses is the author's to keep; one that a pass replaces is not.
static bool pin_unused_images(Loader *loader) {
    const bool *referenced = kiln_mark_referenced(loader->document, KIND_IMAGE, &loader->scratch);
    for (uint32_t i = 0; referenced && i < loader->document->images.count; i++) {
        loader->document->images.items[i].object.pinned |= !referenced[i] && !loader->image_was_dropped[i];
    }
    return referenced;
}

static bool check_core_sources(Loader *loader) {
    const Document *document = loader->document;
    bool *is_source = KILN_ZEROED(&loader->scratch, bool, document->images.count);
    for (uint32_t t = 0; is_source && t < document->textures.count; t++) {
        mark(is_source, document->textures.items[t].source);
    }
    for (uint32_t i = 0; is_source && i < document->images.count; i++) {
        Image *image = &document->images.items[i];
        const ImageFormat format = kiln_image_format(image->bytes);
        const bool misplaced = is_source[i] && format != IMAGE_FORMAT_PNG && format != IMAGE_FORMAT_JPEG;
        image->stays_untyped &= misplaced && format != IMAGE_FORMAT_WEBP;
        // `kiln check` and --fix have a finding of their own for this.
        if (misplaced && format != IMAGE_FORMAT_UNKNOWN && loader->report->finding_mode == FINDINGS_SILENT) {
            kiln_diagnose(loader->report, CODE_IMAGE_MISPLACED, kiln_place(document, KIND_IMAGE, i),
                          "the image is %s, but a texture has it as its core source, where readers expect PNG or JPEG; "
                          "--fix moves it",
                          image->mime_type);
        }
    }
    return is_source;
}

// The output's one buffer takes the name and extras of the first that has any.
static void merge_buffer_labels(const Loader *loader) {
    const Document *document = loader->document;
    for (uint32_t i = 1; !document->whole_buffers && i < document->buffers.count; i++) {
        Object *first = &document->buffers.items[0].object;
        const Object *other = &document->buffers.items[i].object;
        first->name = first->name ? first->name : other->name;
        first->rest = first->rest ? first->rest : other->rest;
        if ((other->name && strcmp(other->name, first->name) != 0) ||
            (other->rest && !kiln_json_equal(other->rest, first->rest))) {
            kiln_diagnose(loader->report, CODE_BUFFERS_MERGED, kiln_place(document, KIND_BUFFER, i),
                          "the buffer is merged into the first, and its own name and extras are left out");
        }
    }
}

bool kiln_settle_storage(Loader *loader) {
    merge_buffer_labels(loader);
    return settle_views(loader) && kiln_convert_images(loader) && pin_unused_images(loader) &&
           check_core_sources(loader);
}
