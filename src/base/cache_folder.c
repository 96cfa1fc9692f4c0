#include "base/cache_folder.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    KEY_DIGITS = 32,
    BLOCK_SIZE = 4096,
    ABANDONED_AFTER_SECONDS = 3600
};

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

// As kiln_output_finish names a file just before it is published.
static bool is_temporary_name(const char *name) {
    int length = 0;
    (void)sscanf(name, ".kiln-%*[0-9]-%*[0-9a-f]-%*[0-9].tmp%n", &length);
    return length && !name[length];
}

uint64_t kiln_entry_cost(uint64_t size) {
    return (size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
}

int kiln_entries_open(const char *path) {
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

typedef struct Listed {
    EntryName name;
    uint64_t cost;
    struct timespec used;
} Listed;

typedef struct Listing {
    KILN_ARRAY(Listed) entries;
    uint64_t bytes;
    bool sweeps; // removes what killed processes have left
} Listing;

static bool list_file(int folder, const char *name, Listing *listing) {
    const bool is_entry = is_entry_name(name);
    struct stat status;
    if (!(is_entry || is_temporary_name(name)) || fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(status.st_mode)) {
        return true;
    }
    if (!is_entry) {
        if (listing->sweeps && time(NULL) - status.st_mtime > ABANDONED_AFTER_SECONDS) {
            unlinkat(folder, name, 0);
        }
        return true;
    }
    const Listed entry = {complete_name(name), kiln_entry_cost((uint64_t)status.st_size), status.st_mtim};
    listing->bytes += entry.cost;
    return KILN_PUSH(listing->entries, entry);
}

static bool list(int folder, Listing *listing, Failure *failure) {
    const int descriptor = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = descriptor >= 0 ? fdopendir(descriptor) : NULL;
    if (!stream) {
        kiln_fail_system(failure);
        if (descriptor >= 0) {
            close(descriptor);
        }
        return false;
    }
    bool ok = true;
    for (const struct dirent *file; ok && (file = readdir(stream));) {
        ok = list_file(folder, file->d_name, listing) || kiln_fail_memory(failure);
    }
    closedir(stream);
    return ok;
}

bool kiln_entries_count(int folder, CacheTally *tally, Failure *failure) {
    Listing listing = {0};
    const bool ok = list(folder, &listing, failure);
    *tally = (CacheTally){listing.entries.count, listing.bytes};
    kiln_heap_free(listing.entries.items);
    return ok;
}

typedef struct SizeIndexRecord {
    uint64_t bytes;
    uint64_t check;
} SizeIndexRecord;

static SizeIndexRecord record_of(uint64_t bytes) {
    return (SizeIndexRecord){bytes, kiln_hash(&bytes, sizeof bytes, 0)};
}

bool kiln_size_index_record(SizeIndex *size_index, uint64_t bytes, Failure *failure) {
    const SizeIndexRecord record = record_of(bytes);
    size_index->bytes = bytes;
    return pwrite(size_index->descriptor, &record, sizeof record, 0) >= 0 || kiln_fail_system(failure);
}

bool kiln_size_index_open(int folder, SizeIndex *size_index, Failure *failure) {
    *size_index =
        (SizeIndex){folder, openat(folder, SIZE_INDEX_NAME, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666), 0};
    if (size_index->descriptor < 0) {
        return kiln_fail_system(failure);
    }
    // On a file system without locks the total may drift until the next eviction. The entries need none.
    while (flock(size_index->descriptor, LOCK_EX) != 0 && errno == EINTR) {
    }
    SizeIndexRecord record;
    if (pread(size_index->descriptor, &record, sizeof record, 0) == sizeof record &&
        record.check == record_of(record.bytes).check) {
        size_index->bytes = record.bytes;
        return true;
    }
    CacheTally tally;
    const bool ok = kiln_entries_count(folder, &tally, failure);
    size_index->bytes = tally.bytes;
    return ok;
}

static int by_last_use(const void *left, const void *right) {
    const struct timespec a = ((const Listed *)left)->used;
    const struct timespec b = ((const Listed *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec > b.tv_sec) - (a.tv_sec < b.tv_sec)
                                : (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

bool kiln_size_index_evict(SizeIndex *size_index, uint64_t target, CacheTally *removed, Failure *failure) {
    Listing listing = {.sweeps = true};
    *removed = (CacheTally){0};
    const bool listed = list(size_index->folder, &listing, failure);
    if (listing.entries.count) {
        qsort(listing.entries.items, listing.entries.count, sizeof(Listed), by_last_use);
    }
    bool ok = listed;
    for (uint32_t i = 0; listed && i < listing.entries.count && (!target || listing.bytes > target); i++) {
        const Listed *entry = &listing.entries.items[i];
        if (unlinkat(size_index->folder, entry->name.text, 0) == 0 || errno == ENOENT) {
            listing.bytes -= entry->cost;
            *removed = (CacheTally){removed->entries + 1, removed->bytes + entry->cost};
        } else {
            ok = kiln_fail_system(failure);
        }
    }
    kiln_heap_free(listing.entries.items);
    return listed && kiln_size_index_record(size_index, listing.bytes, failure) && ok;
}

void kiln_size_index_close(SizeIndex *size_index) {
    if (size_index->descriptor >= 0) {
        // A child that another thread has forked may hold the descriptor too.
        flock(size_index->descriptor, LOCK_UN);
        close(size_index->descriptor);
    }
}
