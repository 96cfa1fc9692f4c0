#include "gltf/write.h"

#include "base/dependency_log.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "gltf/glb.h"
#include "gltf/json.h"
#include "gltf/uri.h"
#include "gltf/write/emit_json.h"
#include "gltf/write/seal.h"

#include <string.h>

// Files wait unnamed, holding a descriptor each, until all are complete or this many are.
enum {
    MAX_PENDING_FILES = 128
};

typedef struct PendingFile {
    OutputFile *file;
    const char *path;
} PendingFile;

typedef struct Writer {
    const Work *work;
    const Document *document;
    const InputFiles *inputs;
    Arena paths;
    FileLayout layout;
    JsonText json;
    PendingFile pending[MAX_PENDING_FILES];
    uint32_t pending_count;
    uint64_t written;
    json_t *shared_paths; // of the images that destinations share, as keys
    Storage sealing;      // holds `shared_paths`, `seal` and `sealed.rest`
    json_t *seal;         // NULL unless the destination is sealed
    Document sealed;      // the document with the seal in its extras
} Writer;

static uint64_t glb_size(const Writer *writer) {
    const uint64_t binary = writer->layout.size ? GLB_CHUNK_HEADER_SIZE + kiln_align_up(writer->layout.size, 4) : 0;
    return GLB_HEADER_SIZE + GLB_CHUNK_HEADER_SIZE + kiln_align_up(writer->json.size, 4) + binary;
}

static bool check_size(const Writer *writer, uint64_t size) {
    return size <= KILN_MAX_FILE_SIZE ||
           kiln_diagnose(writer->work->report, CODE_LIMIT_EXCEEDED, KILN_WHOLE_FILE,
                         "the output would have %llu bytes, and the limit is 4 GiB", (unsigned long long)size);
}

// The layout must have been built.
static bool prepare_glb(Writer *writer, const char **image_uris) {
    const JsonSource source = {writer->document, &writer->layout, .image_uris = image_uris};
    return kiln_json_text_build(writer->work, &source, &writer->json) &&
           check_size(writer, KILN_MAX(glb_size(writer), writer->layout.fallback_size));
}

static void emit_glb(const Writer *writer, Sink sink) {
    const uint32_t json_size = (uint32_t)kiln_align_up(writer->json.size, 4);
    const uint32_t binary_size = (uint32_t)kiln_align_up(writer->layout.size, 4);
    const uint32_t header[] = {GLB_MAGIC, 2, (uint32_t)glb_size(writer), json_size, GLB_JSON_CHUNK};
    sink.write(sink.context, header, sizeof header);
    kiln_json_text_emit(&writer->json, sink);
    sink.write(sink.context, "   ", json_size - writer->json.size);
    if (binary_size) {
        const uint32_t chunk_header[] = {binary_size, GLB_BINARY_CHUNK};
        sink.write(sink.context, chunk_header, sizeof chunk_header);
        kiln_buffer_layout_emit(&writer->layout, sink);
        sink.write(sink.context, "\0\0", binary_size - writer->layout.size);
    }
}

static bool fail_file(const Writer *writer, const char *path, const Failure *failure) {
    return !failure->out_of_memory && kiln_diagnose(writer->work->report, CODE_FILE_UNWRITABLE, KILN_WHOLE_FILE,
                                                    "%s cannot be written: %s", path, failure->cause);
}

static void close_pending(Writer *writer) {
    while (writer->pending_count) {
        kiln_output_close(writer->pending[--writer->pending_count].file);
    }
}

static bool publish_pending(Writer *writer) {
    Failure failure = {0};
    for (uint32_t i = 0; i < writer->pending_count; i++) {
        if (!kiln_output_finish(writer->pending[i].file, &failure)) {
            return fail_file(writer, writer->pending[i].path, &failure);
        }
    }
    for (uint32_t i = 0; i < writer->pending_count; i++) {
        if (!kiln_output_publish(writer->pending[i].file, &failure)) {
            return fail_file(writer, writer->pending[i].path, &failure);
        }
    }
    close_pending(writer);
    return true;
}

