// The text of URIs. Results are allocated from the arena, and are NULL when it fails.
#pragma once

#include "base/arena.h"

// False also when the URI is malformed.
bool kiln_data_uri_decode(const char *uri, Arena *arena, Bytes *bytes, const char **mime_type);
char *kiln_data_uri_encode(Bytes bytes, const char *mime_type, Arena *arena);

// A percent sign that starts no escape, or %00, stays as it is.
char *kiln_uri_decode(const char *uri, Arena *arena);
char *kiln_uri_encode(const char *name, Arena *arena);
// The same, but slashes stay.
char *kiln_uri_encode_path(const char *path, Arena *arena);

// Whether it names a host or a scheme, as opposed to a path.
bool kiln_uri_is_url(const char *uri);
