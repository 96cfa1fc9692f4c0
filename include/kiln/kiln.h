// kiln: an asset compiler for games. Reads glTF, bakes it, and writes it.
//
// - The library has no global state but its allocator, and never prints, exits or aborts on input.
// - A function that can fail returns a kiln_status, and adds the reasons to its report, which may be NULL.
// - Options may be NULL for the defaults. Otherwise fill them with their init function first, as they grow between
//   releases. They are not kept after the call. kiln/config.h sets them by name, from presets and from kiln.json.
// - Several threads may share a context. A document or a report is for one thread at a time.
// - Text is UTF-8.
#ifndef KILN_KILN_H
#define KILN_KILN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define KILN_API __attribute__((visibility("default")))
#else
#define KILN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_status {
    KILN_OK = 0,
    KILN_FAILED = 1,    // a file could not be read, was at fault, or could not be written
    KILN_BAD_USAGE = 2, // an option or argument is wrong; no work was started
    KILN_CANCELLED = 3,
    KILN_OUT_OF_MEMORY = 4,
} kiln_status;

typedef struct kiln_strings {
    const char *const *items;
    size_t count;
} kiln_strings;

typedef struct kiln_numbers {
    const double *items;
    size_t count;
} kiln_numbers;

KILN_API const char *kiln_version(void);
// For people: the release of meshoptimizer that kiln was built with, such as "meshoptimizer 0.18".
KILN_API const char *kiln_build_info(void);
// The one that a context made now would use: "avx2" or "baseline".
KILN_API const char *kiln_instruction_set(void);

// ---- Memory ----

