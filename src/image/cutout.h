// Makes the mips of an image with opacity hold up when they are filtered and alpha-tested.
#pragma once

#include "image/mips.h"

// Gives invisible texels the colour of the visible ones around them, so that filtering draws no dark fringe.
void kiln_bleed_colors(const MipChain *chain);

// The share of texels whose alpha is at least `cutoff`.
double kiln_alpha_coverage(const Bitmap *bitmap, uint8_t cutoff);
// Rescales alpha so that this share passes. If `is_hard`, alpha becomes 0 or 255, which block codecs keep on its side
// of any cutoff; otherwise it keeps its slopes, which smooth the outline of an image that is magnified.
void kiln_hold_coverage(const Bitmap *bitmap, uint8_t cutoff, double coverage, bool is_hard);
