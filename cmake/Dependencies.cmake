find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(meshoptimizer CONFIG REQUIRED)

pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson>=2.14)
pkg_check_modules(jpeg REQUIRED IMPORTED_TARGET libjpeg)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebp)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
pkg_search_module(lua REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)
pkg_check_modules(draco REQUIRED draco)
pkg_check_modules(utf8proc REQUIRED libutf8proc)
pkg_check_modules(stb REQUIRED stb)

# The static library is preferred: the shared one holds the encoder too, and loading it slows every start.
find_library(draco_library NAMES libdraco.a draco HINTS ${draco_LIBRARY_DIRS} REQUIRED)
add_library(kiln_draco INTERFACE)
target_include_directories(kiln_draco SYSTEM INTERFACE ${draco_INCLUDE_DIRS})
target_link_libraries(kiln_draco INTERFACE "${draco_library}")

# Static too, as few runs need it and each shared library slows every start.
find_library(utf8proc_library NAMES libutf8proc.a utf8proc HINTS ${utf8proc_LIBRARY_DIRS} REQUIRED)
add_library(kiln_utf8proc INTERFACE)
target_include_directories(kiln_utf8proc SYSTEM INTERFACE ${utf8proc_INCLUDE_DIRS})
target_link_libraries(kiln_utf8proc INTERFACE "${utf8proc_library}")

# stb_image is compiled from its header with static linkage, since many games link a copy of their own.
add_library(kiln_stb_headers INTERFACE)
target_include_directories(kiln_stb_headers SYSTEM INTERFACE ${stb_INCLUDE_DIRS})

# Embree itself is loaded at run time, by the jobs that need it.
find_path(embree_headers NAMES embree4/rtcore.h embree3/rtcore.h REQUIRED)
add_library(kiln_embree_headers INTERFACE)
target_include_directories(kiln_embree_headers SYSTEM INTERFACE "${embree_headers}")
