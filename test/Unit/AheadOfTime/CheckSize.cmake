# Fails unless LIBRARY, without its debugging information, is under 2 MB.
execute_process(COMMAND ${STRIP} --strip-debug ${LIBRARY} -o stripped.so
                COMMAND_ERROR_IS_FATAL ANY)
file(SIZE stripped.so bytes)
if(bytes GREATER_EQUAL 2000000)
  message(FATAL_ERROR "${LIBRARY} has ${bytes} bytes, but must be under 2 MB")
endif()
