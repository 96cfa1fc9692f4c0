// Evaluates an animation's tracks.
#pragma once

#include "gltf/document.h"

typedef enum KeyPart {
    PART_TRANSLATION,
    PART_ROTATION,
    PART_SCALE,
    PART_COUNT,
} KeyPart;

// The node that a channel moves, plainly or through a pointer; KILN_NONE when it animates something else.
uint32_t kiln_channel_moves(const Document *document, const Animation *animation, const Channel *channel,
                            KeyPart *part);

typedef struct Keyframes {
    const float *times;
    const float *values;
    uint32_t count;
    uint32_t width; // 4 for rotations
    Interpolation interpolation;
    bool turns_evenly; // blend rotations by slerp, as viewers do, and not by the cheaper normalised lerp
} Keyframes;

// For a channel that moves a node. Check the arena before use.
Keyframes kiln_keyframes_read(const Document *document, const Track *track, Arena *arena);
// Rotations are normalised. Where the track holds bad floats, `value` is left alone and false is returned.
bool kiln_keyframes_sample(const Keyframes *keys, double time, double *value);

// For a channel of morph weights, whose number becomes the width. Check the arena before use.
Keyframes kiln_keyframes_read_weights(const Document *document, const Track *track, Arena *arena);
// Bad floats become 0.
void kiln_keyframes_sample_weights(const Keyframes *keys, double time, double *weights);
