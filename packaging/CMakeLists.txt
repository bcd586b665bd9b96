# What is installed, and where. Nothing installed holds the prefix, so the tree can be moved as a whole.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The way from one of GNUInstallDirs' folders to another.
function(terrane_path_between from to out)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE)
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from})
  string(REGEX REPLACE "/\\.?$" "" to ${to})
  set(${out} ${to} PARENT_SCOPE)
endfunction()

set(components library development docs)
install(TARGETS terrane EXPORT Terrane LIBRARY COMPONENT library NAMELINK_COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ../client/include/terrane.h TYPE INCLUDE COMPONENT development)

# libterrane keeps its own dependencies to itself, so the exported target is all that a package file needs.
install(EXPORT Terrane NAMESPACE Terrane:: FILE TerraneConfig.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Terrane
        COMPONENT development)
write_basic_package_version_file(TerraneConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/TerraneConfigVersion.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Terrane
        COMPONENT development)

terrane_path_between(${CMAKE_INSTALL_LIBDIR}/pkgconfig . pkgconfig_to_prefix)
terrane_path_between(. ${CMAKE_INSTALL_LIBDIR} prefix_to_lib)
terrane_path_between(. ${CMAKE_INSTALL_INCLUDEDIR} prefix_to_include)
configure_file(terrane.pc.in terrane.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/terrane.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT development)

if(PROJECT_IS_TOP_LEVEL)
  string(REGEX REPLACE "/Terrane$" "/terrane" doc_dir ${CMAKE_INSTALL_DOCDIR})
  install(FILES ../README.md ../CHANGELOG.md DESTINATION ${doc_dir} COMPONENT docs)
  install(DIRECTORY ../docs DESTINATION ${doc_dir} COMPONENT docs)
  install(DIRECTORY ../examples DESTINATION ${doc_dir} COMPONENT docs PATTERN build EXCLUDE)
endif()

if(TERRANE_PROGRAMS AND NOT CMAKE_CROSSCOMPILING)
  find_program(TERRANE_HELP2MAN help2man)
  if(NOT TERRANE_HELP2MAN)
    message(WARNING "There will be no man pages: help2man is missing. On Debian: sudo apt-get install help2man")
  endif()
endif()

# The program terrane-COMPONENT, with its man page and its bash completion.
function(terrane_install_program component)
  set(program terrane-${component})
  set(components ${components} ${component} PARENT_SCOPE)
  install(TARGETS ${program} COMPONENT ${component})
  install(FILES completion.bash RENAME ${program} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          COMPONENT ${component})
  if(NOT component STREQUAL "server")
    terrane_path_between(${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR} bin_to_lib)
    set_property(TARGET ${program} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
  endif()

  if(TERRANE_HELP2MAN)
    set(man ${CMAKE_CURRENT_SOURCE_DIR}/man)
    add_custom_command(
      OUTPUT ${program}.1
      COMMAND ${man}/make-page ${TERRANE_HELP2MAN} $<TARGET_FILE:${program}> ${program}.1
      DEPENDS ${program} ${man}/make-page ${man}/${program}.h2m ${man}/common.h2m
      VERBATIM)
    add_custom_target(terrane_${component}_man ALL DEPENDS ${program}.1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
            COMPONENT ${component})
  endif()
endfunction()

if(TERRANE_PROGRAMS)
  terrane_install_program(ctl)
endif()
if(TERRANE_CLIENT)
  terrane_install_program(client)
endif()
if(TERRANE_SERVER)
  terrane_install_program(server)
  install(DIRECTORY ../data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/terrane/missions COMPONENT server
          FILES_MATCHING PATTERN *.mis)
  # systemd looks in lib/ whatever LIBDIR is. /etc lies outside the prefix, so only the package puts the settings there.
  install(FILES systemd/terrane-server.service DESTINATION lib/systemd/system COMPONENT server)
  install(FILES systemd/sysusers.conf RENAME terrane.conf DESTINATION lib/sysusers.d COMPONENT server)
  install(FILES systemd/terrane-server.default DESTINATION ${CMAKE_INSTALL_DATADIR}/terrane COMPONENT server)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(debian/Packages.cmake)
endif()
