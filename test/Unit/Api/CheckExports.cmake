# Fails unless LIBRARY exports the public API alone, and can be loaded where
# neither LLVM nor CUDA is installed. TOOLS is the folder of LLVM's programs.

function(output_lines result)
  execute_process(COMMAND ${ARGN} ${LIBRARY} OUTPUT_VARIABLE text
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" lines "${text}")
  set(${result} ${lines} PARENT_SCOPE)
endfunction()

function(expect_none lines complaint)
  if(lines)
    list(JOIN lines "\n" text)
    message(SEND_ERROR "${LIBRARY} ${complaint}:\n${text}")
  endif()
endfunction()

set(symbols ${TOOLS}/llvm-nm --dynamic --demangle --just-symbol-name)

output_lines(exported ${symbols} --defined-only)
if(NOT exported MATCHES "tensorc::Plan::run")
  message(SEND_ERROR "${LIBRARY} does not export tensorc::Plan::run")
endif()
list(FILTER exported EXCLUDE REGEX "^tensorc::(Kernel::(Array::)?|Module::|Plan::|TensorView::|expr::(Expr::)?|sparse::(Matrix::|Prepared::)?)?[A-Za-z_]+[[(]")
list(FILTER exported EXCLUDE REGEX "^tensorc::tl::(Builder::|Value::|operator)?[^:(]+[[(]")
list(FILTER exported EXCLUDE REGEX "^tensorc_[a-z_]+$")
expect_none("${exported}" "exports more than the public API")

output_lines(imported ${symbols} --undefined-only)
list(FILTER imported INCLUDE REGEX "llvm|LLVM|mlir|^cu[A-Z]")
expect_none("${imported}" "imports from LLVM or CUDA")

output_lines(needed ${TOOLS}/llvm-readobj --needed-libs)
list(FILTER needed INCLUDE REGEX "^ +lib(LLVM|MLIR|cuda|boost)")
expect_none("${needed}" "needs libraries that users may lack")
