//===- Torch.h - Reading PyTorch's tensors without Python code --*- C++ -*-===//

#ifndef TENSORC_PYTHON_TORCH_H
#define TENSORC_PYTHON_TORCH_H

#include "python/src/Errors.h"
#include "tensorc/DLPack.h"

namespace tensorc::python {

/// Adopts DLPack's C exchange API, if the module `torch` offers it.
void useTorchExchange(nb::handle torch);

/// The memory of a tensor, if the API is there and can describe it.
std::optional<DLTensor> describeTensor(nb::handle array);
std::optional<TensorView> viewTensor(nb::handle array);

/// Whether a tensor's memory holds just its values, and its use needs no
/// gradient. The Python package deals with all others.
bool isPlainTensor(nb::handle tensor, DType dtype);

/// Whether a tensor has the negative bit.
bool isNegated(nb::handle tensor);

/// PyTorch's current stream, if `array` is a tensor and the API is there.
std::optional<void *> currentTorchStream(nb::handle array, int gpu);

/// Whether `array` is a tensor whose use autograd must record.
bool needsGradient(nb::handle array);

} // namespace tensorc::python

#endif // TENSORC_PYTHON_TORCH_H
