# How all of Terrane is compiled. These settings hold for this folder and those below, never for a parent project.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_UNITY_BUILD OFF) # files share the names of their static functions

# Pages must come out the same on every machine, so neither a game's -ffast-math nor a fused multiply-add may round
# differently. The last two change no result, and let loops with square roots and comparisons use vector instructions.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math)

# An assertion names its file, but not the folder that it was built in.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/= -fmacro-prefix-map=${PROJECT_BINARY_DIR}/=)
add_compile_definitions(TERRANE_VERSION="${PROJECT_VERSION}")

if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wvla -Wformat=2 $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>)
  set(CMAKE_COMPILE_WARNING_AS_ERROR ${TERRANE_WERROR})
else()
  add_compile_options(-w) # the parent's warnings are meant for its own code
endif()
if(TERRANE_SANITIZE)
  add_compile_options(-fsanitize=${TERRANE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TERRANE_SANITIZE})
endif()
