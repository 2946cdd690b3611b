//===- Cases.h - What the functions of programs.mlir must give --*- C++ -*-===//

#ifndef DEMO_CASES_H
#define DEMO_CASES_H

#include <tensorc/Plan.h>

#include <functional>

namespace demo {

struct Tensor {
  std::vector<int64_t> shape;
  std::vector<float> elements;
};

struct Case {
  std::string entry;
  std::vector<Tensor> inputs;
  /// By plain loops, in double precision.
  Tensor expected;
};

std::vector<Case> makeCases();

/// Prints how `found` compares with what is expected, and gives whether it is
/// right.
bool compare(const std::string &name, const Case &test, const Tensor &found);

/// Prints the kernels of each case's plan, and runs it. Gives whether all were
/// right.
bool checkAll(const std::function<tensorc::Result<tensorc::Plan>(
                  const std::string &entry)> &planOf);

/// Prints an error, and gives whether there was one.
bool report(const tensorc::Status &status);

} // namespace demo

#endif // DEMO_CASES_H
