cmake_minimum_required(VERSION 3.21)
project(kiln VERSION 0.1.0 DESCRIPTION "An asset compiler for games" LANGUAGES C CXX)

option(KILN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KILN_WERROR "Treat compiler warnings as errors" OFF)
option(KILN_SYSTEM_MESHOPT "Use the system's meshoptimizer even when set-up has fetched a newer one" OFF)
set(KILN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

# Each folder may use only the folders and libraries listed after it.
kiln_module(base USES Threads::Threads PkgConfig::xxhash m)
kiln_module(image USES kiln_base PkgConfig::jpeg PkgConfig::spng PkgConfig::deflate PkgConfig::webp)
kiln_module(ktx2 USES kiln_base PkgConfig::zstd)

if(KILN_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
