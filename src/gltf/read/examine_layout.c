// Finds data that is laid out against the rules. The writer packs everything anew, which is the repair; only a pinned
// view goes out as it came, so a repair takes the data out of it.
#include "gltf/accessor.h"
#include "gltf/glb.h"
#include "gltf/read/loader.h"
#include "gltf/references.h"

// What a view holds. Different contents may not share one.
typedef enum Content {
    CONTENT_NONE,
    CONTENT_VERTICES,
    CONTENT_INDICES,
    CONTENT_BINDS,
    CONTENT_IMAGE,
    CONTENT_OTHER
} Content;

static const char *const CONTENT_WORDS[] = {"",         "vertices",           "indices", "inverse bind matrices",
                                            "an image", "keys or sparse data"};

typedef struct ViewUse {
    Content content;
    bool has_attribute;
    bool is_reported;
} ViewUse;

typedef struct Layouts {
    Loader *loader;
    ViewUse *views;
    uint32_t *seen; // for each accessor, a bit for each Content
    Report *kept;   // in a bake without --fix, for the faults of the views that go out as they came
} Layouts;

static bool is_kept(const Document *document, uint32_t view) {
    return document->whole_buffers || document->views.items[view].object.pinned;
}

static Report *report_for(const Layouts *layouts, uint32_t view) {
    return layouts->kept && is_kept(layouts->loader->document, view) ? layouts->kept : layouts->loader->report;
}

static void examine_view(const Layouts *layouts, uint32_t index) {
    Report *report = report_for(layouts, index);
    View *view = &layouts->loader->document->views.items[index];
    const Place place = kiln_place(layouts->loader->document, KIND_VIEW, index);
    layouts->views[index].content = view->target == TARGET_VERTICES  ? CONTENT_VERTICES
                                    : view->target == TARGET_INDICES ? CONTENT_INDICES
                                                                     : CONTENT_NONE;
    const char *fault = view->stride % 4                                 ? "is not a multiple of 4"
                        : view->stride > MAX_VIEW_STRIDE                 ? "is above 252"
                        : view->stride > view->bytes.size                ? "is longer than the view"
                        : view->stride && view->target == TARGET_INDICES ? "is not allowed on a view of indices"
                                                                         : NULL;
    if (fault) {
        layouts->views[index].is_reported = true;
        if (kiln_find(report, CODE_LAYOUT_INVALID, place, "the byteStride of %u %s", view->stride, fault)) {
            view->stride = 0;
        }
    }
    if (view->bytes.size == 0) {
        kiln_find(layouts->loader->report, CODE_ENTRY_EMPTY, place, "the view has no bytes");
    }
}

// With --fix, detaches an accessor or image from a pinned view, so that the writer packs its data anew.
static void detach_from_view(const Layouts *layouts, uint32_t *view) {
    if (layouts->loader->report->finding_mode == FINDINGS_FIXING && is_kept(layouts->loader->document, *view)) {
        *view = KILN_NONE;
    }
}

// Whether the view can hold this content too. Each view is reported once.
static bool claim_view(const Layouts *layouts, uint32_t index, Content content) {
    const Loader *loader = layouts->loader;
    const View *view = &loader->document->views.items[index];
    const Place place = kiln_place(loader->document, KIND_VIEW, index);
    ViewUse *use = &layouts->views[index];
    const bool is_vertices = content == CONTENT_VERTICES;
    use->content = use->content ? use->content : content;
    const bool fits = use->content == content && (view->stride ? is_vertices : !use->has_attribute);
    use->has_attribute |= is_vertices;
    if (fits || use->is_reported) {
        return fits;
    }
    use->is_reported = true;
    if (use->content != content) {
        kiln_find(report_for(layouts, index), CODE_LAYOUT_INVALID, place, "the view is meant for %s, but holds %s",
                  CONTENT_WORDS[use->content], CONTENT_WORDS[content]);
    } else if (is_vertices) {
        kiln_find(report_for(layouts, index), CODE_LAYOUT_INVALID, place,
                  "several vertex accessors share the view, but it has no byteStride");
    } else {
        kiln_find(report_for(layouts, index), CODE_LAYOUT_INVALID, place, "the view has a byteStride, but holds %s",
                  CONTENT_WORDS[content]);
    }
    return false;
}

