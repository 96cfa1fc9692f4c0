// Validators cannot see inside compressed geometry, so a fault there would seem to be the bake's.
#include "gltf/read/loader.h"
#include "gltf/read/scan_values.h"

static bool check_accessor(Loader *loader, uint32_t mesh, uint32_t index, bool *checked) {
    if (index == KILN_NONE || checked[index] || !loader->accessors.items[index].was_compressed) {
        return true;
    }
    checked[index] = true;
    Arena scratch = {0};
    const uint32_t faulty = kiln_count_non_unit(&loader->document->accessors.items[index], &scratch);
    if (faulty) {
        kiln_diagnose(loader->report, CODE_HIDDEN_FAULT, kiln_place(loader->document, KIND_MESH, mesh),
                      "compression hid normals or tangents that are not of unit length (vertices: %u); kept as found",
                      faulty);
    }
    const bool ok = !scratch.failed;
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_check_directions(Loader *loader) {
    if (kiln_examines_values(loader->report)) {
        return true;
    }
    const Document *document = loader->document;
    bool *checked = KILN_ZEROED(&loader->scratch, bool, document->accessors.count);
    bool ok = checked;
    for (uint32_t m = 0; ok && m < document->meshes.count; m++) {
        for (uint32_t p = 0; ok && p < document->meshes.items[m].primitive_count; p++) {
            const Attributes attributes = document->meshes.items[m].primitives[p].attributes;
            ok = check_accessor(loader, m, kiln_attribute(attributes, "NORMAL"), checked) &&
                 check_accessor(loader, m, kiln_attribute(attributes, "TANGENT"), checked);
        }
    }
    return ok;
}
