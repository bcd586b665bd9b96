# terrane_room(NAME [USES room...] [LIBRARIES library...])
#
# Makes the folder NAME, beside the calling CMakeLists.txt, into the static library terrane_NAME. Its headers are
# included as "NAME/header.h", through a folder that holds nothing else, so a file can include only the rooms that its
# own room USES. LIBRARIES are third-party ones, and stay private.
function(terrane_room name)
  cmake_parse_arguments(PARSE_ARGV 1 room "" "" "USES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/*.c)
  add_library(terrane_${name} STATIC ${sources})
  set_property(GLOBAL APPEND PROPERTY TERRANE_ROOMS terrane_${name})

  set(door ${PROJECT_BINARY_DIR}/rooms/${name})
  file(MAKE_DIRECTORY ${door})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${door}/${name} SYMBOLIC)
  target_include_directories(terrane_${name} PUBLIC ${door})

  list(TRANSFORM room_USES PREPEND terrane_)
  target_link_libraries(terrane_${name} PUBLIC ${room_USES} PRIVATE ${room_LIBRARIES})
endfunction()
