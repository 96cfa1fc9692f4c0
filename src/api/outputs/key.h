// The keys of whole outputs.
#pragma once

#include "base/dependency_log.h"
#include "gltf/read.h"
#include "options/settings.h"

// Stands for all that is known before the model is parsed. False when memory runs out.
bool kiln_model_key(Digest model, const char *output, const kiln_read_options *reading, const BakeSettings *settings,
                    Digest *key);
// Adds the files that the model refers to.
bool kiln_key_with_resources(Digest model_key, const DependencyLog *log, Digest *key);
