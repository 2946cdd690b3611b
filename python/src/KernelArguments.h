//===- KernelArguments.h - What a launch gives to a kernel ------*- C++ -*-===//

#ifndef TENSORC_PYTHON_SRC_KERNELARGUMENTS_H
#define TENSORC_PYTHON_SRC_KERNELARGUMENTS_H

#include "python/src/CallKey.h"
#include "tensorc/Kernel.h"

namespace tensorc::python {

/// A parameter of a kernel's Python function.
struct KernelParameter {
  nb::object name;
  /// Null if there is no default.
  nb::object fallback;
  bool isConstant = false;
  /// Whether a kernel is compiled for the integer 1, and for multiples of 16.
  bool specializesOne = true, specializesMultiple = true;
  /// The type that an annotation gives to a number.
  std::optional<DType> dtype;
};

/// Sorts one launch's values into the key of the kernel that serves them, and
/// that kernel's arguments.
class KernelArguments {
public:
  /// What the kernel may assume of a number or an array.
  struct Leaf {
    DType dtype;
    bool isPointer = false;
    bool isMultiple = false;
    /// The kernel then has no parameter for it.
    bool isOne = false;
  };
  static constexpr int kMultiple = 16;

  /// `libraries` maps the usual types of arrays to their Library. For any other
  /// value, `classify` gives one, or else a constant and a tuple of parts.
  KernelArguments(nb::handle libraries, nb::handle classify, size_t expected);

  void add(const KernelParameter &parameter, nb::handle value, int depth = 0);
  /// Raises if the kernel would write to a read-only array.
  void checkWrites(const Kernel &kernel) const;
  /// The arrays' library's current one.
  void *stream() const;

  CallKey key;
  std::vector<Leaf> leaves;
  std::vector<Kernel::Argument> arguments;
  /// Where the arrays are, unless all are in host memory.
  std::optional<int> gpu;

private:
  void addNumber(const KernelParameter &parameter, const Scalar &number);
  void addArray(const KernelParameter &parameter, nb::handle library,
                nb::handle array);
  void addParts(const KernelParameter &parameter, const nb::tuple &parts,
                int depth);
  void addLeaf(Leaf leaf);
  Kernel::Array borrow(const KernelParameter &parameter, nb::handle library,
                       nb::handle array);

  nb::handle libraries, classify;
  nb::handle gpuLibrary, gpuArray;
  /// The position of each such argument, and its parameter's name.
  std::vector<std::pair<size_t, nb::handle>> readOnly;
  std::vector<nb::object> keptAlive;
};

} // namespace tensorc::python

#endif // TENSORC_PYTHON_SRC_KERNELARGUMENTS_H
