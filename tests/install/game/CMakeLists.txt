# A game that takes libterrane from the git repository at REPOSITORY, and requires that nothing else comes with it.
cmake_minimum_required(VERSION 3.25)
project(Game LANGUAGES C)
enable_testing()
add_compile_options(-ffast-math -Wall -Wextra -Wpedantic -Wpadded -Werror)

# Names that a game may well have taken.
foreach(name base net terrain stream common client server glad zstd)
  add_library(${name} INTERFACE)
  add_library(room::${name} ALIAS ${name})
  add_library(PkgConfig::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(PkgConfig::${name} INTERFACE the_games_own_${name})
endforeach()

function(describe_settings out)
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  set(${out} "${options} ${definitions} ${CMAKE_BUILD_TYPE} ${CMAKE_C_FLAGS} ${CMAKE_C_STANDARD} \
${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} ${CMAKE_INSTALL_LIBDIR} ${CPACK_GENERATOR}"
      PARENT_SCOPE)
endfunction()

describe_settings(before)
include(FetchContent)
FetchContent_Declare(terrane GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(terrane)
describe_settings(after)
if(NOT before STREQUAL after)
  message(SEND_ERROR "The game's settings were\n  ${before}\nand have become\n  ${after}")
endif()

function(check_target_names folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(FILTER targets EXCLUDE REGEX "^terrane(_|$)")
  if(targets)
    message(SEND_ERROR "Terrane has brought the targets ${targets}")
  endif()
  get_directory_property(below DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(each IN LISTS below)
    check_target_names(${each})
  endforeach()
endfunction()
check_target_names(${terrane_SOURCE_DIR})

add_executable(game game.c)
target_compile_options(game PRIVATE -Wno-padded)
target_link_libraries(game PRIVATE Terrane::terrane)
install(TARGETS game DESTINATION bin)
