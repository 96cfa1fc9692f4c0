// What an engine can load, and what a project allows.
#pragma once

#include "base/hash.h"
#include "base/report.h"
#include "image/image.h"

#include <kiln/kiln.h>

typedef struct Limits {
    char engine[64]; // for messages
    uint32_t max_joints;
    uint32_t max_morph_targets;
    uint32_t max_size;
    uint32_t max_uv_sets;            // that materials can sample; 0 is any number
    uint32_t max_levels;             // of one chain, level 0 and an impostor included; 0 is any number
    bool loads_instanced_levels;     // on a node with GPU instances
    bool loads_quantized_morph_keys; // morph weights of a clip, as integers
    uint32_t image_formats;          // a bit for each ImageFormat
    uint32_t lod_style;              // a kiln_lod_style
    uint64_t max_triangles;          // 0 is no budget, like the next two
    uint64_t max_draw_calls;
    uint64_t max_texture_memory;
    bool lists_extensions; // otherwise all load
    char extensions[4096]; // each ends in a NUL, and an empty one ends the list
    Digest profile_digest; // of the profile's file; zero for a built-in one
} Limits;

// `profile` is an engine's name, the path of a file, or NULL for the default.
bool kiln_limits_load(const char *profile, Report *report, Limits *limits);
bool kiln_profile_is_file(const char *profile);

// Whether the engine loads an extension.
bool kiln_limits_allow(const Limits *limits, const char *extension);
bool kiln_limits_list(const Limits *limits, const char *extension);

static inline bool kiln_limits_allow_format(const Limits *limits, ImageFormat format) {
    return limits->image_formats >> format & 1;
}
