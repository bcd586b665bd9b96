# The commands' room brings libterrane, where the simulator has the stream room, so only its archive is taken.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "_test\\.c$")
add_library(model_parts OBJECT ${sources})
target_link_libraries(model_parts PUBLIC $<TARGET_FILE:terrane_commands> terrane_support)
target_include_directories(model_parts PRIVATE ${PROJECT_BINARY_DIR}/rooms/commands)
add_dependencies(model_parts terrane_commands)

terrane_test(model/sequences_test.c model_parts)
terrane_test(model/habits_test.c model_parts)
