// Turns the options of a picture into checked settings.
#pragma once

#include "inspect/render/draw.h"

#include <kiln/kiln.h>

// The settings borrow from `given`.
bool kiln_resolve_render_options(const kiln_render_options *given, Report *report, RenderSettings *settings);
