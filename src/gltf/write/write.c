#include "gltf/write.h"

#include "base/path.h"
#include "base/text.h"
#include "gltf/glb.h"
#include "gltf/uri.h"
#include "gltf/write/emit_json.h"

// Files wait unnamed, holding a descriptor each, until all are complete or this many are.
enum {
    MOST_PENDING_FILES = 128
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
    Layout layout;
    JsonText json;
    PendingFile pending[MOST_PENDING_FILES];
    uint32_t pending_count;
    uint64_t written;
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

static bool prepare_glb(Writer *writer) {
    return kiln_buffer_layout_build(writer->document, true, &writer->layout) &&
           kiln_json_text_build(writer->work, &(JsonSource){writer->document, .layout = &writer->layout},
                                &writer->json) &&
           check_size(writer, glb_size(writer));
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
    if (writer->pending_count == MOST_PENDING_FILES && !publish_pending(writer)) {
        return false;
    }
    OutputFile *file = kiln_output_open(path, &failure);
    if (!file) {
        return fail_file(writer, path, &failure);
    }
    writer->pending[writer->pending_count++] = (PendingFile){file, path};
    return true;
}

static bool write_glb(Writer *writer, const char *path) {
    if (!check_destination(writer, path) || !prepare_glb(writer) || !start_file(writer, path)) {
        return false;
    }
    emit_glb(writer, (Sink){write_to_file, writer});
    return true;
}

static bool name_images(Writer *writer, const char *stem, const char **paths, const char **uris) {
    Arena *arena = &writer->paths;
    for (uint32_t i = 0; i < writer->document->images.count; i++) {
        const uint32_t first = writer->layout.image_files[i];
        if (first == i) {
            const char *suffix = kiln_image_suffix(kiln_image_format(writer->document->images.items[i].bytes));
            paths[i] = kiln_arena_format(arena, "%s_%u%s", stem, i, suffix ? suffix : ".bin");
            if (!check_destination(writer, paths[i])) {
                return false;
            }
        }
        uris[i] = first == KILN_NONE ? NULL : kiln_uri_encode(kiln_path_name(paths[first]), arena);
    }
    return !arena->failed;
}

static bool write_sidecars(Writer *writer, const char *buffer_path, const char *const *image_paths) {
    if (writer->layout.size) {
        if (!start_file(writer, buffer_path)) {
            return false;
        }
        kiln_buffer_layout_emit(&writer->layout, (Sink){write_to_file, writer});
    }
    for (uint32_t i = 0; i < writer->document->images.count; i++) {
        if (image_paths[i]) {
            if (!start_file(writer, image_paths[i])) {
                return false;
            }
            write_to_file(writer, writer->document->images.items[i].bytes.data,
                          writer->document->images.items[i].bytes.size);
        }
    }
    return true;
}

// The .gltf is published last, so that it never names a file that is not there.
static bool write_gltf(Writer *writer, const char *path) {
    const Document *document = writer->document;
    Arena *arena = &writer->paths;
    if (!check_destination(writer, path) || !kiln_buffer_layout_build(document, false, &writer->layout)) {
        return false;
    }
    const char *stem = kiln_path_without_suffix(arena, path);
    const char *buffer_path = stem ? kiln_arena_format(arena, "%s.bin", stem) : NULL;
    const char **image_paths = KILN_ZEROED(arena, const char *, document->images.count);
    const char **image_uris = KILN_ZEROED(arena, const char *, document->images.count);
    const JsonSource source = {document, &writer->layout,
                               buffer_path ? kiln_uri_encode(kiln_path_name(buffer_path), arena) : NULL, image_uris};
    if (arena->failed || !check_size(writer, writer->layout.size) ||
        (writer->layout.size && !check_destination(writer, buffer_path)) ||
        !name_images(writer, stem, image_paths, image_uris) ||
        !kiln_json_text_build(writer->work, &source, &writer->json) ||
        !write_sidecars(writer, buffer_path, image_paths) || !start_file(writer, path)) {
        return false;
    }
    kiln_json_text_emit(&writer->json, (Sink){write_to_file, writer});
    return true;
}

static void forget_document(Writer *writer) {
    kiln_json_text_free(&writer->json);
    kiln_buffer_layout_free(&writer->layout);
    writer->json = (JsonText){0};
    writer->layout = (Layout){0};
    writer->written = 0;
}

bool kiln_gltf_write_files(const Work *work, const Destination *destinations, size_t count, const InputFiles *inputs) {
    Writer writer = {.work = work, .inputs = inputs};
    bool ok = true;
    for (const Destination *destination = destinations; ok && destination < destinations + count; destination++) {
        writer.document = destination->document;
        ok = (kiln_text_ends_folded(destination->path, ".gltf") ? write_gltf : write_glb)(&writer, destination->path);
        *destination->size = writer.written;
        forget_document(&writer);
    }
    ok = ok && publish_pending(&writer);
    close_pending(&writer);
    kiln_arena_free(&writer.paths);
    return ok;
}

static void write_to_memory(void *context, const void *bytes, size_t size) {
    kiln_buffer_append(context, bytes, size);
}

bool kiln_gltf_write_memory(const Work *work, const Document *document, ByteBuffer *glb) {
    Writer writer = {.work = work, .document = document};
    const bool ok = prepare_glb(&writer) && kiln_buffer_reserve(glb, glb_size(&writer));
    if (ok) {
        emit_glb(&writer, (Sink){write_to_memory, glb});
    }
    forget_document(&writer);
    return ok;
}