// The functions are called from any thread, several at a time. They never get a size of 0 or a NULL `memory`. They
// return memory aligned to 16 bytes, or NULL to refuse; a refused `reallocate` leaves `memory` as it was.
typedef struct kiln_allocator {
    void *(*allocate)(void *user, size_t size);
    void *(*reallocate)(void *user, void *memory, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} kiln_allocator;

// Sets the allocator for the whole process; NULL restores malloc. Call it before any other function of the library, or
// when all that the library made has been destroyed or freed. KILN_BAD_USAGE if one of the functions is NULL.
//
// It serves all of kiln's own heap memory, and that of Lua, libspng and stb_image. It does not serve:
// - jansson, meshoptimizer and libdeflate. Each has one allocator for the process, which is the program's to set.
// - Draco, Embree, libjpeg-turbo, libwebp, zstd, xxHash, utf8proc and the C library's own functions.
// - Threads' stacks, and input files of 256 KiB or more, which are mapped.
// - The runtime library, kiln/runtime.h.
KILN_API kiln_status kiln_set_allocator(const kiln_allocator *allocator);

// Frees bytes or text that a function here has returned as the caller's.
KILN_API void kiln_free(void *memory);

// ---- Reports ----

typedef struct kiln_report kiln_report;
typedef struct kiln_diagnostic kiln_diagnostic;

typedef enum kiln_severity {
    KILN_SEVERITY_NOTE = 0,
    KILN_SEVERITY_WARNING = 1,
    KILN_SEVERITY_ERROR = 2,
} kiln_severity;

// NULL when memory runs out. What a report returns is valid until it is destroyed or passed to another call.
KILN_API kiln_report *kiln_report_create(void);
KILN_API void kiln_report_destroy(kiln_report *report);

// Has the report's messages name an option by its flag, such as --lod-error, instead of by its member, `lod_error`.
KILN_API void kiln_report_use_flag_names(kiln_report *report);
// Adds the error KILN_BAD_OPTION, for a program that refuses its own arguments and reports them as kiln does.
KILN_API void kiln_report_add_usage_error(kiln_report *report, const char *message);

// Whether neither the report nor any of its files has an error.
KILN_API bool kiln_report_ok(const kiln_report *report);
// As `kiln --json` prints it. Free it with kiln_free. NULL when memory runs out.
KILN_API char *kiln_report_json(const kiln_report *report);

// kiln_bake_files, kiln_texture_file and kiln_render_file add a report for each input. Only those have an input and an
// output.
KILN_API size_t kiln_report_file_count(const kiln_report *report);
KILN_API const kiln_report *kiln_report_file(const kiln_report *report, size_t index);
KILN_API const char *kiln_report_input(const kiln_report *report);
KILN_API const char *kiln_report_output(const kiln_report *report);
// Whether the file's outputs and report came from the cache.
KILN_API bool kiln_report_is_cached(const kiln_report *report);

KILN_API size_t kiln_report_diagnostic_count(const kiln_report *report);
// NULL past the end.
KILN_API const kiln_diagnostic *kiln_report_diagnostic(const kiln_report *report, size_t index);
// Stable, such as "KILN_LOD_STALLED".
KILN_API const char *kiln_diagnostic_code(const kiln_diagnostic *diagnostic);
KILN_API kiln_severity kiln_diagnostic_severity(const kiln_diagnostic *diagnostic);
// A JSON pointer into the input, and the name of the object there. Each may be empty.
KILN_API const char *kiln_diagnostic_pointer(const kiln_diagnostic *diagnostic);
KILN_API const char *kiln_diagnostic_name(const kiln_diagnostic *diagnostic);
KILN_API const char *kiln_diagnostic_message(const kiln_diagnostic *diagnostic);
KILN_API const char *kiln_diagnostic_fix(const kiln_diagnostic *diagnostic);

typedef enum kiln_finding_class {
    KILN_CLASS_NONE = 0,     // the diagnostic is not a finding
    KILN_CLASS_BLOCKING = 1, // kiln cannot fix it
    KILN_CLASS_LOSSLESS = 2,
    KILN_CLASS_LOSSY = 3,
    KILN_CLASS_ADVICE = 4,
} kiln_finding_class;

typedef enum kiln_finding_area {
    KILN_AREA_NONE = 0,
    KILN_AREA_FORMAT = 1,
    KILN_AREA_LIMIT = 2,
    KILN_AREA_BUDGET = 3,
    KILN_AREA_ADVICE = 4,
} kiln_finding_area;

KILN_API kiln_finding_class kiln_diagnostic_class(const kiln_diagnostic *diagnostic);
KILN_API kiln_finding_area kiln_diagnostic_area(const kiln_diagnostic *diagnostic);
// Whether a bake has repaired it, or with `dry_run` would.
KILN_API bool kiln_diagnostic_is_fixed(const kiln_diagnostic *diagnostic);

// Figures, by the names that the JSON gives tables and columns. One that is not there is 0 rows, NaN or NULL.
KILN_API size_t kiln_report_row_count(const kiln_report *report, const char *table);
KILN_API double kiln_report_number(const kiln_report *report, const char *table, size_t row, const char *column);
KILN_API const char *kiln_report_text(const kiln_report *report, const char *table, size_t row, const char *column);

// ---- Contexts ----

// Owns the threads.
typedef struct kiln_context kiln_context;

// Called from any of the context's threads, one call at a time. `file` is the input, or NULL for a call as a whole.
// Return false to cancel the call that is reporting. Must not call the library with the same context.
typedef bool kiln_progress_callback(void *user, const char *file, const char *stage, size_t done, size_t total);

typedef struct kiln_context_options {
    uint32_t threads;                 // the caller's included; 0 is one for each processor
    kiln_progress_callback *progress; // may be NULL
    void *user;
    uint64_t memory_limit; // 0, which goes by the machine or its cgroup; in bytes
    const char *cache_dir; // none, which is KILN_CACHE_DIR or else the user's cache folder
    uint64_t cache_limit;  // 0, which is KILN_CACHE_LIMIT or else 10 GB; in bytes
    bool cache;            // false
} kiln_context_options;

KILN_API void kiln_context_options_init(kiln_context_options *options);

// NULL when memory runs out.
KILN_API kiln_context *kiln_context_create(const kiln_context_options *options);
KILN_API void kiln_context_destroy(kiln_context *context);

// ---- Documents ----

typedef struct kiln_document kiln_document;

// Gives the bytes behind a URI, which comes percent-decoded. They are copied before the next call. Return false if
// there are none.
typedef bool kiln_resource_callback(void *user, const char *uri, const void **bytes, size_t *size);

typedef struct kiln_read_options {
    const char *root;                  // a folder that URIs may reach, besides the model's own and its neighbours
    kiln_strings keep_extensions;      // required extensions that kiln does not know, to be carried through untouched
    kiln_strings drop_extensions;      // extensions to remove
    kiln_resource_callback *resources; // for kiln_read_memory, which never reads files; may be NULL
    void *user;
} kiln_read_options;

KILN_API void kiln_read_options_init(kiln_read_options *options);

// Both read GLB or glTF, and set `*document` to NULL on failure. Files must not be changed in place while the document
// lives, as large ones are mapped. Memory is copied.
KILN_API kiln_status kiln_read_file(kiln_context *context, const char *path, const kiln_read_options *options,
                                    kiln_document **document, kiln_report *report);
KILN_API kiln_status kiln_read_memory(kiln_context *context, const void *bytes, size_t size,
                                      const kiln_read_options *options, kiln_document **document, kiln_report *report);
KILN_API void kiln_document_destroy(kiln_document *document);

// `path` ends in .glb or .gltf; the latter gets a .bin and its images beside it. Folders are made as needed.
KILN_API kiln_status kiln_write_file(kiln_context *context, const kiln_document *document, const char *path,
                                     kiln_report *report);
// A GLB. Free `*bytes` with kiln_free.
KILN_API kiln_status kiln_write_memory(kiln_context *context, const kiln_document *document, void **bytes, size_t *size,
                                       kiln_report *report);

// A document baked with KILN_LOD_STYLE_FILES is a file for each level: kiln_write_file writes them all, and
// kiln_write_memory gives level 0. Any other document is one file.
KILN_API size_t kiln_document_file_count(const kiln_document *document);
KILN_API kiln_status kiln_write_level_memory(kiln_context *context, const kiln_document *document, size_t level,
                                             void **bytes, size_t *size, kiln_report *report);

// ---- Baking ----

typedef enum kiln_codec {
    KILN_CODEC_AUTO = 0, // starts from ETC1S for colour and UASTC for the rest, and steps up to reach the quality floor
    KILN_CODEC_UASTC = 1,   // always, with a warning below the floor
    KILN_CODEC_ETC1S = 2,   // the same
    KILN_CODEC_COMPACT = 3, // as auto, but starts from the fewest bytes for every role
    KILN_CODEC_FINE = 4,    // as auto, but starts from UASTC for every role
} kiln_codec;

// For engines without KTX2.
typedef enum kiln_texture_format {
    KILN_TEXTURE_FORMAT_UNSET = 0,
    KILN_TEXTURE_FORMAT_PNG = 1,
    KILN_TEXTURE_FORMAT_JPEG = 2,
    KILN_TEXTURE_FORMAT_WEBP = 3,
    KILN_TEXTURE_FORMAT_AUTO = 4, // JPEG for opaque colour, PNG for the rest
} kiln_texture_format;

typedef enum kiln_lod_style {
    KILN_LOD_STYLE_MSFT = 0,
    KILN_LOD_STYLE_NAMES = 1,
    KILN_LOD_STYLE_FILES = 2,
} kiln_lod_style;

typedef enum kiln_lod_scope {
    KILN_LOD_SCOPE_NODE = 0,
    KILN_LOD_SCOPE_ASSET = 1,
} kiln_lod_scope;

typedef enum kiln_lightmap_scope {
    KILN_LIGHTMAP_SCOPE_FILE = 0,
    KILN_LIGHTMAP_SCOPE_MESH = 1,
} kiln_lightmap_scope;

typedef enum kiln_ao_layout {
    KILN_AO_LAYOUT_TINT = 0,    // multiplied into the vertices' colours
    KILN_AO_LAYOUT_FOLIAGE = 1, // (sky, cavity, 1, wind); the asset is taken for a plant
} kiln_ao_layout;

typedef enum kiln_impostor {
    KILN_IMPOSTOR_NONE = 0,
    KILN_IMPOSTOR_CARDS = 1,
    KILN_IMPOSTOR_STRIP = 2,
    KILN_IMPOSTOR_OCTAHEDRAL = 3,
} kiln_impostor;

// For kiln_bake_options.canopy: 0.6 where the foliage layout is baked, and 0 otherwise.
#define KILN_CANOPY_BY_LAYOUT (-1.0)

struct kiln_bake_options;

// Gives one input of kiln_bake_files its own options, or NULL to leave it out. It is called for every input, on the
// calling thread, before any work starts. The options, and what they point to, must last until kiln_bake_files returns.
// It is also asked about each model of another format in a folder, for which NULL silences the warning.
// Those of the run as a whole stay the call's: dry_run, report, shared_textures, depfile and dependencies.
typedef const struct kiln_bake_options *kiln_file_options_callback(void *user, const char *input);

// Each member is the option of the same name in docs/options.md, which gives its meaning, range and default. Where
// kiln_bake_options_init sets a zero that is out of the option's range, that zero stands for "automatic".
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): members are grouped by pass
typedef struct kiln_bake_options {
    // The run
    bool timings; // gives each file's report a table of the passes and their seconds
    bool dry_run;
    const char *report;                       // the path of an HTML page that kiln_bake_files writes
    const char *shared_textures;              // a folder
    const char *depfile;                      // the path of a Makefile fragment
    kiln_strings dependencies;                // more files for the depfile, such as the one that options came from
    kiln_file_options_callback *file_options; // NULL gives every file these options
    void *user;

    // Repairs
    bool fix;
    double scale;

    // Limits and budgets
    const char *profile; // an engine's name, or the path of a profile
    uint32_t max_joints;
    uint64_t max_triangles;
    uint64_t max_draw_calls;
    uint64_t max_texture_memory; // bytes

    // Merging and pruning
    bool optimize;
    bool merge;
    bool prune;
    bool merge_materials;
    kiln_strings keep; // globs of node names
    kiln_strings skip; // globs of node names

    // Levels of detail
    double simplify;  // level 0's fraction of the triangles if below 1, or their number from 2 up; 0 is off
    kiln_numbers lod; // each level's fraction of the triangles, descending
    bool lod_auto;    // keep halving, instead of giving fractions
    double lod_error; // a fraction of the asset's longest side, or of four times the mesh's if that is less
    uint32_t lod_min_triangles;
    kiln_strings lod_skip;
    bool lod_lock_borders;
    const char *lod_importance; // the name of a vertex attribute
    kiln_lod_style lod_style;
    bool lod_style_given; // false lets the profile choose in place of KILN_LOD_STYLE_MSFT
    kiln_lod_scope lod_scope;
    kiln_numbers lod_coverage; // fractions of the screen's height, from level 0 on
    bool lod_poses;
    bool lod_bones;
    kiln_strings lod_bones_keep;

    // Lightmap UVs
    bool lightmap_uv;
    uint32_t lightmap_size;     // texels
    uint32_t lightmap_min_size; // texels
    double lightmap_density;    // texels a metre
    uint32_t lightmap_padding;  // texels
    uint32_t lightmap_effort;
    bool lightmap_block_align;
    kiln_lightmap_scope lightmap_scope;
    const char *lightmap_preview; // the path of a PNG to write

    // Plants
    bool foliage;
    kiln_strings leaves; // globs of material names
    double canopy;       // 0 to 1, or KILN_CANOPY_BY_LAYOUT

    // Occlusion
    bool vertex_ao;
    kiln_ao_layout ao_layout;
    double ao_strength;
    const char *ao_attribute;
    uint32_t ao_rays;
    double ao_bias;     // metres
    double ao_distance; // metres
    bool ao_opaque_leaves;
    double cavity; // metres
    uint32_t cavity_rays;

    // Impostors
    kiln_impostor impostor;
    uint32_t impostor_frames;
    uint32_t impostor_size; // texels

    // Textures
    bool ktx2;
    kiln_codec codec;
    uint32_t etc1s_quality;
    uint32_t uastc_effort;
    double uastc_rdo;
    uint32_t max_size; // texels
    bool pot;
    kiln_texture_format texture_format;

    // Clips
    bool resample;
    double resample_error; // metres

    // Quantising and compression
    bool quantize;
    double quantize_error; // metres
    uint32_t position_bits;
    uint32_t normal_bits;
    uint32_t uv_bits;
    uint32_t color_bits;
    uint32_t weight_bits;
    uint32_t rotation_bits;
    bool compress;
} kiln_bake_options;

