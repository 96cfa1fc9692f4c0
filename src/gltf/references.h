// The one walk over every index that an object holds: typed, in described extensions, and in animation pointers.
#pragma once

#include "gltf/extensions.h"

// What JSON that is not a whole number reads as.
#define KILN_MALFORMED_INDEX (KILN_NONE - 1)

typedef struct Reference {
    Kind kind; // KIND_COUNT for an index into an extension's own list
    uint32_t index;
    Kind holder; // KIND_COUNT for the root
    uint32_t holder_index;
    const char *property; // the last key, for messages
    Usage usage;
    const ReferencePath *path; // NULL when typed
    json_t *parent;            // the JSON that holds the index, such as a textureInfo
} Reference;

// Returns the index that the reference should hold from now on.
typedef uint32_t ReferenceVisitor(void *context, const Reference *reference);

// A visitor that returns each index as it is writes nothing, so the document may be shared.
void kiln_visit_references(const Document *document, ReferenceVisitor *visit, void *context);
// Those that no object holds.
void kiln_visit_root_references(const Document *document, ReferenceVisitor *visit, void *context);
void kiln_visit_object_references(const Document *document, Kind kind, uint32_t index, ReferenceVisitor *visit,
                                  void *context);

// Points every reference to object i of `kind` at table[i]. Check the document's arena afterwards.
void kiln_renumber(Document *document, Kind kind, const uint32_t *table);

// For each object of `kind`, whether anything refers to it. Check the arena before use.
bool *kiln_mark_referenced(const Document *document, Kind kind, Arena *arena);
// Each accessor's first usage, or that as vertices, whose layout is the strictest. Check the arena before use.
Usage *kiln_accessor_usages(const Document *document, Arena *arena);

// An animation pointer into a top-level list, such as /nodes/3/weights.
typedef struct PointerTarget {
    Kind kind;
    uint32_t index;
    const char *property; // from its slash
} PointerTarget;

// Also describes a channel with a plain node target, whose property is then NULL.
bool kiln_channel_pointer(const Channel *channel, PointerTarget *target);
// Makes a channel animate object `index` of the same kind as before. Check the document's arena afterwards.
void kiln_channel_retarget(const Document *document, Channel *channel, uint32_t index);
