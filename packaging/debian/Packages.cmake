# One Debian package for each of `components`.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME terrane)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL ${components})
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Staging.cmake)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/Maintainer.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SOURCE terrane)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# dpkg-shlibdeps names the system's libraries. It is shown libterrane, whose package is named below.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

# Debian's first line of a description is CPack's summary, which all components would share if there were one.
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "")
macro(terrane_package component name section summary text)
  set(CPACK_DEBIAN_${component}_PACKAGE_NAME ${name})
  set(CPACK_DEBIAN_${component}_PACKAGE_SECTION ${section})
  string(CONCAT CPACK_DEBIAN_${component}_DESCRIPTION "${summary}\n"
         "Terrane is a networked terrain system: a server holds a world, and many\n"
         "clients fly over it, walk on it and reshape it together.\n\n${text}")
endmacro()

set(library libterrane${PROJECT_VERSION_MAJOR})
terrane_package(LIBRARY ${library} libs "client library for Terrane worlds"
                "This library streams, queries and edits a world. It draws nothing.")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/library/triggers)

terrane_package(DEVELOPMENT libterrane-dev libdevel "client library for Terrane worlds (development files)"
                "This package holds terrane.h, and the files for CMake and pkg-config.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "${library} (= ${PROJECT_VERSION}), libc6-dev | libc-dev")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SUGGESTS terrane-doc)

terrane_package(DOCS terrane-doc doc "manual and examples for Terrane"
                "This package holds the manual, and example programs for the library.")
set(CPACK_DEBIAN_DOCS_PACKAGE_ARCHITECTURE all)

terrane_package(CTL terrane-ctl net "command line for Terrane worlds"
                "terrane-ctl queries, edits and administers a world. It needs no graphics.")
set(CPACK_DEBIAN_CTL_PACKAGE_DEPENDS "${library} (>= ${PROJECT_VERSION})")

terrane_package(CLIENT terrane-client graphics "viewer and editor for Terrane worlds"
                "terrane-client draws and edits a world. It needs OpenGL 3.3.")
# GLFW opens libGL as it runs, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_CLIENT_PACKAGE_DEPENDS "${library} (>= ${PROJECT_VERSION}), libgl1")
set(CPACK_DEBIAN_CLIENT_PACKAGE_RECOMMENDS "terrane-ctl, fonts-dejavu-core")
set(CPACK_DEBIAN_CLIENT_PACKAGE_SUGGESTS "terrane-server, terrane-doc")

terrane_package(SERVER terrane-server net "server for Terrane worlds"
                "This package holds the server, the demo missions, and a systemd service that\nis off until it is enabled.")
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS "systemd | systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_SERVER_PACKAGE_RECOMMENDS terrane-ctl)
set(CPACK_DEBIAN_SERVER_PACKAGE_SUGGESTS terrane-doc)
file(GLOB CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/server/*)

include(CPack)
