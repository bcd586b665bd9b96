terrane_library(sqlite sqlite3)

terrane_room(store USES base LIBRARIES PkgConfig::sqlite PkgConfig::xxhash)
terrane_room(world USES base terrain mission store LIBRARIES PkgConfig::sodium)
terrane_room(serve USES world net)
terrane_room(startup USES world net formats)
terrane_embed(terrane_startup ${PROJECT_SOURCE_DIR}/data/demo.mis)

add_executable(terrane-server main.c)
target_link_libraries(terrane-server PRIVATE room::serve room::startup)
