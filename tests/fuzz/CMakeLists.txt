option(TERRANE_LIBFUZZER "Build the fuzzer, which needs Clang; the fuzz preset sets this" OFF)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "_main\\.c$")
file(GLOB names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzz.c)
list(TRANSFORM names REPLACE "_fuzz\\.c$" "")
list(JOIN names ") X(" rows)
file(CONFIGURE OUTPUT fuzz_targets.h CONTENT "#define FUZZ_TARGETS(X) X(${rows})\n")

# The commands' room brings libterrane, where the simulator has the stream room, so only its archive is taken.
add_library(fuzz_targets OBJECT ${sources})
target_link_libraries(fuzz_targets PUBLIC $<TARGET_FILE:terrane_commands> terrane_simulator terrane::jansson
                      terrane::gdal terrane::zstd terrane::sodium)
add_dependencies(fuzz_targets terrane_commands)
target_include_directories(fuzz_targets PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_BINARY_DIR}/rooms/commands)
target_compile_definitions(fuzz_targets PUBLIC _GNU_SOURCE SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# It compiles anywhere, which lets lint see it.
add_library(fuzz_libfuzzer_main OBJECT libfuzzer_main.c)
target_link_libraries(fuzz_libfuzzer_main PRIVATE fuzz_targets)

if(TERRANE_LIBFUZZER)
  # Tracing every comparison of loops over samples makes them several times slower, and teaches the fuzzer nothing.
  foreach(part terrane_terrain terrane_textures terrane_meshing terrane_compose terrane_history terrane_physics fuzz_targets)
    target_compile_options(${part} PRIVATE -fno-sanitize-coverage=trace-cmp)
  endforeach()
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_libfuzzer_main fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_executable(fuzz_replay replay_main.c)
  target_link_libraries(fuzz_replay PRIVATE fuzz_targets)
  target_link_options(fuzz_replay PRIVATE LINKER:--wrap=calloc,--wrap=realloc)
  set_target_properties(fuzz_replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  foreach(name IN LISTS names)
    add_test(NAME fuzz/${name} COMMAND fuzz_replay ${name})
    set_tests_properties(fuzz/${name} PROPERTIES TIMEOUT 600)
  endforeach()
endif()