KILN_API void kiln_bake_options_init(kiln_bake_options *options);

// Whether the engine of a profile loads a glTF extension. False also when the profile cannot be read.
KILN_API bool kiln_profile_loads(const char *profile, const char *extension);

// On failure or cancellation the document is as it was.
KILN_API kiln_status kiln_bake(kiln_context *context, kiln_document *document, const kiln_bake_options *options,
                               kiln_report *report);

// What `kiln bake` does: files or folders in; a .glb, a .gltf or a folder out. When one file fails, the others are
// still baked.
KILN_API kiln_status kiln_bake_files(kiln_context *context, kiln_strings inputs, const char *output,
                                     const kiln_read_options *read_options, const kiln_bake_options *bake_options,
                                     kiln_report *report);

// ---- Checking and describing ----

// As the members of kiln_bake_options.
typedef struct kiln_check_options {
    const char *profile; // none, which is "default"
    const char *report;
    uint64_t max_triangles;
    uint64_t max_draw_calls;
    uint64_t max_texture_memory;
    uint32_t max_joints;
    uint32_t max_size; // 0, which is the profile's
    bool strict;       // false; a warning fails the file too
} kiln_check_options;

KILN_API void kiln_check_options_init(kiln_check_options *options);

// What `kiln check` does, for files or folders. The findings are the diagnostics of each file's report, and an error
// among them gives KILN_FAILED.
KILN_API kiln_status kiln_check_files(kiln_context *context, kiln_strings inputs, const kiln_read_options *read_options,
                                      const kiln_check_options *options, kiln_report *report);