static void write_to_file(void *context, const void *bytes, size_t size) {
    Writer *writer = context;
    kiln_output_write(writer->pending[writer->pending_count - 1].file, bytes, size);
    kiln_dependency_log_write(writer->work->dependency_log, bytes, size);
    writer->written += size;
}

static bool check_destination(const Writer *writer, const char *path) {
    const FileInfo info = path ? kiln_file_info(path) : (FileInfo){0};
    if (info.kind == FILE_REGULAR && kiln_files_include(writer->inputs, info.id)) {
        return kiln_diagnose(writer->work->report, CODE_OUTPUT_IS_INPUT, KILN_WHOLE_FILE,
                             "writing %s would overwrite an input", path);
    }
    if (info.kind == FILE_FOLDER || info.kind == FILE_SPECIAL) {
        return kiln_diagnose(writer->work->report, CODE_FILE_UNWRITABLE, KILN_WHOLE_FILE,
                             "%s cannot be written: it is %s", path,
                             info.kind == FILE_FOLDER ? "a folder" : "not a regular file");
    }
    return path;
}

// What write_to_file is given from now on goes to `path`.
static bool start_file(Writer *writer, const char *path) {
    Failure failure = {0};
    if (writer->pending_count == MAX_PENDING_FILES && !publish_pending(writer)) {
        return false;
    }
    OutputFile *file = kiln_output_open(path, &failure);
    if (!file) {
        return fail_file(writer, path, &failure);
    }
    writer->pending[writer->pending_count++] = (PendingFile){file, path};
    kiln_dependency_log_start_file(writer->work->dependency_log, path);
    return true;
}

static const char *image_suffix(Bytes bytes) {
    const char *known = kiln_image_suffix(kiln_image_format(bytes));
    return known ? known : ".bin";
}

// NULL for an image that belongs to one file.
static const char *shared_stem_of(const Document *document, const Image *image) {
    return image->shared_stem ? image->shared_stem : document->level_files.image_stem;
}

static Embedding embedding_of(const Document *document, Embedding usual) {
    return document->image_folder || document->level_files.image_stem ? EMBED_REQUIRED : usual;
}

static const char *image_path(Arena *arena, const char *stem, const Document *document, uint32_t index) {
    const Image *image = &document->images.items[index];
    const char *shared_stem = shared_stem_of(document, image);
    const char *suffix = image_suffix(image->bytes);
    if (!shared_stem) {
        return kiln_arena_format(arena, "%s_%u%s", stem, index, suffix);
    }
    return kiln_arena_format(arena, "%.*s%s-%016llx%s", (int)(kiln_path_name(stem) - stem), stem, shared_stem,
                             (unsigned long long)kiln_digest(image->bytes.data, image->bytes.size).low, suffix);
}

static bool name_images_by_content(Writer *writer, const char *stem, const char **paths, const char **uris) {
    Arena *arena = &writer->paths;
    const Document *document = writer->document;
    const char *from = kiln_path_folder(arena, stem);
    const char *route = from ? kiln_path_between(arena, from, document->image_folder) : NULL;
    if (!route) {
        return fail_file(writer, document->image_folder,
                         &(Failure){.out_of_memory = arena->failed, .cause = "the current folder is gone"});
    }
    const char *prefix = kiln_uri_encode_path(route, arena);
    for (uint32_t i = 0; !arena->failed && i < document->images.count; i++) {
        const uint32_t first = writer->layout.image_files[i];
        if (first == i) {
            const Bytes bytes = document->images.items[i].bytes;
            const Digest digest = kiln_digest(bytes.data, bytes.size);
            const char *name = kiln_arena_format(arena, "%016llx%016llx%s", (unsigned long long)digest.high,
                                                 (unsigned long long)digest.low, image_suffix(bytes));
            paths[i] = name ? kiln_path_join(arena, document->image_folder, name) : NULL;
            uris[i] = name ? kiln_path_join(arena, prefix, name) : NULL;
        } else if (first != KILN_NONE) {
            uris[i] = uris[first];
        }
    }
    return !arena->failed;
}

