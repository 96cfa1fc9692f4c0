// For the files of src/os only.
#pragma once

#include "os/common.h"

// Sets the cause from errno, and returns false.
bool kiln_fail_system(Failure *failure);
