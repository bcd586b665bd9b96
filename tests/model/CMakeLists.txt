# The commands' room brings libterrane, where the simulator has the stream room, so only its archive is taken.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "_test\\.c$")
add_library(model_parts OBJECT ${sources})
add_library(commands_alone STATIC IMPORTED)
set_target_properties(commands_alone PROPERTIES INTERFACE_LINK_LIBRARIES terrane_support
                      IMPORTED_LOCATION ${PROJECT_BINARY_DIR}/client/libterrane_commands.a)
target_link_libraries(model_parts PUBLIC commands_alone)
target_include_directories(model_parts PRIVATE ${PROJECT_BINARY_DIR}/rooms/commands)
add_dependencies(model_parts terrane_commands)

terrane_test(model/sequences_test.c model_parts)
terrane_test(model/habits_test.c model_parts)
