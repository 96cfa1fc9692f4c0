// libkiln-runtime: the game's side of kiln's assets. It needs only libc, libm and jansson.
//
// - Y is up and +Z forward. Angles are in radians; a positive yaw turns +Z towards +X.
// - There is no global state. Each object is for one thread at a time, or for any number that only read it.
// - Only calls that say so allocate. A call that fails changes nothing.
// - Options may be NULL for the defaults. Otherwise fill them with their init function first: they grow.
// - Text is UTF-8, and is copied.
#ifndef KILN_RUNTIME_H
#define KILN_RUNTIME_H

#include <kiln/runtime/companions.h>
#include <kiln/runtime/entities.h>
#include <kiln/runtime/raycast.h>
#include <kiln/runtime/snapshot.h>
#include <kiln/runtime/sockets.h>
#include <kiln/runtime/stats.h>

#endif
