add_library(terrane_installing STATIC installing.c)
target_link_libraries(terrane_installing PUBLIC terrane_support)
target_compile_definitions(terrane_installing PUBLIC CMAKE="${CMAKE_COMMAND}" CPACK="${CMAKE_CPACK_COMMAND}"
                           BINDIR="${CMAKE_INSTALL_BINDIR}" LIBDIR="${CMAKE_INSTALL_LIBDIR}")

foreach(name configuring consumers library_symbols manuals programs)
  terrane_test(install/${name}_test.c terrane_installing)
endforeach()
if(EXISTS /etc/debian_version)
  terrane_test(install/packages_test.c terrane_installing)
endif()

# The tests build this for themselves. A target lets lint see it.
add_library(install_game OBJECT EXCLUDE_FROM_ALL game/game.c)
target_link_libraries(install_game PRIVATE terrane)
