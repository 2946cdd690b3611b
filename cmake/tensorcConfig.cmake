# find_package(tensorc) gives:
#
#   tensorc::tensorc       the JIT, with the C++ and C APIs
#   tensorc::runtime       runs what was compiled ahead of time; has no LLVM
#   tensorc::opt           tensorc-opt, if the tools were built
#   tensorc_add_program()  compiles a .mlir file into a target

include("${CMAKE_CURRENT_LIST_DIR}/tensorcTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/TensorcAddProgram.cmake")
