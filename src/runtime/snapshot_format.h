// What saving and loading agree on. docs/runtime.md describes the format.
#pragma once

#include "runtime/world.h"

#include <kiln/runtime/snapshot.h>

#define KILN_RT_SNAPSHOT_FORMAT "kiln-snapshot"
#define KILN_RT_SNAPSHOT_VERSION 1
#define KILN_RT_HEX_DIGITS "0123456789abcdef"

static inline const char *kiln_rt_command_word(kiln_rt_command command) {
    static const char *const WORDS[] = {"follow", "passive", "stay", "neutral", "aggressive"};
    return WORDS[command];
}
