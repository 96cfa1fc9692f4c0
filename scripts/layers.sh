#!/usr/bin/env bash
# Checks the source's #include lines against the layers that docs/architecture.md describes, and its use of the heap.
set -euo pipefail
cd "$(dirname "$0")/.."

# Each folder of src may include itself and those before it.
readonly layers="os base mesh simplify image ktx2 raster ray foliage atlas gltf options query check inspect bake api author"
# ISO C's headers, the compiler's intrinsics and the libraries' headers. Any other belongs to the operating system.
readonly portable="assert ctype errno float inttypes limits math setjmp stdalign stdarg stdatomic stdbool stddef stdint
    stdio stdlib string emmintrin immintrin xmmintrin jansson jerror jpeglib lauxlib libdeflate lua lualib meshoptimizer
    spng stb_image utf8proc xxhash zstd zstd_errors kiln draco embree3 embree4 webp"

status=0
grep -rnE '^# *include [<"].*\.h[>"]' src cli | awk -v layers="$layers" -v portable="$portable" '
    function fail(rule) { print place ": " rule; failed = 1 }
    BEGIN {
        for (i = split(layers, names); i; i--) rank[names[i]] = i
        for (i = split(portable, names); i; i--) is_portable[names[i]] = 1
    }
    {
        split($0, fields, ":")
        place = fields[1] ":" fields[2]
        depth = split(fields[1], from, "/")
        own = from[1] == "cli" ? "cli" : from[2]
        match($0, /[<"][^>"]*/)
        header = substr($0, RSTART + 1, RLENGTH - 3)
        parts = split(header, to, "/")
        if (substr($0, RSTART, 1) == "<") {
            if (own != "os" && !(to[1] in is_portable)) fail("only src/os may include the system header " header ".h")
        } else if (own == "cli") {
            if (to[1] in rank && header != "os/console") fail("the command may use only the public API and os/console.h")
        } else if (own == "runtime") {
            if (to[1] != "runtime") fail("the runtime library may use nothing of the compiler")
        } else if (!(own in rank)) {
            fail("src/" own " is not a layer")
        } else if (to[1] in rank && rank[to[1]] > rank[own]) {
            fail(own " may not include the later layer " to[1])
        } else if (own == "bake" && to[1] == "bake" && parts > 2 && (depth < 4 || from[3] != to[2])) {
            fail("only the pass " to[2] " may include its own headers")
        }
    }
    END { exit failed }' || status=1

# The runtime library has no part in kiln_set_allocator.
if grep -rnE '(^|[^_[:alnum:].>(]|[^(]\()(malloc|calloc|realloc|aligned_alloc|strn?dup|free)\(' src \
    --include='*.[ch]' --exclude-dir=os --exclude-dir=runtime; then
    echo "these must use os/heap.h"
    status=1
fi
# glibc declares these in ISO C's headers, but they are POSIX's or its own.
readonly posix_calls='v?asprintf|fileno|fdopen|fmemopen|getline|memmem|memrchr|open_memstream|popen|qsort_r|realpath|setenv'
readonly posix_strings='stpcpy|strn?casecmp|strcasestr|strchrnul|strnlen|strsep|strtok_r'
if grep -rnE "\b($posix_calls|$posix_strings)\(|errno [!=]?= E([^RD]|R[^A]|D[^O])" src cli --include='*.[ch]' --exclude-dir=os; then
    echo "only src/os may use POSIX's functions and errno values"
    status=1
fi
exit $status
