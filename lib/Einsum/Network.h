//===- Network.h - Subscripts bound to shapes -------------------*- C++ -*-===//
//
// Binding leaves neither ellipses nor broadcasting. "...k,kj" on the shapes
// 5x1 and 3x4 has four modes:
//
//   mode    0  1  2  3      inputs  {0, 1} and {2, 3}
//   letter  a  k  k  j      output  {0, 3}
//   extent  5  1  3  4
//
// The ellipsis got an unused letter, and the axis that broadcasts became a mode
// of its own, which is summed like any other that the output lacks.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_EINSUM_NETWORK_H
#define TENSORC_LIB_EINSUM_NETWORK_H

#include "lib/Einsum/Subscripts.h"

#include "llvm/ADT/ArrayRef.h"

namespace tensorc::notation {

/// An index of the einsum's loop nest.
using Mode = unsigned;
using Modes = llvm::SmallVector<Mode, 8>;
using Shape = llvm::ArrayRef<int64_t>;

struct Network {
  /// The mode of each axis. A diagonal repeats one, in the output too.
  std::vector<Modes> inputs;
  Modes output;
  std::vector<Group> groups;
  /// Indexed by mode.
  std::vector<int64_t> extents;
  std::u32string letters;

  /// Whether some extent is zero, so that the result is empty or all zeros.
  bool isEmpty() const;
  std::vector<int64_t> shapeOf(llvm::ArrayRef<Mode> modes) const;
  /// The product of the extents, saturated well short of infinity.
  double sizeOf(llvm::ArrayRef<Mode> modes) const;
  /// An expression such as "ik,kj->ij".
  std::string spell(llvm::ArrayRef<Modes> operands,
                    llvm::ArrayRef<Mode> result) const;
};

Result<Network> bindShapes(const Subscripts &subscripts,
                           llvm::ArrayRef<Shape> shapes);

/// Refuses a negative extent, and a tensor whose size in bytes could overflow.
/// `owner` is its name in the message.
Status checkShape(Shape shape, std::string_view owner);

/// "(2, 3)".
std::string formatTuple(llvm::ArrayRef<int64_t> numbers);

/// The modes in ascending order, each once.
Modes toSet(Modes modes);

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_NETWORK_H
