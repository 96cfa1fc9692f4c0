// What compiling parts needs of a trim sheet.
#pragma once

#include "base/work.h"

#include <kiln/shapes.h>
#include <kiln/trim.h>

// KILN_NONE if there is none of that name. NULL names the plain white strip, which parts without a strip get.
uint32_t kiln_sheet_find(const kiln_sheet *sheet, const char *name);
// NULL if it has none.
const char *kiln_sheet_credit(const kiln_sheet *sheet, uint32_t strip);

// Turns the shape's UVs into the sheet's, as glTF has them. A strip cannot repeat upwards by itself, so triangles that
// span more than its height are cut. The shape is faulty if that fails.
void kiln_sheet_map(const kiln_sheet *sheet, uint32_t strip, kiln_shape *shape);

// Image files, for a sampler that repeats in S and clamps in T. They live as long as the sheet is not changed.
typedef struct SheetImages {
    Bytes color;
    Bytes normal;
    Bytes orm;
} SheetImages;

// Paints the sheet the first time. False when memory runs out.
bool kiln_sheet_images(const Work *work, kiln_sheet *sheet, SheetImages *images);
