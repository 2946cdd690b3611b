//===- Jit.cpp - A host that has the plugin's ops in its JIT --------------===//

#include "Cases.h"

#include <tensorc/Compile.h>
#include <tensorc/compiler/Plugin.h>

#include <fstream>
#include <iostream>

using namespace tensorc;

int main(int argc, char **argv) {
  std::optional<Target> target =
      argc == 3 ? parseTarget(argv[2]) : std::nullopt;
  std::string text;
  if (!target || !std::getline(std::ifstream(argv[1]), text, '\0')) {
    std::cerr << "usage: jit programs.mlir cpu|sim|cuda\n";
    return 1;
  }
  if (demo::report(compiler::addPlugin(mlirGetDialectPluginInfo())))
    return 1;

  CompileOptions options = {.target = *target};
  if (target == Target::Cuda && !hasGpu())
    options.arch = "sm_90a";
  return !demo::checkAll([&](const std::string &entry) {
    return compile(text, entry, options, argv[1]);
  });
}