// The same for a document, which is as it would be written: reading has already repaired how it was stored.
KILN_API kiln_status kiln_check(kiln_context *context, const kiln_document *document, const kiln_check_options *options,
                                kiln_report *report);

// What `kiln info` does. The description is the tables of the file's report, or for a document of `report` itself.
KILN_API kiln_status kiln_info_file(kiln_context *context, const char *input, const kiln_read_options *options,
                                    kiln_report *report);
KILN_API kiln_status kiln_info(kiln_context *context, const kiln_document *document, kiln_report *report);

// ---- Lightmap UVs over plain arrays ----

typedef struct kiln_unwrapper kiln_unwrapper;

// As the lightmap_ members of kiln_bake_options.
typedef struct kiln_unwrap_options {
    uint32_t atlas_size;
    double density;
    uint32_t padding;
    uint32_t effort;
    bool block_align;
} kiln_unwrap_options;

KILN_API void kiln_unwrap_options_init(kiln_unwrap_options *options);

// Add the meshes that are to share an atlas, run it, and read each mesh's result. NULL when memory runs out.
KILN_API kiln_unwrapper *kiln_unwrapper_create(void);
KILN_API void kiln_unwrapper_destroy(kiln_unwrapper *unwrapper);

// Copies a triangle list. Positions are three floats in metres, `stride` bytes apart (0 for 12). Without `indices`, the
// vertices are taken in order. Meshes are numbered from 0.
KILN_API kiln_status kiln_unwrapper_add(kiln_unwrapper *unwrapper, const float *positions, size_t vertex_count,
                                        size_t stride, const uint32_t *indices, size_t index_count,
                                        kiln_report *report);
