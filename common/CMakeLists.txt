terrane_library(enet libenet)
terrane_library(gdal gdal)
terrane_library(sodium libsodium)
terrane_library(spng spng)
terrane_library(sqlite sqlite3)
terrane_library(webp libwebp)
terrane_library(xxhash libxxhash)
terrane_library(zstd libzstd)
find_library(SQUISH squish REQUIRED) # its pkg-config file names a folder that does not exist
find_library(TINYEXR tinyexr REQUIRED)

terrane_room(base LIBRARIES Threads::Threads)
target_compile_definitions(terrane_base PRIVATE _GNU_SOURCE)
target_link_libraries(terrane_base PUBLIC m)

terrane_room(terrain USES base LIBRARIES PkgConfig::zstd PkgConfig::xxhash PkgConfig::webp)
terrane_room(mission USES base terrain LIBRARIES PkgConfig::zstd)
terrane_room(net USES base terrain LIBRARIES PkgConfig::enet PkgConfig::sodium)
terrane_room(formats USES base terrain mission LIBRARIES PkgConfig::gdal PkgConfig::spng ${SQUISH} PkgConfig::webp
             ${TINYEXR})
