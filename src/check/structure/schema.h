// What glTF allows in the JSON that a document keeps untyped.
#pragma once

#include "gltf/document.h"

typedef enum RuleType {
    RULE_NUMBER,
    RULE_WHOLE,
    RULE_NUMBERS,
    RULE_BOOL,
    RULE_TEXT,
    RULE_OBJECT,
    RULE_OBJECTS,
    RULE_INDICES,
} RuleType;

typedef struct Rule Rule;

// A list of rules ends with one that has no key.
struct Rule {
    const char *key;
    double least;
    double most;
    double substitute;   // unless 0, for a required number that is unusable
    const char *choices; // each between spaces
    const Rule *inner;
    RuleType type;
    uint32_t length;
    bool is_required;
    bool excludes_least;
    bool allows_zero; // besides the range
};

// An extension, on an object where it may be.
typedef struct ExtensionRules {
    const char *name;
    const Rule *holder;
    const Rule *rules;
} ExtensionRules;

// Those of the objects whose rules relate several properties, or that are not in a top-level list.
extern const Rule KILN_ROOT_RULES[], KILN_PRIMITIVE_RULES[], KILN_TARGET_RULES[], KILN_NO_RULES[], KILN_CAMERA_RULES[],
    KILN_PERSPECTIVE_RULES[], KILN_ORTHOGRAPHIC_RULES[], KILN_LIGHT_RULES[], KILN_SPOT_RULES[], KILN_MAPPINGS_RULES[];

const Rule *kiln_kind_rules(Kind kind);
// NULL when kiln has no rules for the extension. The holder of the result differs when the extension is out of place.
const ExtensionRules *kiln_extension_rules(const char *name, const Rule *holder);

// An object under examination.
typedef struct SchemaSite {
    Report *report;
    Document *document;
    Arena *scratch;
    Place place;
} SchemaSite;

// Checks the rules that relate the properties of `json` to each other.
void kiln_examine_relations(const SchemaSite *site, json_t *json, const Rule *rules);
