cmake_minimum_required(VERSION 3.25)
project(Terrane VERSION 0.1.0 LANGUAGES C CXX) # C++ only around Dear ImGui, and for a benchmark's baseline

option(TERRANE_WERROR "Treat compiler warnings as errors" OFF)
option(TERRANE_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
set(TERRANE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A fused multiply-add rounds differently, and pages must come out the same on every machine. The other two
# change no result, and let loops with square roots and comparisons use vector instructions.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wvla -Wformat=2 $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>)
add_compile_definitions(TERRANE_VERSION="${PROJECT_VERSION}")
if(TERRANE_WERROR)
  add_compile_options(-Werror)
endif()
if(TERRANE_SANITIZE)
  add_compile_options(-fsanitize=${TERRANE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TERRANE_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(cmake/Rooms.cmake)
include(cmake/Embed.cmake)

add_subdirectory(common)
add_subdirectory(server)
add_subdirectory(client)
if(TERRANE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
