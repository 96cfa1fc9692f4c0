// A glTF document in memory. Everything is checked once, at load; passes keep it consistent.
#pragma once

#include "base/file.h"
#include "base/report.h"
#include "gltf/objects.h"

// Each top-level list: its Kind, its type, its member of Document, its JSON key, and one of them in words.
#define KILN_KINDS(KIND)                                                                                               \
    KIND(SCENE, Scene, scenes, "scenes", "scene")                                                                      \
    KIND(NODE, Node, nodes, "nodes", "node")                                                                           \
    KIND(MESH, Mesh, meshes, "meshes", "mesh")                                                                         \
    KIND(MATERIAL, Plain, materials, "materials", "material")                                                          \
    KIND(TEXTURE, Texture, textures, "textures", "texture")                                                            \
    KIND(IMAGE, Image, images, "images", "image")                                                                      \
    KIND(SAMPLER, Plain, samplers, "samplers", "sampler")                                                              \
    KIND(SKIN, Skin, skins, "skins", "skin")                                                                           \
    KIND(ANIMATION, Animation, animations, "animations", "animation")                                                  \
    KIND(CAMERA, Plain, cameras, "cameras", "camera")                                                                  \
    KIND(ACCESSOR, Accessor, accessors, "accessors", "accessor")                                                       \
    KIND(VIEW, View, views, "bufferViews", "buffer view")                                                              \
    KIND(BUFFER, Buffer, buffers, "buffers", "buffer")

typedef enum Kind {
#define KILN_KIND_ENUMERATOR(NAME, Type, member, key, word) KIND_##NAME,
    KILN_KINDS(KILN_KIND_ENUMERATOR)
#undef KILN_KIND_ENUMERATOR
    KIND_COUNT,
} Kind;

// What a document and its clones point into. It only grows, and outlives them. Zero is empty.
typedef struct Storage {
    Arena arena;
    InputFiles files;
    KILN_ARRAY(json_t *) json;
} Storage;

typedef KILN_ARRAY(const char *) NameList;

// What a node draws from some level on, when each level is written as a file of its own.
typedef struct LevelSwap {
    uint32_t level;
    uint32_t node;
    uint32_t mesh; // KILN_NONE when the level draws nothing of the node
    uint32_t skin;
    Indices instances; // the GPU instances that are left; none when all are
} LevelSwap;

typedef struct LevelFiles {
    uint32_t count;      // besides level 0
    const json_t *notes; // for each of those, what its file records about it
    LevelSwap *swaps;    // by ascending level
    uint32_t swap_count;
    bool is_chain;          // there are no swaps: each level has nodes of its own, in one chain until it is written
    const char *image_stem; // when set, the levels share their images as files, under this name and a hash of the bytes
    bool is_sealed;         // the document is one lower level, whose file a later bake is to know as kiln's
} LevelFiles;

typedef struct Document {
    Storage *storage;
#define KILN_KIND_MEMBER(NAME, Type, member, key, word) KILN_ARRAY(Type) member;
    KILN_KINDS(KILN_KIND_MEMBER)
#undef KILN_KIND_MEMBER
    json_t *rest; // never NULL: it holds "asset"
    uint32_t scene;
    NameList extensions_used;
    NameList extensions_required;
    NameList compression_required; // by the input, until it is baked; loading takes these off the two lists above
    LevelFiles level_files;
    MeshoptEncoder *encoder;  // when set, the writer packs views with it, and so links no codec itself
    const char *image_folder; // when set, files that are written keep their images there, named by content
    uint32_t loaded_counts[KIND_COUNT];
    bool frozen;        // an opaque extension may hold indices, so the loaded objects keep theirs
    bool whole_buffers; // one may point into the buffers, so those are written as they came
} Document;

// Frees the lists, and leaves the storage.
void kiln_document_free(Document *document);
void kiln_storage_free(Storage *storage);

// Takes over the reference, and returns `json`. If that is NULL or memory runs out, the storage's arena is marked as
// failed and NULL is returned.
json_t *kiln_storage_keep(Storage *storage, json_t *json);

static inline Arena *kiln_document_arena(const Document *document) {
    return &document->storage->arena;
}

const char *kiln_kind_key(Kind kind);
const char *kiln_kind_word(Kind kind);
size_t kiln_kind_size(Kind kind);

uint32_t kiln_object_count(const Document *document, Kind kind);
Object *kiln_object(const Document *document, Kind kind, uint32_t index);
// Added objects are zeroed.
bool kiln_objects_resize(Document *document, Kind kind, uint32_t count);
Place kiln_place(const Document *document, Kind kind, uint32_t index);

// Appends to a list and gives the index; or gives KILN_NONE, and marks the arena as failed.
#define KILN_ADD(document, member, ...)                                                                                \
    (KILN_RESERVE((document)->member, 1) ? KILN_APPEND((document)->member, __VA_ARGS__)                                \
                                         : (kiln_document_arena(document)->failed = true, KILN_NONE))

// `name` must outlive the document.
void kiln_declare_extension(Document *document, const char *name, bool required);
void kiln_undeclare_extension(Document *document, const char *name);
bool kiln_names_include(const NameList *names, const char *name);

// KILN_NONE when there is none.
uint32_t kiln_attribute(Attributes attributes, const char *name);
// Replaces or adds one. `name` must outlive the document. Check the arena afterwards.
void kiln_attribute_set(Attributes *attributes, const char *name, uint32_t accessor, Arena *arena);
// The n-th of a numbered set, such as "JOINTS".
uint32_t kiln_attribute_of_set(Attributes attributes, const char *set, uint32_t number);
