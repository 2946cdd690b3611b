//===- Arrays.h - One call's arrays, as views -------------------*- C++ -*-===//

#ifndef TENSORC_PYTHON_ARRAYS_H
#define TENSORC_PYTHON_ARRAYS_H

#include "python/src/Errors.h"
#include "tensorc/Plan.h"

namespace tensorc::python {

/// The memory of what a Library has exported, for as long as that lives.
TensorView viewExported(nb::handle exported);

/// Views the arrays of one library, and keeps the viewed memory alive.
class Arrays {
public:
  /// `library` is a tensorc._libraries.Library.
  /// Unless the caller `canRecord`, viewing a tensor that needs a gradient
  /// raises.
  explicit Arrays(nb::handle library, bool canRecord = false)
      : library(library), canRecord(canRecord) {}

  TensorView view(nb::handle array);
  /// For an array that the library has just made.
  TensorView viewNew(nb::handle array);

  /// On a GPU, the library provides the stream and the scratch memory.
  /// `views` are the inputs and then the outputs, of which `output` is the
  /// last.
  Status run(const Plan &plan, std::span<const TensorView> views,
             std::span<const Scalar> scalars, nb::handle output);

  /// The library's current stream.
  void *stream(nb::handle array, int gpu) const;

  /// Whether PyTorch's autograd must record the use of a viewed array.
  bool needRecording() const { return anyNeedsGradient; }

  /// Ends all views, and gives the run's scratch array if it had one.
  nb::object release();

private:
  TensorView viewExport(nb::handle array);

  static void *allocateScratch(void *self, size_t bytes, int gpu, void *stream);

  nb::handle library;
  bool canRecord;
  std::vector<nb::object> exports;
  bool anyNeedsGradient = false;
  nb::object scratch;
  /// Waits here while the runtime, which takes no exceptions, unwinds.
  std::exception_ptr scratchError;
};

} // namespace tensorc::python

#endif // TENSORC_PYTHON_ARRAYS_H