// The report's "lightmap" table has the atlas's size and figures.
KILN_API kiln_status kiln_unwrapper_run(kiln_context *context, kiln_unwrapper *unwrapper,
                                        const kiln_unwrap_options *options, kiln_report *report);

// A mesh after the last run, with its vertices split along the seams: the input vertex that each one copies, two floats
// of UV for each, and the input's triangles in order over them. 0 or NULL before a run has succeeded.
KILN_API size_t kiln_unwrapped_vertex_count(const kiln_unwrapper *unwrapper, size_t mesh);
KILN_API const uint32_t *kiln_unwrapped_sources(const kiln_unwrapper *unwrapper, size_t mesh);
KILN_API const float *kiln_unwrapped_uvs(const kiln_unwrapper *unwrapper, size_t mesh);
KILN_API const uint32_t *kiln_unwrapped_indices(const kiln_unwrapper *unwrapper, size_t mesh);

// ---- Single textures ----

typedef enum kiln_texture_role {
    KILN_ROLE_COLOR = 0,  // sRGB; alpha is opacity
    KILN_ROLE_NORMAL = 1, // linear unit vectors; alpha is dropped
    KILN_ROLE_DATA = 2,   // linear; alpha is a fourth channel
} kiln_texture_role;

typedef enum kiln_wrap {
    KILN_WRAP_REPEAT = 0,
    KILN_WRAP_CLAMP = 1,
    KILN_WRAP_MIRROR = 2,
} kiln_wrap;

