// Every channel of every clip, with keys of its own, whichever samplers and accessors it shares in the file.
#pragma once

#include "gltf/hierarchy.h"
#include "gltf/keyframes.h"
#include "query/scene.h"

// What a curve does to its node. The first three are numbered as Part is.
typedef enum CurveMotion {
    MOTION_TRANSLATION,
    MOTION_ROTATION,
    MOTION_SCALE,
    MOTION_WEIGHTS,
    MOTION_COUNT,
} CurveMotion;

typedef struct Curve {
    uint32_t node; // KILN_NONE when it animates something else
    CurveMotion motion;
    Keyframes keys;
    bool is_free; // whether it may change
    bool is_dropped;
    Track track;
    Accessor times;
    Accessor values;
    bool has_new_times;
    bool has_new_values;
    double error; // in metres
} Curve;

typedef struct Curves {
    Curve *items;
    uint32_t count;
    const uint32_t *starts; // the first of each clip, and then the count
    SceneView scene;        // with `world`
    uint32_t unsound_count; // left alone for their bad floats or times
    bool has_weight_pointers;
} Curves;

// The index of a node's motion in a list of MOTION_COUNT for each node.
static inline size_t kiln_curve_slot(const Curve *curve) {
    return (size_t)curve->node * MOTION_COUNT + curve->motion;
}

// Check the arena before use.
Curves kiln_curves_read(const Document *document, kiln_strings skip, Arena *arena);
// Rebuilds the clips, with equal accessors and equal samplers stored once. New keys must lie in the document's arena.
bool kiln_curves_store(const Curves *curves, Document *document);
// Whether an unknown extension may count on the samplers and channels as they are, which it then notes.
bool kiln_clips_are_frozen(Report *report, const Document *document, const char *flag);
void kiln_note_unsound_curves(Report *report, const Curves *curves, const char *flag);
