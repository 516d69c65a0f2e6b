# `cpack` in the build tree makes a tarball and, where dpkg's tools are, a .deb.

set(CPACK_PACKAGE_NAME ${LUTRA_PACKAGE})
set(CPACK_PACKAGE_VENDOR "The Lutra project")
set(CPACK_PACKAGE_CONTACT "The Lutra project" CACHE STRING "The maintainer of the .deb, as NAME <ADDRESS>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "explore the precision, latency and resources of neural networks on FPGAs")
set(CPACK_PACKAGE_DESCRIPTION "Lutra opens a Keras, QKeras or ONNX model, emulates it bit for bit in fixed
point, estimates its latency and resources, sweeps and searches its designs,
and exports Verilog or a Vitis HLS project.")
string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" platform)
set(CPACK_PACKAGE_FILE_NAME "${LUTRA_PACKAGE}-${PROJECT_VERSION}-${platform}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_GENERATOR TGZ)
find_program(LUTRA_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(LUTRA_DPKG_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# For simulating and counting exported projects, and for clusters.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, make, verilator (>= 5), yosys, python3, python3-venv")
# With python3-venv, these fetch the packages that read ROOT and Parquet, and remove them again.
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    "${PROJECT_SOURCE_DIR}/packaging/debian/postinst" "${PROJECT_SOURCE_DIR}/packaging/debian/postrm")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ccache, clang, iverilog, slurm-client, sqlite3")
# dpkg-shlibdeps sees the functions that are called, but not the SQL.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsqlite3-0 (>= 3.35)")
if(LUTRA_WINDOW)
    # Qt loads its platform plug-in at run time, where dpkg-shlibdeps cannot see it.
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", qt6-qpa-plugins, hicolor-icon-theme")
    foreach(relation PROVIDES CONFLICTS REPLACES)
        set(CPACK_DEBIAN_PACKAGE_${relation} lutra-cli)
    endforeach()
endif()

include(CPack)
