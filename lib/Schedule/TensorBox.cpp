//===- TensorBox.cpp - Tiles that the copy engine moves -------------------===//

#include "lib/Schedule/TensorBox.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::schedule;

std::optional<unsigned> schedule::findBoxLead(const Problem &problem,
                                              const Operand &operand) {
  unsigned lead = memoryOrder(operand, problem.all()).front();
  if (operand.strides[lead] != 1 || operand.alignment < kVectorBytes)
    return std::nullopt;
  for (auto [mode, stride] : llvm::enumerate(operand.strides))
    if (mode != lead &&
        (stride < 0 || stride * operand.elementBytes % kVectorBytes != 0))
      return std::nullopt;
  return lead;
}

/// Cuts the first digit that is too long for a box in two.
static void shortenDigits(DigitList &digits) {
  Digit *tooLong = llvm::find_if(
      digits, [](const Digit &digit) { return digit.extent > kMaxBoxExtent; });
  if (tooLong == digits.end())
    return;
  int64_t low = kMaxBoxExtent;
  while (tooLong->extent % low != 0)
    --low;
  Digit high = {tooLong->mode, tooLong->extent / low, tooLong->unit * low};
  tooLong->extent = low;
  digits.insert(tooLong + 1, high);
}

/// The box of the first `count` digits, which may have too many dimensions.
static TensorBox boxOfPrefix(const Problem &problem, const Operand &operand,
                             const PerMode &tile, llvm::ArrayRef<Digit> digits,
                             size_t count) {
  TensorBox box;
  auto addDimension = [&](const PerMode &strides, int64_t extent,
                          int64_t stride, int64_t size) {
    box.dimensions.push_back(strides);
    box.map.extents.push_back(extent);
    box.map.strideBytes.push_back(stride * operand.elementBytes);
    box.map.box.push_back(size);
  };
  PerMode others = operand.strides;
  auto addMode = [&](unsigned mode, int64_t size) {
    addDimension(coordinateStrides(mode, problem.modes()),
                 problem.extents[mode], std::exchange(others[mode], 0), size);
  };
  for (const Digit &digit : digits.take_front(count))
    addMode(digit.mode, digit.extent);
  for (unsigned mode : problem.all())
    if (others[mode] != 0 && problem.extents[mode] % tile[mode] != 0)
      addMode(mode, 1);

  if (int64_t unit = std::reduce(others.begin(), others.end(), int64_t(0),
                                 std::gcd<int64_t, int64_t>)) {
    int64_t last = 0;
    for (auto [stride, extent] : llvm::zip_equal(others, problem.extents)) {
      stride /= unit;
      last += stride * (extent - 1);
    }
    addDimension(others, last + 1, unit, 1);
  }
  box.copies = DigitList(digits.drop_front(count));
  return box;
}

std::optional<TensorBox>
schedule::findBox(const Problem &problem, const Operand &operand,
                  const PerMode &tile, DigitList digits, int64_t swizzleBytes,
                  int64_t padding) {
  if (digits.empty() || findBoxLead(problem, operand) != digits.front().mode ||
      digits.front().extent + padding > kMaxBoxExtent ||
      llvm::any_of(digits, [&](const Digit &digit) {
        return operand.strides[digit.mode] == 0;
      }))
    return std::nullopt;
  shortenDigits(digits);
  size_t count =
      llvm::find_if(digits,
                    [](const Digit &digit) {
                      return digit.unit != 1 || digit.extent > kMaxBoxExtent;
                    }) -
      digits.begin();
  TensorBox box = boxOfPrefix(problem, operand, tile, digits, count);
  while (box.dimensions.size() > runtime::kMaxTensorMapRank && count > 1)
    box = boxOfPrefix(problem, operand, tile, digits, --count);

  llvm::SmallVector<const Operand *> operands = problem.operands();
  box.map.argument = llvm::find(operands, &operand) - operands.begin();
  box.map.elementBytes = operand.elementBytes;
  box.map.swizzleBytes = swizzleBytes;
  box.map.box.front() += padding;
  box.bytes = llvm::product_of(box.map.box) * operand.elementBytes;

  // Coordinates have 32 bits, and those of a tile that overhangs must fit too.
  bool isTooLong = *llvm::max_element(box.map.extents) > INT32_MAX / 2;
  int64_t alignment = std::max(kBoxAlignment, kSwizzleRows * swizzleBytes);
  if (isTooLong || (!box.copies.empty() && box.bytes % alignment != 0) ||
      !check(box.map).ok())
    return std::nullopt;
  return box;
}
