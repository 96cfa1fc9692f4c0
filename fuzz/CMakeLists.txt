# With KILN_FUZZ each target is a libFuzzer program. Otherwise it is a test that replays its seeds and findings.
add_library(fuzz_mutators OBJECT EXCLUDE_FROM_ALL mutate_json.c)
target_link_libraries(fuzz_mutators PUBLIC kiln_base PkgConfig::jansson)
add_custom_target(fuzzers)

set(seeds "${CMAKE_CURRENT_BINARY_DIR}/seeds")
if(NOT KILN_FUZZ)
    add_library(fuzz_replay OBJECT replay.c)
    target_link_libraries(fuzz_replay PUBLIC kiln_base)
    # Only libFuzzer calls these; the target gives clang-tidy their flags.
    target_sources(fuzz_mutators PRIVATE mutate_glb.c mutate_text.c)
    add_test(NAME fuzz_seeds COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/seeds.mjs" "${seeds}")
    set_tests_properties(fuzz_seeds PROPERTIES FIXTURES_SETUP fuzz_seeds ENVIRONMENT "KILN=$<TARGET_FILE:kiln>")
endif()

# kiln_fuzz_target(NAME [MUTATOR FILE] [FILES FILE...] USES TARGET...) builds NAME.c as fuzz_NAME.
function(kiln_fuzz_target name)
    cmake_parse_arguments(PARSE_ARGV 1 target "" MUTATOR "FILES;USES")
    add_executable(fuzz_${name} ${name}.c ${target_FILES})
    target_link_libraries(fuzz_${name} PRIVATE ${target_USES})
    add_dependencies(fuzzers fuzz_${name})
    if(KILN_FUZZ)
        target_sources(fuzz_${name} PRIVATE ${target_MUTATOR})
        target_link_libraries(fuzz_${name} PRIVATE fuzz_mutators)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
        add_test(NAME fuzz_${name}
            COMMAND fuzz_${name} "${seeds}/${name}" "${CMAKE_CURRENT_SOURCE_DIR}/findings/${name}")
        set_tests_properties(fuzz_${name} PROPERTIES FIXTURES_REQUIRED fuzz_seeds)
    endif()
endfunction()

kiln_fuzz_target(gltf MUTATOR mutate_glb.c FILES gltf_options.c USES kiln_api)
kiln_fuzz_target(ktx2 USES kiln_ktx2)
kiln_fuzz_target(meshopt USES kiln_mesh)
kiln_fuzz_target(project MUTATOR mutate_text.c USES kiln_api)
kiln_fuzz_target(runtime MUTATOR mutate_text.c USES kiln::runtime m)
