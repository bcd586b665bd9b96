terrane_room(base LIBRARIES Threads::Threads terrane::utf8proc)
target_compile_definitions(terrane_base PRIVATE _GNU_SOURCE)
target_link_libraries(terrane_base PUBLIC m)

terrane_room(terrain USES base LIBRARIES terrane::zstd terrane::xxhash terrane::webp)
terrane_room(textures USES terrain)
terrane_room(meshing USES terrain)
terrane_room(models USES terrain LIBRARIES terrane::zstd terrane::xxhash terrane::webp)
target_include_directories(terrane_models PUBLIC ${PROJECT_SOURCE_DIR}/client/include) # for the structs of a model
terrane_room(plants USES models textures)
terrane_room(mission USES base terrain LIBRARIES terrane::zstd)
terrane_room(net USES base terrain LIBRARIES terrane::enet terrane::sodium)
if(TERRANE_PROGRAMS)
  terrane_room(formats USES base terrain meshing models mission
               LIBRARIES terrane::gdal terrane::hdf5 terrane::spng terrane::webp terrane::tinyexr terrane::jansson
                         terrane::assimp terrane::meshoptimizer terrane::stb terrane::sodium)
endif()
