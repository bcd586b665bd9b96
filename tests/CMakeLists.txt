# The rooms so far are the product's.
get_property(archives GLOBAL PROPERTY TERRANE_ROOMS)
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
add_test(NAME circles COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/circles ${archives})
add_test(NAME released_header
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/released_header ${CMAKE_C_COMPILER}
                 ${CMAKE_CURRENT_SOURCE_DIR}/golden/terrane-1.0.h ${PROJECT_SOURCE_DIR}/client/include/terrane.h)

terrane_room(measures USES base)
terrane_room(simulator USES physics serve startup stream LIBRARIES terrane::enet ${CMAKE_DL_LIBS})
target_compile_definitions(terrane_simulator PRIVATE _GNU_SOURCE)

add_subdirectory(bench)

terrane_room(support USES measures simulator LIBRARIES terrane::x11)
target_link_libraries(terrane_support PUBLIC terrane::cmocka terrane::jansson terrane::gdal terrane::spng
                      terrane::sqlite)
target_compile_definitions(terrane_support PUBLIC _GNU_SOURCE
                           SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")

# The file unit/base/map_test.c becomes the test unit/base/map, and the program unit_base_map.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*_test.c system/*_test.c)
function(terrane_test source)
  string(REGEX REPLACE "_test\\.c$" "" name ${source})
  string(REPLACE "/" "_" target ${name})
  add_executable(${target} ${PROJECT_SOURCE_DIR}/tests/${source})
  target_link_libraries(${target} PRIVATE terrane_support ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
endfunction()
foreach(source IN LISTS sources)
  terrane_test(${source})
endforeach()
# The editor's room brings libterrane, where tests have the stream room, so its parts are built in.
target_sources(unit_editor_gesture PRIVATE ../client/editor/dab_trail.c ../client/editor/live_field.c)
target_include_directories(unit_editor_gesture PRIVATE ${PROJECT_BINARY_DIR}/rooms/editor)
# Likewise the viewer's context without a window.
foreach(test texture things ground)
  target_sources(unit_render_${test} PRIVATE ../client/viewer/offscreen.c)
  target_include_directories(unit_render_${test} PRIVATE ${PROJECT_BINARY_DIR}/rooms/viewer)
  target_link_libraries(unit_render_${test} PRIVATE terrane_render terrane_glad terrane::egl)
  set_tests_properties(unit/render/${test} PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0) # Mesa leaks as it is unloaded
endforeach()
# And the commands, as their archive alone.
foreach(test unit_commands_jobs unit_commands_fine_ground)
  target_link_libraries(${test} PRIVATE $<TARGET_FILE:terrane_commands> terrane_support)
  target_include_directories(${test} PRIVATE ${PROJECT_BINARY_DIR}/rooms/commands)
  add_dependencies(${test} terrane_commands)
endforeach()
target_link_libraries(unit_formats_variables PRIVATE terrane::hdf5)
set_tests_properties(unit/formats/heightmap PROPERTIES
                     ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/unit/formats/heightmap_test.lsan)

# What ThreadSanitizer runs. Between them these start every thread of the server and of libterrane.
set(threaded system/access system/editing system/embedding system/operating system/reload system/takeback
             system/threads system/together)
set_tests_properties(${threaded} PROPERTIES LABELS threads)
string(REPLACE "/" "_" threaded "${threaded}")
add_custom_target(threaded_tests)
add_dependencies(threaded_tests ${threaded} terrane-server terrane-ctl)

add_test(NAME layering COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layering.cmake)

add_subdirectory(fuzz)
add_subdirectory(model)

# A sanitized library is not one to install: only sanitized programs can link it.
if(TERRANE_INSTALL AND NOT TERRANE_SANITIZE)
  add_subdirectory(install)
endif()
