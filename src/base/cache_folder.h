// The folder that holds a cache's entries: which files are kiln's, how much they take, and which go first.
#pragma once

#include "base/hash.h"
#include "os/file.h"

// Each name ends in a check of its own start, so that no foreign file passes for an entry.
typedef struct EntryName {
    char text[48];
} EntryName;

EntryName kiln_entry_name(Digest key);
// In whole blocks of a usual disk.
uint64_t kiln_entry_cost(uint64_t size);

typedef struct CacheTally {
    uint64_t entries;
    uint64_t bytes;
} CacheTally;

bool kiln_entries_count(FileHandle folder, CacheTally *tally, Failure *failure);

// A running total on disk, which spares reading the folder. Whoever has it open keeps all other writers waiting.
typedef struct SizeIndex {
    FileHandle folder;
    FileHandle file;
    uint64_t bytes;
} SizeIndex;

bool kiln_size_index_open(FileHandle folder, SizeIndex *index, Failure *failure);
bool kiln_size_index_record(SizeIndex *index, uint64_t bytes, Failure *failure);
// Removes entries, the least recently used first, until at most `target` bytes are left.
bool kiln_size_index_evict(SizeIndex *index, uint64_t target, CacheTally *removed, Failure *failure);
void kiln_size_index_close(SizeIndex *index);