// A GLB has files for its shared images only.
static bool name_images(Writer *writer, const char *stem, bool is_glb, const char **paths, const char **uris) {
    if (writer->document->image_folder) {
        return name_images_by_content(writer, stem, paths, uris);
    }
    Arena *arena = &writer->paths;
    for (uint32_t i = 0; i < writer->document->images.count; i++) {
        const Image *image = &writer->document->images.items[i];
        const bool is_shared = shared_stem_of(writer->document, image);
        const uint32_t first = is_glb && !is_shared ? KILN_NONE : writer->layout.image_files[i];
        if (first == i) {
            paths[i] = image_path(arena, stem, writer->document, i);
            if (!paths[i] || (!is_shared && !check_destination(writer, paths[i]))) {
                return false;
            }
            // An image with a stem of its own serves other assets too, so it is not a part of this one.
            if (writer->seal && !image->shared_stem) {
                kiln_seal_add_part(&writer->sealing, writer->seal, paths[i], image->bytes);
            }
        }
        uris[i] = first == KILN_NONE || !paths[first] ? NULL : kiln_uri_encode(kiln_path_name(paths[first]), arena);
    }
    return !arena->failed;
}

// A file that already holds the bytes keeps its time, so that engines do not import it again. Writers that race put the
// same bytes in place, each in one step.
static bool write_shared_image(Writer *writer, const char *path, Bytes bytes) {
    if (json_object_get(writer->shared_paths, path)) {
        return true;
    }
    if (!writer->shared_paths) {
        writer->shared_paths = kiln_storage_keep(&writer->sealing, json_object());
    }
    if (json_object_set_new_nocheck(writer->shared_paths, path, json_null()) != 0) {
        return false;
    }
    if (kiln_file_holds(path, bytes)) {
        kiln_dependency_log_start_file(writer->work->dependency_log, path);
        kiln_dependency_log_write(writer->work->dependency_log, bytes.data, bytes.size);
        writer->written += bytes.size;
        return true;
    }
    if (!check_destination(writer, path) || !start_file(writer, path)) {
        return false;
    }
    write_to_file(writer, bytes.data, bytes.size);
    return true;
}

static bool write_images(Writer *writer, const char *const *paths) {
    for (uint32_t i = 0; i < writer->document->images.count; i++) {
        const Image *image = &writer->document->images.items[i];
        if (paths[i] && (writer->document->image_folder || shared_stem_of(writer->document, image))) {
            if (!write_shared_image(writer, paths[i], image->bytes)) {
                return false;
            }
        } else if (paths[i]) {
            if (!start_file(writer, paths[i])) {
                return false;
            }
            write_to_file(writer, image->bytes.data, image->bytes.size);
        }
    }
    return true;
}

static void write_to_memory(void *context, const void *bytes, size_t size) {
    kiln_buffer_append(context, bytes, size);
}

static void emit_gltf(const Writer *writer, Sink sink) {
    kiln_json_text_emit(&writer->json, sink);
}

static bool write_model(Writer *writer, const char *path, void (*emit)(const Writer *, Sink)) {
    if (writer->sealing.arena.failed || !start_file(writer, path)) {
        return false;
    }
    if (!writer->seal) {
        emit(writer, (Sink){write_to_file, writer});
        return true;
    }
    ByteBuffer file = {0};
    emit(writer, (Sink){write_to_memory, &file});
    const bool ok = !file.failed;
    if (ok) {
        kiln_seal_close(&file);
        write_to_file(writer, file.data, file.size);
    }
    kiln_buffer_free(&file);
    return ok;
}

static bool write_glb(Writer *writer, const char *path) {
    const Document *document = writer->document;
    const char *stem = kiln_path_without_suffix(&writer->paths, path);
    const char **image_paths = KILN_ZEROED(&writer->paths, const char *, document->images.count);
    const char **image_uris = KILN_ZEROED(&writer->paths, const char *, document->images.count);
    return !writer->paths.failed && check_destination(writer, path) &&
           kiln_buffer_layout_build(writer->work, document, embedding_of(document, EMBED_UNSHARED), &writer->layout) &&
           name_images(writer, stem, true, image_paths, image_uris) && prepare_glb(writer, image_uris) &&
           write_images(writer, image_paths) && write_model(writer, path, emit_glb);
}

