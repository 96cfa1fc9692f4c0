# kiln_add_assets(TARGET SOURCES FILE... [OUTPUT_DIRECTORY DIR] [BASE_DIRECTORY DIR] [FORMAT glb|gltf]
#                 [OPTIONS FLAG...] [DEPENDS ITEM...] [EXCLUDE_FROM_ALL])
#
# Adds a target that bakes each model and builds each recipe with a command of its own. See docs/build-systems.md.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# The output's path below the output directory, without a suffix.
function(_kiln_asset_stem source base result)
    cmake_path(IS_PREFIX base "${source}" NORMALIZE is_below)
    if(is_below)
        cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${base}" OUTPUT_VARIABLE stem)
    else()
        cmake_path(GET source FILENAME stem)
    endif()
    cmake_path(REMOVE_EXTENSION stem LAST_ONLY)
    set(${result} "${stem}" PARENT_SCOPE)
endfunction()

function(kiln_add_assets target)
    cmake_parse_arguments(PARSE_ARGV 1 arg
        "EXCLUDE_FROM_ALL" "OUTPUT_DIRECTORY;BASE_DIRECTORY;FORMAT" "SOURCES;OPTIONS;DEPENDS")
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "kiln_add_assets: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
    elseif(NOT DEFINED arg_SOURCES)
        message(FATAL_ERROR "kiln_add_assets: ${target} has no SOURCES")
    elseif(NOT DEFINED arg_FORMAT)
        set(arg_FORMAT glb)
    elseif(NOT arg_FORMAT MATCHES "^(glb|gltf)$")
        message(FATAL_ERROR "kiln_add_assets: FORMAT is glb or gltf, not ${arg_FORMAT}")
    endif()
    if(NOT DEFINED arg_OUTPUT_DIRECTORY)
        set(arg_OUTPUT_DIRECTORY "${target}.assets")
    endif()
    get_filename_component(folder "${arg_OUTPUT_DIRECTORY}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    get_filename_component(base "${arg_BASE_DIRECTORY}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")

    set(outputs "")
    foreach(source IN LISTS arg_SOURCES)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        _kiln_asset_stem("${source}" "${base}" stem)
        set(output "${folder}/${stem}.${arg_FORMAT}")
        if(DEFINED "source of ${output}")
            message(FATAL_ERROR "kiln_add_assets: ${source} and another source would both become ${output}")
        endif()
        set("source of ${output}" "${source}")
        set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.kiln/${stem}.d")
        set(verb bake)
        if(source MATCHES "\\.[lL][uU][aA]$")
            set(verb build)
        endif()
        add_custom_command(OUTPUT "${output}"
            COMMAND kiln::cli ${verb} "${source}" -o "${output}" --depfile "${depfile}" --quiet ${arg_OPTIONS}
            DEPENDS "${source}" "$<TARGET_FILE:kiln::cli>" ${arg_DEPENDS}
            DEPFILE "${depfile}"
            COMMENT "Baking ${stem}.${arg_FORMAT}"
            VERBATIM)
        list(APPEND outputs "${output}")
    endforeach()

    set(all ALL)
    if(arg_EXCLUDE_FROM_ALL)
        set(all "")
    endif()
    add_custom_target(${target} ${all} DEPENDS ${outputs})
    set_target_properties(${target} PROPERTIES KILN_OUTPUTS "${outputs}" KILN_OUTPUT_DIRECTORY "${folder}")
endfunction()

cmake_policy(POP)
