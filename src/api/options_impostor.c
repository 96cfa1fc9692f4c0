// The options of impostors.
#include "api/options.h"

bool kiln_resolve_impostor(const kiln_bake_options *options, Report *report, BakeSettings *settings) {
    settings->impostor =
        (ImpostorSettings){(ImpostorKind)options->impostor, options->impostor_frames, options->impostor_size};
    settings->lod.whole_asset |= options->impostor != KILN_IMPOSTOR_NONE;
    return (unsigned)options->impostor <= KILN_IMPOSTOR_OCTAHEDRAL || REFUSE(report, "there is no such --impostor");
}
