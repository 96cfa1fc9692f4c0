#include "base/cache.h"

#include "base/cache_folder.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "os/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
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

// ---- Settings ----

static const uint64_t DEFAULT_LIMIT = 10000000000;

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

// NULL if the environment names no folder, not even a home.
static char *default_folder(Arena *arena) {
    const char *named = variable("KILN_CACHE_DIR");
    if (named) {
        return kiln_arena_text(arena, named, strlen(named));
    }
    // The XDG specification has a relative path ignored.
    const char *caches = variable("XDG_CACHE_HOME");
    if (caches && *caches == '/') {
        return kiln_path_join(arena, caches, "kiln");
    }
    const char *home = variable("HOME");
    return home ? kiln_path_join(arena, home, ".cache/kiln") : NULL;
}

// Such as "", "B", "M", "kB" or "GiB"; 0 for anything else.
static double unit_of(const char *suffix) {
    static const char PREFIXES[] = "kKmMgGtT";
    const char *prefix = *suffix ? strchr(PREFIXES, *suffix) : NULL;
    const bool is_binary = prefix && suffix[1] == 'i';
    double unit = 1;
    for (ptrdiff_t power = prefix ? (prefix - PREFIXES) / 2 + 1 : 0; power; power--) {
        unit *= is_binary ? 1024 : 1000;
    }
    suffix += (prefix != NULL) + is_binary;
    suffix += *suffix == 'B' || *suffix == 'b';
    return *suffix ? 0 : unit;
}

// False, with the default, if KILN_CACHE_LIMIT is not a size.
static bool default_limit(uint64_t *limit) {
    const char *text = variable("KILN_CACHE_LIMIT");
    *limit = DEFAULT_LIMIT;
    if (!text) {
        return true;
    }
    double number = 0;
    double divisor = 1;
    bool has_point = false;
    bool has_digit = false;
    for (; (*text >= '0' && *text <= '9') || (*text == '.' && !has_point); text++) {
        if (*text == '.') {
            has_point = true;
        } else {
            number = number * 10 + (*text - '0');
            divisor *= has_point ? 10 : 1;
            has_digit = true;
        }
    }
    const double unit = unit_of(text);
    const double bytes = number * unit / divisor;
    const bool ok = has_digit && unit > 0 && bytes < 0x1p63;
    *limit = ok ? (uint64_t)bytes : DEFAULT_LIMIT;
    return ok;
}

