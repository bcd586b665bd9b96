terrane_room(stream USES base terrain textures meshing models plants mission net LIBRARIES terrane::sqlite terrane::xxhash)
target_include_directories(terrane_stream PUBLIC include)
target_compile_definitions(terrane_stream PRIVATE TERRANE_BUILDING_LIBRARY)

# The rooms below reach the stream only through terrane.h, as any game would.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/library.c CONTENT "#include <terrane.h>\n")
add_library(terrane SHARED ${PROJECT_BINARY_DIR}/generated/library.c)
add_library(Terrane::terrane ALIAS terrane)
target_include_directories(terrane PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(terrane PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,terrane_stream>)
target_link_options(terrane PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/terrane.map LINKER:--as-needed)
set_target_properties(terrane PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                         LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/terrane.map)

if(NOT TERRANE_PROGRAMS)
  return()
endif()

# Whoever links this brings libterrane, so that tests can bring the stream room instead.
terrane_room(physics USES base LIBRARIES terrane::ode)
target_include_directories(terrane_physics PUBLIC include)

terrane_room(commands USES physics base formats LIBRARIES terrane::jansson)
target_link_libraries(terrane_commands PUBLIC terrane)

add_executable(terrane-ctl ctl_main.c)
target_link_libraries(terrane-ctl PRIVATE terrane_commands)

if(NOT TERRANE_CLIENT)
  return()
endif()

set(glad_dir ${PROJECT_BINARY_DIR}/generated/glad)
add_custom_command(
  OUTPUT ${glad_dir}/src/gl.c ${glad_dir}/include/glad/gl.h
  COMMAND ${TERRANE_GLAD} --api gl:core=3.3 --extensions GL_EXT_texture_filter_anisotropic --reproducible --quiet
          --out-path ${glad_dir} c
  VERBATIM)
add_library(terrane_glad STATIC ${glad_dir}/src/gl.c)
target_include_directories(terrane_glad SYSTEM PUBLIC ${glad_dir}/include)
target_compile_options(terrane_glad PRIVATE -w)

terrane_room(render USES base terrain textures models LIBRARIES terrane_glad terrane::cglm)
target_include_directories(terrane_render PUBLIC include)
target_include_directories(terrane_render SYSTEM PRIVATE ${TERRANE_stb_INCLUDE_DIRS})
file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
terrane_embed(terrane_render ${shaders})

terrane_room(editor USES commands render formats LIBRARIES terrane_glad terrane::imgui ${CMAKE_DL_LIBS})
target_sources(terrane_editor PRIVATE editor/ui.cpp)
target_compile_features(terrane_editor PRIVATE cxx_std_17)
set(TERRANE_FONT /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf CACHE FILEPATH "The editor's font, where it exists")
target_compile_definitions(terrane_editor PRIVATE EDITOR_FONT="${TERRANE_FONT}")

terrane_room(viewer USES commands editor render formats LIBRARIES terrane::glfw terrane::egl)

add_executable(terrane-client client_main.c)
target_link_libraries(terrane-client PRIVATE terrane_viewer)
