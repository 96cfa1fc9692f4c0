// Who made an asset, and from what: `asset.copyright` and a KHR_xmp_json_ld packet.
#pragma once

#include "author/parts/asset.h"
#include "gltf/document.h"

// `sheet` is NULL when none is bound. The document's JSON has its "asset". Check the document's arena afterwards.
void kiln_provenance_write(const kiln_asset *const *levels, size_t count, const kiln_sheet *sheet, Document *document);