static bool add_buffer_to_seal(Writer *writer, const char *path) {
    ByteBuffer buffer = {0};
    kiln_buffer_layout_emit(&writer->layout, (Sink){write_to_memory, &buffer});
    const bool ok = !buffer.failed;
    if (ok) {
        kiln_seal_add_part(&writer->sealing, writer->seal, path, kiln_buffer_bytes(&buffer));
    }
    kiln_buffer_free(&buffer);
    return ok;
}

static bool write_sidecars(Writer *writer, const char *buffer_path, const char *const *image_paths) {
    if (writer->layout.size) {
        if (!start_file(writer, buffer_path)) {
            return false;
        }
        kiln_buffer_layout_emit(&writer->layout, (Sink){write_to_file, writer});
    }
    return write_images(writer, image_paths);
}

// The .gltf is published last, so that it never names a file that is not there.
static bool write_gltf(Writer *writer, const char *path) {
    const Document *document = writer->document;
    Arena *arena = &writer->paths;
    if (!check_destination(writer, path) ||
        !kiln_buffer_layout_build(writer->work, document, embedding_of(document, EMBED_NONE), &writer->layout)) {
        return false;
    }
    const char *stem = kiln_path_without_suffix(arena, path);
    const char *buffer_path = stem ? kiln_arena_format(arena, "%s.bin", stem) : NULL;
    const char **image_paths = KILN_ZEROED(arena, const char *, document->images.count);
    const char **image_uris = KILN_ZEROED(arena, const char *, document->images.count);
    const JsonSource source = {document, &writer->layout,
                               buffer_path ? kiln_uri_encode(kiln_path_name(buffer_path), arena) : NULL, image_uris};
    return !arena->failed && check_size(writer, KILN_MAX(writer->layout.size, writer->layout.fallback_size)) &&
           (!writer->layout.size || check_destination(writer, buffer_path)) &&
           (!writer->layout.size || !writer->seal || add_buffer_to_seal(writer, buffer_path)) &&
           name_images(writer, stem, false, image_paths, image_uris) &&
           kiln_json_text_build(writer->work, &source, &writer->json) &&
           write_sidecars(writer, buffer_path, image_paths) && write_model(writer, path, emit_gltf);
}

static void forget_document(Writer *writer) {
    kiln_json_text_free(&writer->json);
    kiln_buffer_layout_free(&writer->layout);
    writer->json = (JsonText){0};
    writer->layout = (FileLayout){0};
    writer->written = 0;
}

static bool take_document(Writer *writer, const Destination *destination) {
    writer->document = destination->document;
    writer->seal = NULL;
    if (destination->document->level_files.is_sealed) {
        Storage *storage = &writer->sealing;
        writer->seal = kiln_seal_create(storage, destination->path);
        writer->sealed = *destination->document;
        writer->sealed.rest = kiln_storage_keep(storage, json_deep_copy(destination->document->rest));
        kiln_own_extra_set(storage, &writer->sealed.rest, "seal", json_incref(writer->seal));
        writer->document = &writer->sealed;
    }
    return !writer->sealing.arena.failed;
}

bool kiln_gltf_write_files(const Work *work, const Destination *destinations, size_t count, const InputFiles *inputs) {
    Writer writer = {.work = work, .inputs = inputs};
    bool ok = true;
    for (const Destination *destination = destinations; ok && destination < destinations + count; destination++) {
        ok = take_document(&writer, destination) &&
             (kiln_text_ends_folded(destination->path, ".gltf") ? write_gltf : write_glb)(&writer, destination->path);
        *destination->size = writer.written;
        forget_document(&writer);
    }
    ok = ok && publish_pending(&writer);
    close_pending(&writer);
    kiln_arena_free(&writer.paths);
    kiln_storage_free(&writer.sealing);
    return ok;
}

bool kiln_gltf_write_memory(const Work *work, const Document *document, ByteBuffer *glb) {
    Writer writer = {.work = work, .document = document};
    const bool ok = kiln_buffer_layout_build(work, document, EMBED_ALL, &writer.layout) && prepare_glb(&writer, NULL) &&
                    kiln_buffer_reserve(glb, glb_size(&writer));
    if (ok) {
        emit_glb(&writer, (Sink){write_to_memory, glb});
    }
    forget_document(&writer);
    return ok;
}
