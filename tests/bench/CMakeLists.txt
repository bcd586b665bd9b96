file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(terrane-bench ${sources})
target_compile_definitions(terrane-bench PRIVATE _GNU_SOURCE)
target_link_libraries(terrane-bench PRIVATE room::serve room::startup PkgConfig::zstd)
