// BasisLZ: the choices and codebooks as bits.
#pragma once

#include "ktx2/etc1s/huffman.h"
#include "ktx2/etc1s/model.h"

typedef struct SliceCodes {
    Huffman predictions;
    Huffman deltas;
    Huffman selectors; // then the slots of the history, then a run of its first
    Huffman runs;
} SliceCodes;

// With the symbols of all slices counted. Check the arena before use.
SliceCodes kiln_slice_codes_count(const Etc1sModel *model, Arena *arena);
void kiln_slice_write(const Etc1sModel *model, const Slice *slice, const SliceCodes *codes, BitWriter *writer);

// Each ends on a whole byte. Check the arena afterwards.
void kiln_endpoints_write(const Etc1sModel *model, BitWriter *writer, Arena *arena);
void kiln_selectors_write(const Etc1sModel *model, BitWriter *writer, Arena *arena);
void kiln_slice_codes_write(const SliceCodes *codes, BitWriter *writer, Arena *arena);
