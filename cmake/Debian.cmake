# The .deb that `make deb` builds: one package with all that `cmake --install` gives.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR "The kiln project")
set(CPACK_PACKAGE_CONTACT "The kiln project <kiln@example.invalid>")
set(CPACK_PACKAGE_DESCRIPTION "Turns glTF files into game-ready GLB, with levels of detail, lightmap UVs and
KTX2 textures. Holds the command, and the C libraries with their headers.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# Embree is loaded at run time, where dpkg-shlibdeps cannot see it. The choice is that of src/ray/embree.h.
if(EXISTS "${embree_headers}/embree4/rtcore.h")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libembree4-4)
else()
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libembree3-3)
endif()

# For linking the static libraries.
set(suggested libdeflate-dev libdraco-dev libjansson-dev libjpeg-dev liblua5.4-dev libmeshoptimizer-dev libspng-dev
    libutf8proc-dev libwebp-dev libxxhash-dev libzstd-dev)
list(JOIN suggested ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)

include(CPack)
