#include "author/parts/provenance.h"

#include "author/trim/sheet.h"
#include "base/buffer.h"
#include "gltf/json.h"

#include <string.h>

#define XMP "KHR_xmp_json_ld"

enum {
    FIELD_CREDIT = KILN_METADATA_SOURCE + 1,
    FIELD_COUNT,
};

// How a list of texts is put in XMP.
typedef enum XmpForm {
    XMP_LANGUAGES,
    XMP_LIST,
    XMP_SET,
    XMP_TEXT,
} XmpForm;

static const struct {
    const char *property;
    XmpForm form;
    const char *label; // in `asset.copyright`
} FIELDS[FIELD_COUNT] = {
    [KILN_METADATA_TITLE] = {"dc:title", XMP_LANGUAGES, ""},
    [KILN_METADATA_CREATOR] = {"dc:creator", XMP_LIST, "by "},
    [KILN_METADATA_COPYRIGHT] = {"dc:rights", XMP_LANGUAGES, ""},
    [KILN_METADATA_LICENSE] = {"xmpRights:UsageTerms", XMP_LANGUAGES, "licence: "},
    [KILN_METADATA_SOURCE] = {"dc:source", XMP_TEXT, "from "},
    [FIELD_CREDIT] = {"dc:contributor", XMP_SET, "textures: "},
};

// Each field is the keys of an object, which keeps their order and holds each once.
static bool gather(const kiln_asset *const *levels, size_t count, const kiln_sheet *sheet, json_t *const *fields) {
    bool ok = true;
    for (uint32_t i = 0; i < levels[0]->metadata.count; i++) {
        const Metadatum *datum = &levels[0]->metadata.items[i];
        if ((uint32_t)datum->key < FIELD_CREDIT) {
            if (FIELDS[datum->key].form == XMP_LANGUAGES) {
                json_object_clear(fields[datum->key]);
            }
            ok &= json_object_set_new_nocheck(fields[datum->key], datum->text, json_null()) == 0;
        }
    }
    for (size_t level = 0; sheet && level < count; level++) {
        for (uint32_t i = 0; i < levels[level]->parts.count; i++) {
            const kiln_part *part = levels[level]->parts.items[i];
            const bool shows = part->strip && part->shape;
            const char *credit = shows ? kiln_sheet_credit(sheet, kiln_sheet_find(sheet, part->strip)) : NULL;
            ok &= !credit || !*credit || json_object_set_new_nocheck(fields[FIELD_CREDIT], credit, json_null()) == 0;
        }
    }
    return ok;
}

static void append_joined(ByteBuffer *text, const char *label, json_t *field) {
    const char *item;
    const json_t *unused;
    const char *separator = label;
    json_object_foreach (field, item, unused) {
        kiln_buffer_append(text, separator, strlen(separator));
        kiln_buffer_append(text, item, strlen(item));
        separator = ", ";
    }
}

static json_t *take_text(ByteBuffer *text) {
    json_t *json = text->failed ? NULL : json_stringn_nocheck((const char *)text->data, text->size);
    kiln_buffer_free(text);
    return json;
}

static json_t *xmp_value(Storage *storage, json_t *field, XmpForm form) {
    if (form == XMP_LIST || form == XMP_SET) {
        json_t *items = json_array();
        const char *item;
        const json_t *unused;
        json_object_foreach (field, item, unused) {
            storage->arena.failed |= json_array_append_new(items, json_string_nocheck(item)) != 0;
        }
        return json_pack("{so}", form == XMP_LIST ? "@list" : "@set", items);
    }
    ByteBuffer text = {0};
    append_joined(&text, "", field);
    return form == XMP_TEXT ? take_text(&text)
                            : json_pack("{sss{ssso}}", "@type", "rdf:Alt", "rdf:_1", "@language", "x-default", "@value",
                                        take_text(&text));
}

static json_t *empty_packet(void) {
    return json_pack("{s{ssssss}ss}", "@context", "dc", "http://purl.org/dc/elements/1.1/", "rdf",
                     "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "xmpRights", "http://ns.adobe.com/xap/1.0/rights/",
                     "@id", "");
}

void kiln_provenance_write(const kiln_asset *const *levels, size_t count, const kiln_sheet *sheet, Document *document) {
    Storage *storage = document->storage;
    json_t *fields[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        fields[i] = kiln_storage_keep(storage, json_object());
    }
    storage->arena.failed |= !gather(levels, count, sheet, fields);
    json_t *packet = NULL;
    ByteBuffer line = {0};
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (json_object_size(fields[i])) {
            kiln_buffer_append(&line, "; ", packet ? 2 : 0);
            append_joined(&line, FIELDS[i].label, fields[i]);
            packet = packet ? packet : kiln_storage_keep(storage, empty_packet());
            kiln_json_set(storage, &packet, FIELDS[i].property, xmp_value(storage, fields[i], FIELDS[i].form));
        }
    }
    if (packet) {
        json_t *asset = json_object_get(document->rest, "asset");
        kiln_json_set(storage, &asset, "copyright", take_text(&line));
        kiln_extension_set(storage, &asset, XMP, json_pack("{si}", "packet", 0));
        kiln_extension_set(storage, &document->rest, XMP, json_pack("{s[O]}", "packets", packet));
        kiln_declare_extension(document, XMP, false);
    } else {
        kiln_buffer_free(&line);
    }
}
