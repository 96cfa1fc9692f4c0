#include "base/cache_folder.h"

#include "base/array.h"
#include "os/pending_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEY_DIGITS = 32,
    BLOCK_SIZE = 4096
};

static const int64_t ABANDONED_AFTER = 3600000000000; // an hour, in nanoseconds
static const char SIZE_INDEX_NAME[] = "kiln-usage.ledger";

static EntryName complete_name(const char *digits) {
    EntryName name;
    snprintf(name.text, sizeof name.text, "%.32s%08" PRIx32 ".entry", digits,
             (uint32_t)kiln_hash(digits, KEY_DIGITS, 0));
    return name;
}

EntryName kiln_entry_name(Digest key) {
    char digits[KEY_DIGITS + 1];
    snprintf(digits, sizeof digits, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
    return complete_name(digits);
}

static bool is_entry_name(const char *name) {
    return strlen(name) > KEY_DIGITS && strcmp(name, complete_name(name).text) == 0;
}

uint64_t kiln_entry_cost(uint64_t size) {
    return (size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
}

typedef struct Listed {
    EntryName name;
    uint64_t cost;
    int64_t used;
} Listed;

typedef struct Listing {
    FileHandle folder;
    bool sweeps; // removes what killed processes have left
    KILN_ARRAY(Listed) entries;
    uint64_t bytes;
} Listing;

static bool list_file(void *context, const char *name) {
    Listing *listing = context;
    const bool is_entry = is_entry_name(name);
    if (!is_entry && !(listing->sweeps && kiln_is_pending_name(name))) {
        return true;
    }
    const FileInfo info = kiln_folder_file_info(listing->folder, name);
    if (info.kind != FILE_REGULAR) {
        return true;
    }
    if (!is_entry) {
        if (kiln_file_clock() - info.modified > ABANDONED_AFTER) {
            kiln_folder_remove_file(listing->folder, name, &(Failure){0});
        }
        return true;
    }
    const Listed entry = {complete_name(name), kiln_entry_cost(info.size), info.modified};
    listing->bytes += entry.cost;
    return KILN_PUSH(listing->entries, entry);
}

bool kiln_entries_count(FileHandle folder, CacheTally *tally, Failure *failure) {
    Listing listing = {.folder = folder};
    const bool ok = kiln_folder_visit(folder, list_file, &listing, failure);
    *tally = (CacheTally){listing.entries.count, listing.bytes};
    kiln_heap_free(listing.entries.items);
    return ok;
}

typedef struct SizeRecord {
    uint64_t bytes;
    uint64_t check;
} SizeRecord;

static SizeRecord record_of(uint64_t bytes) {
    return (SizeRecord){bytes, kiln_hash(&bytes, sizeof bytes, 0)};
}

bool kiln_size_index_record(SizeIndex *index, uint64_t bytes, Failure *failure) {
    const SizeRecord record = record_of(bytes);
    index->bytes = bytes;
    return kiln_handle_write(index->file, 0, (Bytes){(const uint8_t *)&record, sizeof record}, failure);
}

bool kiln_size_index_open(FileHandle folder, SizeIndex *index, Failure *failure) {
    index->folder = folder;
    if (!kiln_folder_open_file(folder, SIZE_INDEX_NAME, ACCESS_UPDATE, &index->file, failure)) {
        return false;
    }
    // On a file system without locks the total may drift until the next eviction. The entries need none.
    kiln_handle_lock(index->file);
    SizeRecord record;
    size_t size = sizeof record;
    const bool is_sound = kiln_handle_read(index->file, 0, &record, &size, &(Failure){0}) && size == sizeof record &&
                          record.check == record_of(record.bytes).check;
    CacheTally tally;
    if (!is_sound && !kiln_entries_count(folder, &tally, failure)) {
        kiln_size_index_close(index);
        return false;
    }
    index->bytes = is_sound ? record.bytes : tally.bytes;
    return true;
}

static int by_last_use(const void *left, const void *right) {
    const int64_t a = ((const Listed *)left)->used;
    const int64_t b = ((const Listed *)right)->used;
    return (a > b) - (a < b);
}

bool kiln_size_index_evict(SizeIndex *index, uint64_t target, CacheTally *removed, Failure *failure) {
    Listing listing = {.folder = index->folder, .sweeps = true};
    *removed = (CacheTally){0};
    const bool listed = kiln_folder_visit(index->folder, list_file, &listing, failure);
    if (listing.entries.count) {
        qsort(listing.entries.items, listing.entries.count, sizeof(Listed), by_last_use);
    }
    bool ok = listed;
    for (uint32_t i = 0; listed && i < listing.entries.count && (!target || listing.bytes > target); i++) {
        const Listed *entry = &listing.entries.items[i];
        Failure removal;
        if (kiln_folder_remove_file(index->folder, entry->name.text, &removal) || removal.not_found) {
            listing.bytes -= entry->cost;
            *removed = (CacheTally){removed->entries + 1, removed->bytes + entry->cost};
        } else {
            *failure = removal;
            ok = false;
        }
    }
    kiln_heap_free(listing.entries.items);
    return listed && kiln_size_index_record(index, listing.bytes, failure) && ok;
}

void kiln_size_index_close(SizeIndex *index) {
    // Closing is not enough, as a child that another thread has forked may hold the file open too.
    kiln_handle_unlock(index->file);
    kiln_handle_close(index->file);
}
