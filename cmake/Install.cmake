# What `cmake --install` puts where. The target kiln_installable builds just that.
include(CMakePackageConfigHelpers)

set(binaries kiln_command kiln_shared kiln_static kiln_runtime_shared kiln_runtime_static)
install(TARGETS ${binaries})
install(DIRECTORY include/kiln TYPE INCLUDE)

# ---- pkg-config and the CMake package ----

# What a static program links besides. They are flags rather than required packages, which users of the shared libraries
# would have to install too.
set(runtime_flags ${jansson_LDFLAGS} -lm)
set(scene_flags ${jansson_LDFLAGS} ${xxhash_LDFLAGS} -pthread -ldl -lm)
set(kiln_flags ${jpeg_LDFLAGS} ${spng_LDFLAGS} ${deflate_LDFLAGS} ${webp_LDFLAGS} ${zstd_LDFLAGS} ${lua_LDFLAGS}
    ${utf8proc_LDFLAGS} ${draco_LDFLAGS} -lmeshoptimizer -lstdc++ ${scene_flags})

function(kiln_pkg_config name description)
    list(JOIN ARGN " " private_flags)
    set(prefix "${CMAKE_INSTALL_PREFIX}")
    cmake_path(RELATIVE_PATH prefix BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
    file(RELATIVE_PATH libdir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    file(RELATIVE_PATH includedir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    configure_file(cmake/package/library.pc.in "${package_folder}/${name}.pc" @ONLY)
    install(FILES "${package_folder}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()
kiln_pkg_config(kiln "${PROJECT_DESCRIPTION}" ${kiln_flags})
kiln_pkg_config(kiln-runtime "The game's side of assets made with kiln" ${runtime_flags})

set(config_folder "${CMAKE_INSTALL_LIBDIR}/cmake/kiln")
file(RELATIVE_PATH config_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/cmake/kiln" "${CMAKE_INSTALL_PREFIX}")
configure_package_config_file(cmake/package/kilnConfig.cmake.in "${package_folder}/kilnConfig.cmake"
    INSTALL_DESTINATION "${config_folder}" NO_SET_AND_CHECK_MACRO
    PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file("${package_folder}/kilnConfigVersion.cmake" COMPATIBILITY SameMajorVersion)
install(FILES "${package_folder}/kilnConfig.cmake" "${package_folder}/kilnConfigVersion.cmake" cmake/KilnAssets.cmake
    DESTINATION "${config_folder}")

# ---- The man page and completions, written from the command's own tables ----

set(manuals "${package_folder}/kiln.1" "${package_folder}/kiln.bash" "${package_folder}/_kiln")
add_custom_command(OUTPUT ${manuals}
    COMMAND kiln-manual man > "${package_folder}/kiln.1"
    COMMAND kiln-manual bash > "${package_folder}/kiln.bash"
    COMMAND kiln-manual zsh > "${package_folder}/_kiln"
    DEPENDS kiln-manual VERBATIM COMMENT "Writing the man page and completions")
add_custom_target(kiln_installable ALL DEPENDS ${manuals})
add_dependencies(kiln_installable ${binaries})

install(FILES "${package_folder}/kiln.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${package_folder}/kiln.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME kiln)
# Debian's zsh looks in another folder below /usr, and the prefix is known only when installing.
install(CODE [[
    set(zsh_folder site-functions)
    if(CMAKE_INSTALL_PREFIX MATCHES "(^|/)usr$" AND EXISTS /etc/debian_version)
        set(zsh_folder vendor-completions)
    endif()]])
install(FILES "${package_folder}/_kiln" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/\${zsh_folder}")

# ---- Documents and examples ----

set(documents "${CMAKE_INSTALL_DATADIR}/doc/kiln")
install(FILES README.md DESTINATION "${documents}")
install(FILES LICENSE DESTINATION "${documents}" RENAME copyright)
install(DIRECTORY docs DESTINATION "${documents}")
# These are linked in, so their notices go along.
foreach(library draco stb utf8proc)
    install(FILES /usr/share/doc/lib${library}-dev/copyright DESTINATION "${documents}" RENAME copyright.${library} OPTIONAL)
endforeach()
install(DIRECTORY examples/levels examples/recipes examples/three DESTINATION "${CMAKE_INSTALL_DATADIR}/kiln/examples")
install(DIRECTORY profiles schema DESTINATION "${CMAKE_INSTALL_DATADIR}/kiln")
