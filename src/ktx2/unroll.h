// KILN_UNROLL(count) asks for the loop after it to be unrolled.
#pragma once

// Under a sanitizer each copy of the body would be instrumented, which triples the time to compile and checks no more.
#ifdef __SANITIZE_ADDRESS__
#define KILN_UNROLL(count)
#else
#define KILN_PRAGMA(text) _Pragma(#text)
#define KILN_UNROLL(count) KILN_PRAGMA(GCC unroll count)
#endif
