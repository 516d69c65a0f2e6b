# What `cmake --install` and the packages hold. lutra-calibrate and the libraries stay in the build tree.

include(GNUInstallDirs)

if(LUTRA_WINDOW)
    set(LUTRA_PACKAGE lutra)
else()
    set(LUTRA_PACKAGE lutra-cli)
endif()
set(share "${CMAKE_INSTALL_DATADIR}")
set(doc "${share}/doc/${LUTRA_PACKAGE}")

# lutra_install_program(TARGET)
# Installs a program with its man page.
function(lutra_install_program target)
    install(TARGETS ${target})
    set(page "${PROJECT_BINARY_DIR}/man/${target}.1")
    configure_file("${PROJECT_SOURCE_DIR}/packaging/man/${target}.1" "${page}" @ONLY)
    file(ARCHIVE_CREATE OUTPUT "${page}.gz" PATHS "${page}" FORMAT raw COMPRESSION GZip COMPRESSION_LEVEL 9)
    install(FILES "${page}.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
endfunction()

lutra_install_program(lutra-cli)
install(DIRECTORY resources/examples DESTINATION "${share}/lutra" PATTERN __pycache__ EXCLUDE)
install(FILES packaging/readers.txt DESTINATION "${share}/lutra")

# The programs look for the Python that reads ROOT and Parquet in ../lib/lutra/venv, where the .deb puts it. In the
# build tree that leads to the one of packaging/setup.sh, whoever runs them.
set(cache "$ENV{XDG_CACHE_HOME}")
if(NOT cache)
    set(cache "$ENV{HOME}/.cache")
endif()
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib/lutra")
file(CREATE_LINK "${cache}/lutra/venv" "${PROJECT_BINARY_DIR}/lib/lutra/venv" SYMBOLIC)

install(FILES README.md CHANGELOG.md DESTINATION "${doc}" OPTIONAL)
install(DIRECTORY docs DESTINATION "${doc}")
# The manual links to these two.
install(FILES resources/estimator/CREDITS.md DESTINATION "${doc}/resources/estimator")
install(FILES resources/parts/parts.csv DESTINATION "${doc}/resources/parts")

install(FILES packaging/licences/copyright LICENSE DESTINATION "${doc}")
# Code from the headers of these libraries is compiled in, so their notices go along where the system has them.
foreach(package libcli11-dev libfmt-dev libhwy-dev nlohmann-json3-dev)
    install(FILES "/usr/share/doc/${package}/copyright" DESTINATION "${doc}/third-party" RENAME ${package} OPTIONAL)
endforeach()

if(TARGET lutra)
    lutra_install_program(lutra)
    install(FILES packaging/licences/GPL-3.txt DESTINATION "${doc}")
    install(FILES packaging/desktop/lutra.desktop DESTINATION "${share}/applications")
    install(FILES packaging/desktop/lutra.xml DESTINATION "${share}/mime/packages")
    install(FILES packaging/desktop/lutra.metainfo.xml DESTINATION "${share}/metainfo")
    install(FILES resources/icons/lutra.svg DESTINATION "${share}/icons/hicolor/scalable/apps")
    install(FILES resources/icons/lutra.svg DESTINATION "${share}/icons/hicolor/scalable/mimetypes"
        RENAME application-x-lutra-project.svg)
endif()
