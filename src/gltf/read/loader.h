// The state that the stages of reading share, and the stages in their order.
#pragma once

#include "gltf/read.h"

// A JSON value's place in the text.
typedef struct Span {
    uint32_t start;
    uint32_t end;
} Span;

typedef KILN_ARRAY(Span) Spans;

// Where an accessor's bytes are, until they are bound.
typedef struct AccessorSource {
    uint32_t offset;
    uint32_t indices_offset;
    uint32_t values_offset;
    Component indices_component;
    Sparse *sparse;
    bool was_compressed;
    bool needs_bounds;
} AccessorSource;

// What a compressed view held before its filter was undone.
typedef struct FilteredView {
    MeshoptFilter filter;
    uint32_t stride;
    const uint8_t *elements; // NULL without a filter
} FilteredView;

typedef struct Loader {
    const Work *work;
    Report *report;
    const kiln_read_options *settings;
    const char *folder; // NULL for a document in memory
    Document *document;
    Arena scratch;
    Bytes json;
    Bytes binary_chunk;
    bool negative_zeros; // the text has "-0", which jansson would read as 0
    bool text_repaired;
    Spans elements[KIND_COUNT];
    KILN_ARRAY(AccessorSource) accessors;
    FilteredView *filtered_views; // for each view; NULL when none is compressed
    const char **buffer_uris;     // NULL where there is none, or a data URI has been decoded
    const char **image_uris;
    bool *image_was_dropped; // a dropped extension referred to it
    bool *mesh_was_emptied;  // it lost its last primitive; NULL when none did
    uint64_t decoded_size;
} Loader;

bool kiln_read_container(Loader *loader, Bytes file);
bool kiln_read_outline(Loader *loader);
bool kiln_read_root(Loader *loader);
bool kiln_read_lists(Loader *loader);
bool kiln_note_dropped_images(Loader *loader);
bool kiln_survey_extensions(Loader *loader);
bool kiln_drop_dependants(Loader *loader);
bool kiln_check_structure(Loader *loader);
bool kiln_drop_empty_primitives(Loader *loader);
bool kiln_bind_storage(Loader *loader);
bool kiln_decode_draco(Loader *loader);
bool kiln_check_data(Loader *loader);
bool kiln_repair_decoded(Loader *loader);
bool kiln_check_deformation(Loader *loader);
bool kiln_settle_storage(Loader *loader);
bool kiln_drop_emptied_meshes(Loader *loader);

// NULL after an error. Sets `*repaired` when half a surrogate pair had to be replaced.
json_t *kiln_parse_span(const Loader *loader, Span span, Report *report, Place place, bool *repaired);
// The bytes of the file that a URI names. They live as long as the document's storage.
bool kiln_read_resource(Loader *loader, const char *uri, Place place, Bytes *bytes);
bool kiln_decode_meshopt(Loader *loader);
bool kiln_examine_layout(Loader *loader);
bool kiln_convert_images(Loader *loader);
bool kiln_load_buffer(Loader *loader, uint32_t buffer);
// Adds to the document's decoded size, before that memory is allocated.
bool kiln_charge_decoded(Loader *loader, uint64_t size, Place place);
bool kiln_is_dropped(const Loader *loader, const char *extension);
bool kiln_is_lfs_pointer(Bytes file);
