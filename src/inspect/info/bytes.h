// Where the bytes of a model's files go. Each byte counts once, so the parts sum to the size of the files.
#pragma once

#include "inspect/info/info.h"
#include "inspect/info/original.h"

void kiln_describe_bytes(const InfoSubject *subject, const Original *original);
