//===- Aot.cpp - A host that needs neither plugin nor compiler ------------===//

#include "Cases.h"
#include "programs.h"

#include <tensorc/Module.h>

#include <iostream>

using namespace tensorc;

/// `embed` comes from tensorc_add_program.
static bool checkLinkedFunction() {
  demo::Case test = demo::makeCases().front();
  demo::Tensor found = {test.expected.shape,
                        std::vector<float>(EMBED_OUTPUT0_ELEMENTS)};
  tensorc_status status =
      embed(test.inputs[0].elements.data(), test.inputs[1].elements.data(),
            test.inputs[2].elements.data(), found.elements.data(), nullptr);
  return !demo::report({ErrorCode(status), tensorc_last_error()}) &&
         demo::compare("embed, linked in", test, found);
}

int main(int argc, char **argv) {
  if (argc != 2) {
    std::cerr << "usage: aot programs.tcm\n";
    return 1;
  }
  Result<Module> module = Module::fromFile(argv[1]);
  if (demo::report(module.status()))
    return 1;
  bool allRight = demo::checkAll(
      [&](const std::string &entry) { return module->plan(entry); });
  return !(checkLinkedFunction() && allRight);
}
