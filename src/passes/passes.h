// The passes. Each plans on the document as it is, runs its jobs in parallel, and commits them in plan order.
#pragma once

#include "base/work.h"
#include "gltf/document.h"
#include "passes/settings.h"

// Runs those that `settings` ask for. After a failure the document is fit only to be freed, so a caller that needs
// it afterwards bakes a clone.
bool kiln_run_passes(const Work *work, const BakeSettings *settings, Document *document);

// The passes that add levels share it.
extern const TableShape KILN_LODS_TABLE;

bool kiln_pass_scale(const Work *work, double factor, Document *document);
bool kiln_pass_fix(const Work *work, const BakeSettings *settings, Document *document);
typedef bool Pass(const Work *work, const BakeSettings *settings, Document *document);
// Prunes, runs `merge` unless it is NULL, and prunes what that leaves unused.
bool kiln_pass_prune(const Work *work, const BakeSettings *settings, Document *document, Pass *merge);
// Joins the materials that have become equal, as two images can encode to the same bytes.
bool kiln_pass_prune_equal(const Work *work, const BakeSettings *settings, Document *document);
bool kiln_pass_resample(const Work *work, const BakeSettings *settings, Document *document);
bool kiln_pass_quantize_clips(const Work *work, const BakeSettings *settings, Document *document);
bool kiln_pass_merge(const Work *work, const BakeSettings *settings, Document *document);
bool kiln_pass_lod(const Work *work, const BakeSettings *settings, Document *document);
bool kiln_pass_lightmap(const Work *work, const BakeSettings *settings, Document *document);
// Vertex occlusion, wind weights and canopy normals.
bool kiln_pass_shade(const Work *work, const BakeSettings *settings, Document *document);
bool kiln_pass_impostor(const Work *work, const BakeSettings *settings, Document *document);
bool kiln_pass_textures(const Work *work, const TextureSettings *settings, Document *document);
// Its dry run.
bool kiln_list_texture_steps(const Work *work, const TextureSettings *settings, const Document *document);
// `for_size` orders triangles to be compressed, rather than for the vertex cache alone.
bool kiln_pass_optimize(const Work *work, bool for_size, Document *document);
bool kiln_pass_quantize(const Work *work, const BakeSettings *settings, Document *document);
bool kiln_pass_share(const Work *work, Document *document);
bool kiln_pass_compress(const BakeSettings *settings, Document *document);
