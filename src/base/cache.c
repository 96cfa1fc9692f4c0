#include "base/cache.h"

#include "base/cache_folder.h"
#include "base/cache_settings.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "os/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

// The number is the version of all that is stored below it.
static const char ENTRIES_FOLDER[] = "kiln-entries-1";

struct Cache {
    Arena arena;
    const char *folder;  // NULL if the environment names none
    const char *entries; // likewise
    uint64_t limit;
    Digest identity;
    bool is_on;
    atomic_bool limit_is_ignored;
    atomic_bool was_used;
    atomic_uint damaged_count;
    Mutex lock;      // for the rest
    Failure failure; // the first
    bool has_warned;
};

// Precedes an entry's bytes. Nothing is flushed to the disk, as the checksum tells what a power cut has torn.
typedef struct Header {
    Digest key;
    Digest checksum;
} Header;

Cache *kiln_cache_create(const CacheSettings *settings) {
    Cache *cache = kiln_heap_zeroed(1, sizeof *cache);
    if (!cache) {
        return NULL;
    }
    kiln_mutex_init(&cache->lock);
    cache->folder = settings->folder && *settings->folder
                        ? kiln_arena_text(&cache->arena, settings->folder, strlen(settings->folder))
                        : kiln_cache_default_folder(&cache->arena);
    cache->entries = cache->folder ? kiln_path_join(&cache->arena, cache->folder, ENTRIES_FOLDER) : NULL;
    cache->limit = settings->limit;
    cache->limit_is_ignored = !cache->limit && !kiln_cache_default_limit(&cache->limit) && settings->is_wanted;
    // Build systems that clear the environment do their own caching, and need no warning.
    cache->is_on = settings->is_wanted && cache->limit && cache->folder;
    cache->identity = cache->is_on ? kiln_code_identity() : (Digest){0};
    if (cache->arena.failed) {
        kiln_cache_destroy(cache);
        return NULL;
    }
    return cache;
}

void kiln_cache_destroy(Cache *cache) {
    if (cache) {
        kiln_mutex_destroy(&cache->lock);
        kiln_arena_free(&cache->arena);
        kiln_heap_free(cache);
    }
}

bool kiln_cache_is_on(const Cache *cache) {
    return cache && cache->is_on;
}

static Digest stored_key(const Cache *cache, Digest key) {
    const Digest both[] = {cache->identity, key};
    return kiln_digest(both, sizeof both);
}

static bool read_whole(int descriptor, void *into, size_t size) {
    for (uint8_t *at = into; size;) {
        const ssize_t count = read(descriptor, at, size);
        if (count > 0) {
            at += count;
            size -= (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            return false;
        }
    }
    return true;
}

// Entries are read, not mapped, so that what was checked cannot change.
static bool read_entry(Cache *cache, int descriptor, Digest key, Arena *arena, Bytes *entry) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    Header header;
    bool is_sound = (size_t)status.st_size >= sizeof header && read_whole(descriptor, &header, sizeof header) &&
                    memcmp(&header.key, &key, sizeof key) == 0;
    if (is_sound) {
        const size_t size = (size_t)status.st_size - sizeof header;
        uint8_t *bytes = kiln_arena_alloc(arena, size, 1);
        if (!bytes) {
            return false;
        }
        is_sound = read_whole(descriptor, bytes, size);
        const Digest checksum = kiln_digest(bytes, is_sound ? size : 0);
        is_sound = is_sound && memcmp(&header.checksum, &checksum, sizeof checksum) == 0;
        *entry = (Bytes){bytes, size};
    }
    cache->damaged_count += !is_sound;
    return is_sound;
}

bool kiln_cache_get(Cache *cache, Digest key, Arena *arena, Bytes *entry) {
    const int folder = kiln_cache_is_on(cache) ? kiln_entries_open(cache->entries) : -1;
    if (folder < 0) {
        return false;
    }
    cache->was_used = true;
    key = stored_key(cache, key);
    const int descriptor = openat(folder, kiln_entry_name(key).text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (descriptor < 0) {
        return false;
    }
    Arena own = {0};
    Bytes bytes;
    const bool found = read_entry(cache, descriptor, key, &own, &bytes);
    if (found) {
        futimens(descriptor, NULL); // eviction goes by this time
        kiln_arena_adopt(arena, &own);
        *entry = bytes;
    }
    kiln_arena_free(&own);
    close(descriptor);
    return found;
}

// Writing past this limit would raise a signal that ends the process.
static bool may_write(uint64_t size, Failure *failure) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY || size <= limit.rlim_cur) {
        return true;
    }
    errno = EFBIG;
    return kiln_fail_system(failure);
}

// Frees a fifth more than it must, so that the next many writes need not read the folder.
static bool make_room(const Cache *cache, SizeIndex *size_index, uint64_t cost, Failure *failure) {
    const uint64_t room = cache->limit - cost;
    return size_index->bytes <= room || kiln_size_index_evict(size_index, room - room / 5, &(CacheTally){0}, failure);
}

// The total is raised first, so a process that is killed here leaves it too high, which the next eviction corrects.
static bool publish(const Cache *cache, OutputFile *file, const char *name, uint64_t cost, Failure *failure) {
    const int folder = kiln_entries_open(cache->entries);
    if (folder < 0) {
        return kiln_fail_system(failure);
    }
    SizeIndex size_index;
    bool ok = kiln_size_index_open(folder, &size_index, failure) && make_room(cache, &size_index, cost, failure);
    struct stat old;
    const bool exists = fstatat(folder, name, &old, AT_SYMLINK_NOFOLLOW) == 0;
    const uint64_t freed = exists ? KILN_MIN(kiln_entry_cost((uint64_t)old.st_size), size_index.bytes) : 0;
    ok = ok && (!exists || S_ISREG(old.st_mode) || kiln_fail(failure, "something else has the name %s", name)) &&
         kiln_size_index_record(&size_index, size_index.bytes - freed + cost, failure) &&
         kiln_output_finish(file, failure) && kiln_output_publish(file, failure);
    kiln_size_index_close(&size_index);
    close(folder);
    return ok;
}

