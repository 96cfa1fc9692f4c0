cmake_minimum_required(VERSION 3.21)
project(kiln VERSION 0.1.0 DESCRIPTION "An asset compiler for games" LANGUAGES C CXX)

option(KILN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KILN_INSTALL "Build what `cmake --install` and CPack need" ${PROJECT_IS_TOP_LEVEL})
option(KILN_WERROR "Treat compiler warnings as errors" OFF)
set(KILN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Modules.cmake)

# Each folder may use only the folders and libraries listed after it.
kiln_module(os EXCEPT os/console.c USES Threads::Threads ${CMAKE_DL_LIBS})
kiln_module(base USES kiln_os kiln_utf8proc PkgConfig::jansson PkgConfig::xxhash m)
kiln_module(image_format FILES image/format.c USES kiln_base)
# What it takes to hold a document, write it and report: all that a program that only exports links.
kiln_module(core
    FILES api/call.c api/option_names.c options/table.c api/report.c api/report_json.c
        gltf/accessor.c gltf/document.c gltf/extensions.c gltf/json.c gltf/references.c gltf/uri.c gltf/write/*.c
    USES kiln_image_format PkgConfig::jansson)
kiln_module(scene FILES author/scene/*.c USES kiln_core)
kiln_module(image USES kiln_image_format PkgConfig::jpeg PkgConfig::spng PkgConfig::deflate PkgConfig::webp
    kiln_stb_headers)
kiln_module(ktx2 USES kiln_base PkgConfig::zstd)
kiln_module(mesh USES kiln_base meshoptimizer::meshoptimizer)
kiln_module(simplify USES kiln_mesh)
kiln_module(raster USES kiln_image)
kiln_module(ray USES kiln_raster kiln_mesh kiln_embree_headers)
kiln_module(foliage USES kiln_ray kiln_simplify)
kiln_module(atlas USES kiln_ray)
kiln_module(gltf USES kiln_core kiln_image kiln_mesh kiln_draco)
kiln_module(runtime USES PkgConfig::jansson m)
set_target_properties(kiln_runtime PROPERTIES OUTPUT_NAME kiln-runtime)
kiln_module(options USES kiln_gltf)
include(cmake/Profiles.cmake)
kiln_module(query USES kiln_options kiln_ktx2 kiln_foliage kiln_runtime)
kiln_module(check USES kiln_query kiln_atlas)
kiln_module(inspect USES kiln_check)
foreach(name page.html page.css page.js)
    kiln_embed(kiln_inspect ${name} src/inspect/page/${name})
endforeach()
kiln_module(bake USES kiln_inspect)
kiln_module(api USES kiln_bake)
kiln_module(author USES kiln_api kiln_scene PkgConfig::lua)
target_compile_definitions(kiln_api PRIVATE KILN_BUILD_INFO="meshoptimizer ${meshoptimizer_VERSION}")

# What programs link: the public headers, and none of the private ones.
add_library(kiln_public INTERFACE)
add_library(kiln::kiln ALIAS kiln_public)
target_include_directories(kiln_public INTERFACE include)
target_link_libraries(kiln_public INTERFACE $<LINK_ONLY:kiln_author>)

# The same for a program that only exports scenes.
add_library(kiln_public_scene INTERFACE)
add_library(kiln::scene ALIAS kiln_public_scene)
target_include_directories(kiln_public_scene INTERFACE include)
target_link_libraries(kiln_public_scene INTERFACE $<LINK_ONLY:kiln_scene>)

# And for the game's side, which links nothing of the compiler's.
add_library(kiln_public_runtime INTERFACE)
add_library(kiln::runtime ALIAS kiln_public_runtime)
target_include_directories(kiln_public_runtime INTERFACE include)
target_link_libraries(kiln_public_runtime INTERFACE $<LINK_ONLY:kiln_runtime>)

# These are static already; the installed package tells the two kinds apart.
add_library(kiln::kiln_static ALIAS kiln_public)
add_library(kiln::scene_static ALIAS kiln_public_scene)
add_library(kiln::runtime_static ALIAS kiln_public_runtime)

add_subdirectory(cli)
include(cmake/KilnAssets.cmake)
add_subdirectory(examples)

if(KILN_INSTALL AND NOT KILN_SANITIZE)
    include(cmake/Libraries.cmake)
    include(cmake/Install.cmake)
    if(PROJECT_IS_TOP_LEVEL)
        include(cmake/Debian.cmake)
    endif()
endif()

# The benchmark compiles this itself; the target gives clang-tidy its flags.
add_library(embree_loop OBJECT EXCLUDE_FROM_ALL bench/peers/embree_loop.c)
target_link_libraries(embree_loop PRIVATE kiln_ray)

if(KILN_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(fuzz)
endif()