static bool is_aligned(const Layouts *layouts, uint32_t accessor, uint32_t view, uint32_t offset, uint32_t unit) {
    const Loader *loader = layouts->loader;
    const uint32_t start = loader->document->views.items[view].offset;
    if (offset % unit == 0 && (start == KILN_NONE || start % unit == 0)) {
        return true;
    }
    kiln_find(report_for(layouts, view), CODE_LAYOUT_INVALID, kiln_place(loader->document, KIND_ACCESSOR, accessor),
              "its data, at byte %u of buffer view %u, is not aligned to %u bytes", offset, view, unit);
    return false;
}

static void examine_accessor(const Layouts *layouts, uint32_t index) {
    Accessor *accessor = &layouts->loader->document->accessors.items[index];
    const AccessorSource *source = &layouts->loader->accessors.items[index];
    const uint32_t unit = kiln_component_size(accessor->format.component);
    if (accessor->view != KILN_NONE && !is_aligned(layouts, index, accessor->view, source->offset, unit)) {
        detach_from_view(layouts, &accessor->view);
    }
    if (source->sparse) {
        claim_view(layouts, source->sparse->indices_view, CONTENT_OTHER);
        claim_view(layouts, source->sparse->values_view, CONTENT_OTHER);
        is_aligned(layouts, index, source->sparse->indices_view, source->indices_offset,
                   kiln_component_size(source->indices_component));
        is_aligned(layouts, index, source->sparse->values_view, source->values_offset, unit);
    }
}

static uint32_t examine_use(void *context, const Reference *reference) {
    const Layouts *layouts = context;
    const Loader *loader = layouts->loader;
    const Content content = reference->usage == USAGE_VERTICES        ? CONTENT_VERTICES
                            : reference->usage == USAGE_INDICES       ? CONTENT_INDICES
                            : reference->usage == USAGE_INVERSE_BINDS ? CONTENT_BINDS
                                                                      : CONTENT_OTHER;
    const uint32_t index = reference->index;
    if (reference->kind != KIND_ACCESSOR || reference->path || layouts->seen[index] >> content & 1) {
        return index;
    }
    layouts->seen[index] |= 1U << content;
    Accessor *accessor = &loader->document->accessors.items[index];
    if (accessor->view == KILN_NONE) {
        return index;
    }
    const uint32_t offset = loader->accessors.items[index].offset;
    const bool is_misaligned = content == CONTENT_VERTICES && (offset % 4 || accessor->stride % 4);
    if (is_misaligned) {
        kiln_find(report_for(layouts, accessor->view), CODE_LAYOUT_INVALID,
                  kiln_place(loader->document, KIND_ACCESSOR, index),
                  "vertices must be aligned to 4 bytes, but these start at byte %u and are %u apart", offset,
                  accessor->stride);
    }
    if (!claim_view(layouts, accessor->view, content) || is_misaligned) {
        detach_from_view(layouts, &accessor->view);
    }
    return index;
}

bool kiln_examine_layout(Loader *loader) {
    const Document *document = loader->document;
    const bool is_silent = loader->report->finding_mode == FINDINGS_SILENT;
    if (is_silent && !document->frozen) {
        return true;
    }
    Report kept = {.finding_mode = FINDINGS_WARNING};
    Layouts layouts = {loader, KILN_ZEROED(&loader->scratch, ViewUse, document->views.count),
                       KILN_ZEROED(&loader->scratch, uint32_t, document->accessors.count), is_silent ? &kept : NULL};
    if (loader->scratch.failed) {
        return false;
    }
    for (uint32_t i = 0; i < document->views.count; i++) {
        examine_view(&layouts, i);
    }
    for (uint32_t i = 0; i < document->accessors.count; i++) {
        examine_accessor(&layouts, i);
    }
    kiln_visit_references(document, examine_use, &layouts);
    for (uint32_t i = 0; i < document->images.count; i++) {
        uint32_t *view = &document->images.items[i].view;
        if (*view != KILN_NONE && !claim_view(&layouts, *view, CONTENT_IMAGE)) {
            detach_from_view(&layouts, view);
        }
    }
    if (kept.diagnostics.count) {
        const Diagnostic *first = kept.diagnostics.items;
        kiln_diagnose(loader->report, first->code, (Place){.below = first->pointer, .name = first->name},
                      "%s; kept as found without --fix, since an unknown extension may count on the view",
                      first->message);
    }
    const bool ok = !kept.arena.failed;
    kiln_report_clear(&kept);
    return ok;
}