static bool write_pieces(OutputFile *file, Digest key, const Bytes *pieces, size_t piece_count, Failure *failure) {
    XXH3_state_t *state = XXH3_createState();
    if (!state) {
        return kiln_fail_memory(failure);
    }
    XXH3_128bits_reset(state);
    for (size_t i = 0; i < piece_count; i++) {
        XXH3_128bits_update(state, pieces[i].data, pieces[i].size);
    }
    const XXH128_hash_t checksum = XXH3_128bits_digest(state);
    XXH3_freeState(state);
    const Header header = {key, {checksum.low64, checksum.high64}};
    kiln_output_write(file, &header, sizeof header);
    for (size_t i = 0; i < piece_count; i++) {
        kiln_output_write(file, pieces[i].data, pieces[i].size);
    }
    return true;
}

static void remember(Cache *cache, const Failure *failure) {
    kiln_mutex_lock(&cache->lock);
    if (!cache->failure.cause[0] && !failure->out_of_memory) {
        cache->failure = *failure;
    }
    kiln_mutex_unlock(&cache->lock);
}

static bool is_not_link(const char *path, Failure *failure) {
    struct stat status;
    return lstat(path, &status) != 0 || !S_ISLNK(status.st_mode) || kiln_fail(failure, "%s is a link", ENTRIES_FOLDER);
}

void kiln_cache_put(Cache *cache, Digest key, const Bytes *pieces, size_t piece_count) {
    uint64_t size = sizeof(Header);
    for (size_t i = 0; i < piece_count; i++) {
        size += pieces[i].size;
    }
    if (!kiln_cache_is_on(cache) || kiln_entry_cost(size) > cache->limit) {
        return;
    }
    key = stored_key(cache, key);
    const EntryName name = kiln_entry_name(key);
    Arena arena = {0};
    Failure failure = {0};
    const char *path = kiln_path_join(&arena, cache->entries, name.text);
    OutputFile *file = path && may_write(size, &failure) && is_not_link(cache->entries, &failure)
                           ? kiln_output_open(path, &failure)
                           : NULL;
    if (!file || !write_pieces(file, key, pieces, piece_count, &failure) ||
        !publish(cache, file, name.text, kiln_entry_cost(size), &failure)) {
        remember(cache, &failure);
    }
    kiln_output_close(file);
    kiln_arena_free(&arena);
}

// Writing keeps to the limit by itself, but the limit may have been lowered. A cache that is only read stays silent.
static void keep_to_limit(const Cache *cache) {
    Failure ignored = {0};
    const int folder = may_write(sizeof(Header), &ignored) ? kiln_entries_open(cache->entries) : -1;
    if (folder >= 0) {
        SizeIndex size_index;
        if (kiln_size_index_open(folder, &size_index, &ignored)) {
            make_room(cache, &size_index, 0, &ignored);
        }
        kiln_size_index_close(&size_index);
        close(folder);
    }
}

void kiln_cache_settle(Cache *cache, Report *report) {
    if (!cache) {
        return;
    }
    if (atomic_exchange(&cache->was_used, false)) {
        keep_to_limit(cache);
    }
    if (atomic_exchange(&cache->limit_is_ignored, false)) {
        kiln_diagnose(report, CODE_CACHE_LIMIT_IGNORED, KILN_WHOLE_FILE,
                      "KILN_CACHE_LIMIT is not a size, so the default limit holds");
    }
    const unsigned damaged = atomic_exchange(&cache->damaged_count, 0);
    if (damaged) {
        kiln_diagnose(report, CODE_CACHE_DAMAGED, KILN_WHOLE_FILE, "%u damaged %s of the cache in %s went unused",
                      damaged, damaged == 1 ? "entry" : "entries", cache->folder);
    }
    kiln_mutex_lock(&cache->lock);
    if (cache->failure.cause[0] && !cache->has_warned) {
        cache->has_warned = true;
        kiln_diagnose(report, CODE_CACHE_UNWRITABLE, KILN_WHOLE_FILE, "the cache in %s cannot be written: %s",
                      cache->folder, cache->failure.cause);
    }
    kiln_mutex_unlock(&cache->lock);
}

typedef bool Survey(int folder, CacheTally *tally, Failure *failure);

static bool survey(const Cache *cache, Survey *run, CacheUsage *usage, Failure *failure) {
    *usage = (CacheUsage){.folder = cache->folder ? cache->folder : "", .limit = cache->limit};
    const int folder = cache->entries ? kiln_entries_open(cache->entries) : -1;
    if (folder < 0) {
        return !cache->entries || errno == ENOENT || kiln_fail_system(failure);
    }
    CacheTally tally = {0};
    const bool ok = run(folder, &tally, failure);
    close(folder);
    usage->entries = tally.entries;
    usage->bytes = tally.bytes;
    return ok;
}

static bool remove_all(int folder, CacheTally *removed, Failure *failure) {
    SizeIndex size_index;
    const bool ok =
        kiln_size_index_open(folder, &size_index, failure) && kiln_size_index_evict(&size_index, 0, removed, failure);
    kiln_size_index_close(&size_index);
    return ok;
}

bool kiln_cache_measure(Cache *cache, CacheUsage *usage, Failure *failure) {
    return survey(cache, kiln_entries_count, usage, failure);
}

bool kiln_cache_empty(Cache *cache, CacheUsage *removed, Failure *failure) {
    return survey(cache, remove_all, removed, failure);
}