typedef struct kiln_texture_options {
    kiln_texture_role role;             // KILN_ROLE_COLOR
    kiln_codec codec;                   // KILN_CODEC_AUTO
    uint32_t etc1s_quality;             // 50, of 1 to 100
    uint32_t uastc_effort;              // 1, of 0 to 3
    double uastc_rdo;                   // 0, which is off
    uint32_t max_size;                  // 0, which is 2048 for KTX2 and no cap otherwise
    bool pot;                           // false
    kiln_texture_format texture_format; // KILN_TEXTURE_FORMAT_UNSET
    double alpha_cutoff;                // 0, which is no alpha test
    kiln_wrap wrap;                     // KILN_WRAP_REPEAT
} kiln_texture_options;

KILN_API void kiln_texture_options_init(kiln_texture_options *options);

// Both turn a PNG, JPEG or WebP into KTX2 with a full mip chain, or into `texture_format`.
// Free `*bytes` with kiln_free.
KILN_API kiln_status kiln_texture_file(kiln_context *context, const char *input, const char *output,
                                       const kiln_texture_options *options, kiln_report *report);
KILN_API kiln_status kiln_texture_memory(kiln_context *context, const void *image, size_t image_size,
                                         const kiln_texture_options *options, void **bytes, size_t *size,
                                         kiln_report *report);

// ---- Pictures ----

typedef enum kiln_show {
    KILN_SHOW_COLOR = 0, // base colour and alpha, lit
    KILN_SHOW_AO = 1,
    KILN_SHOW_NORMALS = 2,
    KILN_SHOW_LIGHTMAP = 3,
    KILN_SHOW_WIREFRAME = 4,
} kiln_show;

// The comments give the defaults; docs/render.md says more.
typedef struct kiln_render_options {
    uint32_t width;      // 0, which is the height; if both are 0, 1024 pixels, or 512 for each of all levels
    uint32_t height;     // 0, which is the width
    double yaw;          // 35 degrees from +Z towards +X
    double pitch;        // 20 degrees above the horizon
    uint32_t background; // 0xA9B4C2FF, as 0xRRGGBBAA in sRGB
    kiln_show show;      // KILN_SHOW_COLOR
    uint32_t lod;        // 0
    bool all_lods;       // false; every level side by side, instead of `lod`
    const char *clip;    // none, which is at rest; a name, an index in digits, or "" for the first
    double time;         // 0 seconds; a later time without a clip poses the first
} kiln_render_options;

KILN_API void kiln_render_options_init(kiln_render_options *options);

// What `kiln render` does. `output` ends in .png.
KILN_API kiln_status kiln_render_file(kiln_context *context, const char *input, const char *output,
                                      const kiln_read_options *read_options, const kiln_render_options *render_options,
                                      kiln_report *report);
// A PNG. Free `*bytes` with kiln_free.
KILN_API kiln_status kiln_render_memory(kiln_context *context, const kiln_document *document,
                                        const kiln_render_options *options, void **bytes, size_t *size,
                                        kiln_report *report);

#ifdef __cplusplus
}
#endif

#endif
