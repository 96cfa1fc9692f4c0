#include "api/batch_skipped.h"

typedef struct OtherFormat {
    const char *suffix;
    const char *name; // NULL for a GLB under another name
} OtherFormat;

// clang-format off
static const OtherFormat FORMATS[] = {
    {".3dm", "Rhino"}, {".3ds", "3DS"}, {".3mf", "3MF"}, {".abc", "Alembic"}, {".b3d", "Blitz3D"},
    {".bbmodel", "Blockbench"}, {".blend", "Blender"}, {".c4d", "Cinema 4D"}, {".dae", "COLLADA"}, {".drc", "bare Draco"},
    {".dxf", "DXF"}, {".fbx", "FBX"}, {".ifc", "IFC"}, {".iges", "IGES"}, {".igs", "IGES"}, {".iqm", "IQM"},
    {".lwo", "LightWave"}, {".ma", "Maya"}, {".max", "3ds Max"}, {".mb", "Maya"}, {".md2", "MD2"}, {".md3", "MD3"},
    {".md5mesh", "MD5"}, {".obj", "OBJ"}, {".ply", "PLY"}, {".pmx", "PMX"}, {".skp", "SketchUp"}, {".smd", "SMD"},
    {".step", "STEP"}, {".stl", "STL"}, {".stp", "STEP"}, {".usd", "USD"}, {".usda", "USD"}, {".usdc", "USD"},
    {".usdz", "USD"}, {".vox", "MagicaVoxel"}, {".wrl", "VRML"}, {".x", "DirectX"}, {".x3d", "X3D"}, {".ztl", "ZBrush"},
    {".vrm", NULL}, {".vrma", NULL},
};
// clang-format on

static const OtherFormat *format_of(const char *name) {
    for (size_t i = 0; i < KILN_COUNT_OF(FORMATS); i++) {
        if (kiln_text_ends_folded(name, FORMATS[i].suffix)) {
            return &FORMATS[i];
        }
    }
    return NULL;
}

bool kiln_is_other_model(const char *name) {
    return format_of(name);
}

void kiln_warn_of_skipped(const BatchPlan *skipped, Report *report) {
    for (uint32_t i = 0; i < skipped->items.count; i++) {
        const char *path = skipped->items.items[i].input;
        const OtherFormat *format = format_of(path);
        if (format->name) {
            kiln_diagnose(report, CODE_MODEL_SKIPPED, KILN_WHOLE_FILE, "%s is skipped: kiln does not read %s files",
                          path, format->name);
        } else {
            // Avatar programs go by the suffix, and a.vrm would clash with the a.glb that is often beside it.
            kiln_diagnose(report, CODE_MODEL_SKIPPED, KILN_WHOLE_FILE,
                          "%s is skipped: a VRM file is a GLB, which kiln reads when it is named as an input", path);
        }
    }
}
