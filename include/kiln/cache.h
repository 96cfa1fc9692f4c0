// The cache on disk that a context's options name. Both functions work whether or not the context has it on, and add a
// table "cache" of one row to the report: its "folder" and "limit", and a number of "entries" with their "bytes".
#ifndef KILN_CACHE_H
#define KILN_CACHE_H

#include <kiln/kiln.h>

#ifdef __cplusplus
extern "C" {
#endif

// What `kiln cache info` does. The figures are of what the cache holds.
KILN_API kiln_status kiln_cache_info(kiln_context *context, kiln_report *report);
// What `kiln cache clear` does. The figures are of what was removed. Other processes may be using the cache.
KILN_API kiln_status kiln_cache_clear(kiln_context *context, kiln_report *report);

#ifdef __cplusplus
}
#endif

#endif
