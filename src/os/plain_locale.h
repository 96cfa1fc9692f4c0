// The C locale for one thread, around a library that would follow the program's.
#pragma once

#include "os/common.h"

typedef struct PlainLocale {
    void *own;
    void *previous;
} PlainLocale;

// False when memory runs out.
bool kiln_plain_locale_enter(PlainLocale *locale);
void kiln_plain_locale_leave(const PlainLocale *locale);
