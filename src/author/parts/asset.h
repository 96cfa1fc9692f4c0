// What a public asset holds. Its text lives in its arena, so a document takes copies.
#pragma once

#include "author/shapes/shape.h"
#include "base/array.h"
#include "base/text.h"
#include "base/vector.h"

#include <kiln/parts.h>

typedef enum MotionKind {
    MOTION_NONE,
    MOTION_SPIN,
    MOTION_SLIDE,
    MOTION_SWAY,
} MotionKind;

typedef struct PartMotion {
    MotionKind kind;
    bool is_one_way;
    Vec3 vector; // the axis, of any length, or the offset
    double rate; // turns a second, which may be negative, or hertz
    double degrees;
} PartMotion;

typedef struct Socket {
    const char *kind; // NULL when the part is none
    Vec3 direction;
    const char *data; // a JSON object, or NULL
    kiln_light light; // counts if the kind is "light"
} Socket;

typedef struct Emitter {
    const char *kind; // NULL when the part is none
    double rate;
    double life;
    double size;
} Emitter;

struct kiln_part {
    kiln_asset *asset;
    const char *name;
    const char *parent; // may be NULL, like the next three
    const char *origin;
    const char *strip;
    kiln_shape *shape;
    Vec3 pivot;
    double yaw;
    kiln_color tint;
    kiln_surface surface;
    bool may_float;
    bool has_light; // it was given, as opposed to being the default
    PartMotion motion;
    Socket socket;
    Emitter emitter;
};

typedef struct Glow {
    const char *glob;
    kiln_color color;
    double strength;
} Glow;

typedef struct Metadatum {
    kiln_metadata key;
    const char *text;
} Metadatum;

struct kiln_asset {
    Arena arena; // failed if any memory ran out
    const char *name;
    KILN_ARRAY(kiln_part *) parts;
    KILN_ARRAY(Glow) glows;
    KILN_ARRAY(Metadatum) metadata;
    uint32_t *slots; // a hash table of the first part of each name
    uint32_t slot_count;
    size_t budget;
};

// KILN_NONE if there is none.
uint32_t kiln_asset_find(const kiln_asset *asset, const char *name);
// From the part's space to its parent's.
Matrix kiln_part_matrix(const kiln_part *part);
bool kiln_part_is_light(const kiln_part *part);

typedef struct PartLineage {
    const uint32_t *parents; // KILN_NONE for a root, and for a part whose parent is unknown
    const uint32_t *order;   // each part after its parent, and otherwise as they were added
    uint32_t count;          // in `order`, which lacks the parts in or below a loop
    const Matrix *world;     // to the asset's space, at rest
} PartLineage;

// Check the arena before use.
PartLineage kiln_asset_lineage(const kiln_asset *asset, Arena *arena);
