// Fills one object of the document from its JSON, removing the properties that it takes.
#pragma once

#include "gltf/read/fields.h"
#include "gltf/read/loader.h"

// Both write only the object at `index` and its slots in the loader.
void kiln_read_scene_element(const Loader *loader, Fields *fields, Kind kind, uint32_t index, json_t *json);
void kiln_read_storage_element(const Loader *loader, Fields *fields, Kind kind, uint32_t index, json_t *json);
