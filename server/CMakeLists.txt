terrane_library(sqlite sqlite3)

terrane_room(store USES base LIBRARIES PkgConfig::sqlite PkgConfig::xxhash)
terrane_room(world USES base terrain mission store LIBRARIES PkgConfig::sodium)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(world/kernels_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
  target_compile_definitions(terrane_world PRIVATE TERRANE_AVX2)
endif()
terrane_room(serve USES world net)
terrane_room(startup USES world net formats)
terrane_embed(terrane_startup ${PROJECT_SOURCE_DIR}/data/demo.mis)

add_executable(terrane-server main.c)
target_link_libraries(terrane-server PRIVATE room::serve room::startup)
