// Bakes a model with a preset, and reads the triangles of each level of detail back.
#include <kiln/config.h>
#include <kiln/contents.h>
#include <stdio.h>

static kiln_status count_triangles(const kiln_document *document, size_t mesh, size_t *total, kiln_report *report) {
    kiln_mesh_info info = {0};
    kiln_status status = kiln_document_mesh(document, mesh, &info, report);
    for (size_t primitive = 0; !status && primitive < info.primitive_count; primitive++) {
        uint32_t *indices;
        size_t count;
        status = kiln_document_indices(document, mesh, primitive, &indices, &count, report);
        *total += count / 3;
        kiln_free(indices);
    }
    return status;
}

static kiln_status print_level(const kiln_document *document, size_t level, kiln_report *report) {
    kiln_instance *instances;
    size_t count;
    size_t triangles = 0;
    kiln_status status = kiln_document_level(document, level, &instances, &count, report);
    for (size_t i = 0; !status && i < count; i++) {
        status = count_triangles(document, instances[i].mesh, &triangles, report);
    }
    printf("level %zu: %zu triangles\n", level, triangles);
    kiln_free(instances);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: kiln-levels MODEL\n", stderr);
        return KILN_BAD_USAGE;
    }
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();
    kiln_config *config = kiln_config_create("bake", report);
    kiln_document *document = NULL;
    kiln_options options;

    kiln_status status = context && report && config ? KILN_OK : KILN_OUT_OF_MEMORY;
    status = status ? status : kiln_config_set(config, "preset", "prop", report);
    status = status ? status : kiln_config_resolve(config, &options, report);
    status = status ? status : kiln_read_file(context, argv[1], &options.read, &document, report);
    status = status ? status : kiln_bake(context, document, &options.bake, report);
    for (size_t level = 0; !status && level < kiln_document_lod_count(document); level++) {
        status = print_level(document, level, report);
    }

    for (size_t i = 0; report && i < kiln_report_diagnostic_count(report); i++) {
        fprintf(stderr, "%s\n", kiln_diagnostic_message(kiln_report_diagnostic(report, i)));
    }
    kiln_document_destroy(document);
    kiln_config_destroy(config);
    kiln_report_destroy(report);
    kiln_context_destroy(context);
    return (int)status;
}
