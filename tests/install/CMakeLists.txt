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

# The tests build these for themselves. A target lets lint see them.
file(GLOB consumers CONFIGURE_DEPENDS game/*.c ${PROJECT_SOURCE_DIR}/examples/*.c ${PROJECT_SOURCE_DIR}/examples/*.cpp)
add_library(install_consumer_sources OBJECT EXCLUDE_FROM_ALL ${consumers})
target_link_libraries(install_consumer_sources PRIVATE terrane)
