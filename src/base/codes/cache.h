// The diagnostics of the cache.
#pragma once

// clang-format off
#define KILN_CACHE_CODES(CODE) \
    CODE(CACHE_INACCESSIBLE, ERROR, "Check KILN_CACHE_DIR and the folder's permissions.") \
    CODE(CACHE_UNWRITABLE, WARNING, "Check the folder's permissions and free space, set KILN_CACHE_DIR, or pass --no-cache.") \
    CODE(CACHE_LIMIT_IGNORED, WARNING, "Set KILN_CACHE_LIMIT to a size such as 500MB or 20GiB.") \
    CODE(CACHE_DAMAGED, NOTE, "No action is needed. If it happens again, check the disk.")
// clang-format on
