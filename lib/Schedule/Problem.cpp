//===- Problem.cpp - A kernel's work as plain data ------------------------===//

#include "lib/Schedule/Problem.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::schedule;

Hinted Hinted::from(llvm::ArrayRef<Size> sizes) {
  Hinted hinted;
  for (const Size &size : sizes) {
    if (size.isStatic()) {
      hinted.push_back(size.typical());
      continue;
    }
    int64_t times =
        std::max<int64_t>(std::abs(size.typical()) / size.divisor(), 3) | 1;
    hinted.push_back((size.typical() < 0 ? -times : times) * size.divisor());
    hinted.sizes = sizes;
  }
  return hinted;
}

bool Hinted::isStatic(llvm::ArrayRef<unsigned> modes) const {
  return llvm::all_of(modes, [&](unsigned mode) { return isStatic(mode); });
}

ModeOrder Problem::parallel() const {
  return ModeOrder(llvm::reverse(llvm::seq(0u, parallelModes)));
}

ModeOrder Problem::reduced() const {
  return ModeOrder(llvm::reverse(llvm::seq(parallelModes, modes())));
}

ModeOrder Problem::all() const {
  return ModeOrder(llvm::reverse(llvm::seq(modes())));
}

llvm::SmallVector<const Operand *> Problem::operands() const {
  return llvm::to_vector(llvm::make_pointer_range(
      llvm::concat<const Operand>(factors, extras, outputs)));
}

double Problem::footprint(const Operand &operand) const {
  double bytes = operand.isIota ? 0 : operand.elementBytes;
  for (auto [extent, stride] : llvm::zip_equal(extents, operand.strides))
    if (stride != 0)
      bytes *= extent;
  return bytes;
}

const Operand &Problem::largest() const {
  const Operand *largest = &outputs.front();
  for (const Operand *operand : operands())
    if (footprint(*operand) > footprint(*largest))
      largest = operand;
  return *largest;
}

const Operand &Problem::largestFactor() const {
  return *std::ranges::max_element(
      factors, {}, [&](const Operand &factor) { return footprint(factor); });
}

int64_t Problem::accessWidth(const Operand &operand, unsigned mode,
                             int64_t count) const {
  if (operand.strides[mode] != 1)
    return 1;
  int64_t aligned = std::min(operand.alignment, kVectorBytes);
  int64_t width = std::max<int64_t>(aligned / operand.elementBytes, 1);
  width = std::gcd(std::gcd(width, count), hasTail() ? 0 : extents[mode]);
  for (unsigned other : llvm::seq(modes()))
    if (other != mode)
      width = std::gcd(width, operand.strides[other]);
  return width;
}

std::string schedule::toString(const Problem &problem) {
  std::string text = problem.parallelModes == 0 ? "1" : "";
  for (auto [mode, extent] : llvm::enumerate(problem.extents)) {
    if (mode == problem.parallelModes)
      text += " sum ";
    else if (mode != 0)
      text += "x";
    text += problem.extents.isStatic(mode) ? std::to_string(extent) : "?";
  }
  return text;
}

int64_t schedule::volume(const PerMode &sizes, llvm::ArrayRef<unsigned> modes) {
  int64_t product = 1;
  for (unsigned mode : modes)
    product *= sizes[mode];
  return product;
}

ModeOrder schedule::memoryOrder(const Operand &operand, ModeOrder modes) {
  auto rank = [&](unsigned mode) {
    int64_t stride = operand.strides[mode];
    return std::tuple(stride == 0, std::abs(stride), ~mode);
  };
  llvm::sort(modes, [&](unsigned a, unsigned b) { return rank(a) < rank(b); });
  return modes;
}
