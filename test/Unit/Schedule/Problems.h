//===- Problems.h - Problems written as subscripts --------------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_SCHEDULE_PROBLEMS_H
#define TENSORC_TEST_UNIT_SCHEDULE_PROBLEMS_H

#include "lib/Schedule/Problem.h"

#include <map>
#include <random>

namespace tensorc::schedule {

/// An einsum of one or two row-major operands, without diagonals.
struct Einsum {
  std::vector<std::string> inputs;
  std::string output;
  std::map<char, int64_t> extents;
  DType type = DType::F32;

  /// The modes are the output's labels, then the others in alphabetical order.
  Problem problem() const;
  std::string toString() const;
};

/// "mk,kn->mn".
Problem matrixProduct(int64_t m, int64_t n, int64_t k, DType type);

/// Two operands with M, N and K modes, in any order.
Einsum randomProduct(std::mt19937 &random);
/// A permutation of one operand, or a sum over some of its modes.
Einsum randomUnary(std::mt19937 &random);

} // namespace tensorc::schedule

#endif // TENSORC_TEST_UNIT_SCHEDULE_PROBLEMS_H
