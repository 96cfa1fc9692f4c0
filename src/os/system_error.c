#include "os/system_error.h"

#include <errno.h>

bool kiln_fail_system(Failure *failure) {
    static const struct {
        int number;
        const char *cause;
    } CAUSES[] = {
        {ENOENT, "there is no such file or folder"},
        {EACCES, "permission is denied"},
        {EPERM, "permission is denied"},
        {ENOSPC, "the disk is full"},
        {EDQUOT, "the disk quota is used up"},
        {EFBIG, "the file would be larger than the system allows"},
        {EROFS, "the file system is read-only"},
        {ENOTDIR, "a part of the path is not a folder"},
        {EISDIR, "it is a folder"},
        {ENAMETOOLONG, "the name is too long"},
        {ELOOP, "its links form a loop"},
        {EMFILE, "too many files are open"},
        {EIO, "the device reported an error"},
    };
    const int number = errno;
    if (number == ENOMEM) {
        return kiln_fail_memory(failure);
    }
    for (size_t i = 0; i < KILN_COUNT_OF(CAUSES); i++) {
        if (CAUSES[i].number == number) {
            kiln_fail(failure, "%s", CAUSES[i].cause);
            failure->not_found = number == ENOENT;
            return false;
        }
    }
    return kiln_fail(failure, "system error %d", number);
}
