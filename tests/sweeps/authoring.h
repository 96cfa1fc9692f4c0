// Operations that make a model from nothing.
#pragma once

#include "sweep.h"

// To bytes, or with any options to a document.
kiln_status export_scene(Trial *trial);
kiln_status compile_parts(Trial *trial);
