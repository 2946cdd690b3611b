# find_package(tensorc) gives:
#
#   tensorc::tensorc       the JIT, with the C++ and C APIs
#   tensorc::runtime       runs what was compiled ahead of time; has no LLVM
#   tensorc::compiler      the JIT as an archive, with MLIR visible, for new ops
#   tensorc::opt           tensorc-opt, if the tools were built
#   tensorc_add_program()  compiles a .mlir file into a target
#   tensorc_add_plugin()   compiles new ops, for tensorc-opt and for hosts

include("${CMAKE_CURRENT_LIST_DIR}/tensorcTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/tensorcCompilerTargets.cmake" OPTIONAL)
include("${CMAKE_CURRENT_LIST_DIR}/TensorcAddProgram.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/TensorcAddPlugin.cmake")
