//===- Kernel.h - A tile kernel, ready to launch ----------------*- C++ -*-===//
//
//   Result<Kernel> add = compileKernel(text);
//   Status status = add->launch({(n + 1023) / 1024}, {x, y, sum, n});
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_KERNEL_H
#define TENSORC_KERNEL_H

#include "tensorc/Compile.h"

#include <initializer_list>

namespace tensorc {

/// How many programs run along each axis; at most 2^31 - 1 in all.
struct Grid {
  int64_t x = 1;
  int64_t y = 1;
  int64_t z = 1;
};

/// Compiled once, launched any number of times from any thread. Copies are
/// cheap and share the code.
class TENSORC_API Kernel {
public:
  struct Parameter {
    /// Of the number, or of what the pointer points at. A pointer that is
    /// itself in memory counts as a u64.
    DType dtype = DType::F32;
    bool isPointer = false;
    /// Whether the kernel may write through the pointer.
    bool isWritten = false;
    /// What the integer, or the address in bytes, must be a multiple of.
    int64_t multipleOf = 1;

    bool operator==(const Parameter &) const = default;
  };

  /// Memory that the caller owns, for a pointer parameter.
  struct TENSORC_API Array {
    Array() = default;
    Array(void *data, DType dtype, Device device, int64_t begin, int64_t end)
        : data(data), dtype(dtype), device(device), begin(begin), end(end) {}
    /// From the view's lowest address to its highest.
    Array(const TensorView &view);

    void *data = nullptr;
    DType dtype = DType::F32;
    Device device;
    /// The kernel may touch the bytes from `data + begin` up to `data + end`.
    /// Only Sim checks that it does.
    int64_t begin = 0;
    int64_t end = 0;
  };

  using Argument = std::variant<Array, Scalar>;

  explicit Kernel(std::shared_ptr<runtime::Executable> executable);

  const std::string &name() const;
  Target target() const;
  const std::vector<Parameter> &parameters() const;
  /// Its threads and shared memory, for people to read.
  KernelSummary summary() const;

  /// Loads the code now, which the first launch on `device` would otherwise do.
  /// For a Cuda kernel, the host stands for the calling thread's current GPU.
  Status load(Device device = {}) const;

  /// Runs one program for each point of `grid`. Arrays are passed as they are,
  /// and may overlap. Those of a Cuda kernel must all be on one GPU, where the
  /// launch is queued on `options.stream`. Arguments that do not match the
  /// parameters are refused before anything runs.
  ///
  /// A kernel with a tile.print or a tile.assert is waited for. What it printed
  /// then goes to the standard output, and a failed assertion is a DeviceFault.
  Status launch(Grid grid, std::span<const Argument> arguments,
                const RunOptions &options = {}) const;
  Status launch(Grid grid, std::initializer_list<Argument> arguments,
                const RunOptions &options = {}) const {
    return launch(grid, std::span(arguments), options);
  }

private:
  std::shared_ptr<runtime::Executable> executable;
};

/// Compiles the tile.kernel `entry` of an MLIR module; an empty name means its
/// only public kernel. Of the options, the target and the architecture count.
/// Diagnostics give `sourceName` as the file of what has no location.
TENSORC_API Result<Kernel>
compileKernel(std::string_view mlir, std::string_view entry = {},
              const CompileOptions &options = {},
              std::string_view sourceName = "<kernel>");

} // namespace tensorc

#endif // TENSORC_KERNEL_H
