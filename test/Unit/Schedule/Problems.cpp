//===- Problems.cpp - Problems written as subscripts ----------------------===//

#include "test/Unit/Schedule/Problems.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace tensorc;
using namespace tensorc::schedule;

Problem Einsum::problem() const {
  std::string modes = output;
  for (char label : llvm::make_first_range(extents))
    if (!llvm::is_contained(output, label))
      modes += label;

  auto rowMajor = [&](const std::string &labels) {
    Operand operand = {int64_t(byteWidth(type)), PerMode(modes.size()),
                       kVectorBytes};
    int64_t stride = 1;
    for (char label : llvm::reverse(labels)) {
      operand.strides[modes.find(label)] = stride;
      stride *= extents.at(label);
    }
    return operand;
  };

  Problem problem;
  for (char label : modes)
    problem.extents.push_back(extents.at(label));
  problem.parallelModes = output.size();
  problem.outputs = {rowMajor(output)};
  bool sums = modes != output;
  for (const std::string &input : inputs)
    (sums ? problem.factors : problem.extras).push_back(rowMajor(input));
  if (sums)
    problem.accumulatorBytes = std::max<int64_t>(byteWidth(type), 4);
  if (problem.factors.size() == 2)
    problem.product = Product{type, {}, {type, type}};
  return problem;
}

std::string Einsum::toString() const {
  std::string text = llvm::join(inputs, ",") + "->" + output + " in ";
  text += tensorc::toString(type);
  for (auto [label, extent] : extents)
    text += std::string{' ', label, '='} + std::to_string(extent);
  return text;
}

Problem schedule::matrixProduct(int64_t m, int64_t n, int64_t k, DType type) {
  return Einsum{{"mk", "kn"}, "mn", {{'m', m}, {'n', n}, {'k', k}}, type}
      .problem();
}

static DType randomType(std::mt19937 &random) {
  constexpr DType kTypes[] = {DType::F16, DType::BF16, DType::F32, DType::F64,
                              DType::I8,  DType::I64,  DType::C128};
  return kTypes[random() % std::size(kTypes)];
}

/// Adds `count` modes to `einsum` and returns their labels.
static std::string addModes(Einsum &einsum, unsigned count,
                            std::mt19937 &random) {
  constexpr int64_t kFew[] = {2, 3, 5, 8, 12, 16, 31, 48};
  constexpr int64_t kOne[] = {2, 7, 24, 64, 100, 257, 1024, 4096};
  std::string labels;
  while (labels.size() < count) {
    labels += char('a' + einsum.extents.size());
    einsum.extents[labels.back()] = (count == 1 ? kOne : kFew)[random() % 8];
  }
  return labels;
}

static std::string shuffled(std::string labels, std::mt19937 &random) {
  llvm::shuffle(labels.begin(), labels.end(), random);
  return labels;
}

Einsum schedule::randomProduct(std::mt19937 &random) {
  Einsum einsum;
  einsum.type = randomType(random);
  std::string batch = addModes(einsum, random() % 2, random);
  std::string m = addModes(einsum, 1 + random() % 2, random);
  std::string n = addModes(einsum, 1 + random() % 2, random);
  std::string k = addModes(einsum, 1 + random() % 2, random);
  einsum.inputs = {shuffled(batch + m + k, random),
                   shuffled(batch + n + k, random)};
  einsum.output = shuffled(batch + m + n, random);
  return einsum;
}

Einsum schedule::randomUnary(std::mt19937 &random) {
  Einsum einsum;
  einsum.type = randomType(random);
  einsum.output = addModes(einsum, 1 + random() % 4, random);
  std::string summed = addModes(einsum, random() % 3, random);
  einsum.inputs = {shuffled(einsum.output + summed, random)};
  return einsum;
}
