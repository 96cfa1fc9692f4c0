// A cmocka fixture that runs a test inside an empty folder, and removes the folder afterwards.
#pragma once

#include "support/test.h"

int scratch_enter(void **state);
int scratch_leave(void **state);

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

void scratch_write(const char *path, const char *text);
void scratch_folder(const char *path);
// The number of entries in a folder, hidden ones included.
size_t scratch_count(const char *folder);
