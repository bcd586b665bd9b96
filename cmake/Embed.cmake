# terrane_embed(TARGET FILE...)
#
# Compiles text files into TARGET. The file shaders/sky.frag becomes `const char embedded_sky_frag[]`.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${hex}")
  file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = {${characters}0};\n")
  return()
endif()

function(terrane_embed target)
  foreach(input IN LISTS ARGN)
    get_filename_component(name ${input} NAME)
    string(MAKE_C_IDENTIFIER embedded_${name} symbol)
    set(output ${PROJECT_BINARY_DIR}/generated/${symbol}.c)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output} -DSYMBOL=${symbol}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${input} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()
