// Where the bytes of a model's files go. Each byte counts once, so the parts sum to the size of the files.
#pragma once

#include "passes/info/info.h"
#include "passes/info/original.h"

void kiln_describe_bytes(const Subject *subject, const Original *original);