Cache *kiln_cache_create(const CacheSettings *settings) {
    Cache *cache = kiln_heap_zeroed(1, sizeof *cache);
    if (!cache) {
        return NULL;
    }
    kiln_mutex_init(&cache->lock);
    cache->folder = settings->folder && *settings->folder
                        ? kiln_arena_text(&cache->arena, settings->folder, strlen(settings->folder))
                        : default_folder(&cache->arena);
    cache->entries = cache->folder ? kiln_path_join(&cache->arena, cache->folder, ENTRIES_FOLDER) : NULL;
    cache->limit = settings->limit;
    cache->limit_is_ignored = !cache->limit && !default_limit(&cache->limit) && settings->is_wanted;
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

// ---- Entries ----

static Digest stored_key(const Cache *cache, Digest key) {
    const Digest both[] = {cache->identity, key};
    return kiln_digest(both, sizeof both);
}

static bool open_entries(const Cache *cache, FileHandle *folder, Failure *failure) {
    return kiln_folder_open(cache->entries, false, folder, failure);
}

static bool read_whole(FileHandle file, uint64_t offset, void *into, size_t size) {
    size_t read = size;
    return kiln_handle_read(file, offset, into, &read, &(Failure){0}) && read == size;
}

// Entries are read, not mapped, so that what was checked cannot change.
static bool read_entry(Cache *cache, FileHandle file, Digest key, Arena *arena, Bytes *entry) {
    FileInfo info;
    if (!kiln_handle_info(file, &info, &(Failure){0}) || info.kind != FILE_REGULAR) {
        return false;
    }
    Header header;
    bool is_sound = info.size >= sizeof header && read_whole(file, 0, &header, sizeof header) &&
                    memcmp(&header.key, &key, sizeof key) == 0;
    if (is_sound) {
        const size_t size = info.size - sizeof header;
        uint8_t *bytes = kiln_arena_alloc(arena, size, 1);
        if (!bytes) {
            return false;
        }
        is_sound = read_whole(file, sizeof header, bytes, size);
        const Digest checksum = kiln_digest(bytes, is_sound ? size : 0);
        is_sound = is_sound && memcmp(&header.checksum, &checksum, sizeof checksum) == 0;
        *entry = (Bytes){bytes, size};
    }
    cache->damaged_count += !is_sound;
    return is_sound;
}

bool kiln_cache_get(Cache *cache, Digest key, Arena *arena, Bytes *entry) {
    Failure ignored;
    FileHandle folder;
    if (!kiln_cache_is_on(cache) || !open_entries(cache, &folder, &ignored)) {
        return false;
    }
    cache->was_used = true;
    key = stored_key(cache, key);
    FileHandle file;
    const bool is_open = kiln_folder_open_file(folder, kiln_entry_name(key).text, ACCESS_READ, &file, &ignored);
    kiln_handle_close(folder);
    if (!is_open) {
        return false;
    }
    Arena own = {0};
    Bytes bytes;
    const bool found = read_entry(cache, file, key, &own, &bytes);
    if (found) {
        kiln_handle_touch(file); // eviction goes by this time
        kiln_arena_adopt(arena, &own);
        *entry = bytes;
    }
    kiln_arena_free(&own);
    kiln_handle_close(file);
    return found;
}

// Takes the lock that all writers share.
static bool begin_update(const Cache *cache, SizeIndex *index, Failure *failure) {
    FileHandle folder;
    if (!open_entries(cache, &folder, failure)) {
        return false;
    }
    const bool ok = kiln_size_index_open(folder, index, failure);
    if (!ok) {
        kiln_handle_close(folder);
    }
    return ok;
}

static void end_update(SizeIndex *index) {
    kiln_size_index_close(index);
    kiln_handle_close(index->folder);
}

// Frees a fifth more than it must, so that the next many writes need not read the folder.
static bool make_room(const Cache *cache, SizeIndex *index, uint64_t cost, Failure *failure) {
    const uint64_t room = cache->limit - cost;
    return index->bytes <= room || kiln_size_index_evict(index, room - room / 5, &(CacheTally){0}, failure);
}

// The total is raised first, so a process that is killed here leaves it too high, which the next eviction corrects.
static bool publish(const Cache *cache, OutputFile *file, const char *name, uint64_t cost, Failure *failure) {
    SizeIndex index;
    if (!begin_update(cache, &index, failure)) {
        return false;
    }
    bool ok = make_room(cache, &index, cost, failure);
    const FileInfo old = kiln_folder_file_info(index.folder, name);
    const uint64_t freed = KILN_MIN(kiln_entry_cost(old.size), index.bytes);
    if (ok && old.kind != FILE_ABSENT && old.kind != FILE_REGULAR) {
        ok = kiln_fail(failure, "something else has the name %s", name);
    }
    ok = ok && kiln_size_index_record(&index, index.bytes - freed + cost, failure) &&
         kiln_output_finish(file, failure) && kiln_output_publish(file, failure);
    end_update(&index);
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
    return !kiln_file_is_link(path) || kiln_fail(failure, "%s is a link", ENTRIES_FOLDER);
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
    OutputFile *file = path && kiln_file_size_is_allowed(size, &failure) && is_not_link(cache->entries, &failure)
                           ? kiln_output_open(path, &failure)
                           : NULL;
    if (!file || !write_pieces(file, key, pieces, piece_count, &failure) ||
        !publish(cache, file, name.text, kiln_entry_cost(size), &failure)) {
        remember(cache, &failure);
    }
    kiln_output_close(file);
    kiln_arena_free(&arena);
}

// ---- Upkeep ----

// Writing keeps to the limit by itself, but the limit may have been lowered. A cache that is only read stays silent.
static void keep_to_limit(const Cache *cache) {
    Failure ignored;
    SizeIndex index;
    if (kiln_file_size_is_allowed(sizeof(Header), &ignored) && begin_update(cache, &index, &ignored)) {
        make_room(cache, &index, 0, &ignored);
        end_update(&index);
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

static CacheUsage usage_of(const Cache *cache, CacheTally tally) {
    return (CacheUsage){cache->folder ? cache->folder : "", cache->limit, tally.entries, tally.bytes};
}

bool kiln_cache_measure(Cache *cache, CacheUsage *usage, Failure *failure) {
    CacheTally tally = {0};
    FileHandle folder;
    bool ok = !cache->entries;
    if (cache->entries && open_entries(cache, &folder, failure)) {
        ok = kiln_entries_count(folder, &tally, failure);
        kiln_handle_close(folder);
    }
    *usage = usage_of(cache, tally);
    return ok || failure->not_found;
}

bool kiln_cache_empty(Cache *cache, CacheUsage *removed, Failure *failure) {
    CacheTally tally = {0};
    SizeIndex index;
    bool ok = !cache->entries;
    if (cache->entries && begin_update(cache, &index, failure)) {
        ok = kiln_size_index_evict(&index, 0, &tally, failure);
        end_update(&index);
    }
    *removed = usage_of(cache, tally);
    return ok || failure->not_found;
}
