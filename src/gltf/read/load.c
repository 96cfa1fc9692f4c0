#include "base/path.h"
#include "gltf/read/loader.h"

#include <stdlib.h>

bool kiln_charge_decoded(Loader *loader, uint64_t size, Place place) {
    loader->decoded_size += size;
    return loader->decoded_size <= KILN_MAX_DECODED_SIZE ||
           kiln_diagnose(loader->report, CODE_LIMIT_EXCEEDED, place,
                         "its %llu bytes bring the decoded data above the limit of 8 GiB", (unsigned long long)size);
}

static bool load(Loader *loader, Bytes file) {
    loader->report = loader->work->report;
    const bool ok = !loader->scratch.failed && kiln_read_container(loader, file) && kiln_read_outline(loader) &&
                    kiln_read_root(loader) && kiln_read_lists(loader) && kiln_note_dropped_images(loader) &&
                    kiln_survey_extensions(loader) && kiln_drop_dependants(loader) && kiln_check_structure(loader) &&
                    kiln_drop_empty_primitives(loader) && kiln_bind_storage(loader) && kiln_decode_draco(loader) &&
                    kiln_check_data(loader) && kiln_repair_decoded(loader) && kiln_check_deformation(loader) &&
                    kiln_settle_storage(loader) && kiln_drop_emptied_meshes(loader);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        kiln_heap_free(loader->elements[kind].items);
    }
    kiln_heap_free(loader->accessors.items);
    kiln_arena_free(&loader->scratch);
    return ok && !kiln_document_arena(loader->document)->failed;
}

bool kiln_gltf_read_file(const Work *work, const char *path, const kiln_read_options *settings, Document *document) {
    Bytes file;
    Failure failure = {0};
    if (!kiln_file_read(&document->storage->files, path, &file, &failure)) {
        return !failure.out_of_memory && kiln_diagnose(work->report, CODE_FILE_UNREADABLE, KILN_WHOLE_FILE,
                                                       "the file cannot be read: %s", failure.cause);
    }
    Loader loader = {.work = work, .settings = settings, .document = document};
    loader.folder = kiln_path_folder(&loader.scratch, path);
    return load(&loader, file);
}

bool kiln_gltf_fetch(const Work *work, const char *path, const char *uri, const kiln_read_options *settings,
                     Document *document) {
    Loader loader = {.work = work, .report = work->report, .settings = settings, .document = document};
    loader.folder = kiln_path_folder(&loader.scratch, path);
    Bytes bytes;
    const bool ok = loader.folder && kiln_read_resource(&loader, uri, KILN_WHOLE_FILE, &bytes);
    kiln_arena_free(&loader.scratch);
    return ok;
}

bool kiln_gltf_read_memory(const Work *work, Bytes file, const kiln_read_options *settings, Document *document) {
    if (file.size > KILN_MAX_FILE_SIZE) {
        return kiln_diagnose(work->report, CODE_LIMIT_EXCEEDED, KILN_WHOLE_FILE,
                             "the file has %zu bytes, and the limit is 4 GiB", file.size);
    }
    return load(&(Loader){.work = work, .settings = settings, .document = document}, file);
}
