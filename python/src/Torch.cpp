//===- Torch.cpp - Reading PyTorch's tensors without Python code ----------===//

#include "python/src/Torch.h"

#include "python/src/Exchange.h"

using namespace tensorc;
using namespace tensorc::python;

namespace {
/// The references are never released: statics outlive the interpreter.
struct Torch {
  const ExchangeApi *api = nullptr;
  nb::handle tensorType, parameterType;
  nb::handle requiresGradName, isGradEnabled, isConj, isNeg;

  bool owns(nb::handle array) const {
    return api &&
           (array.type().is(tensorType) || array.type().is(parameterType));
  }
};
} // namespace

static Torch torch;

static const ExchangeApi *findApi(nb::handle type) {
  constexpr const char *kName = "dlpack_exchange_api";
  nb::object capsule =
      nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (!PyCapsule_IsValid(capsule.ptr(), kName))
    return nullptr;
  const auto *api = static_cast<const ExchangeApi *>(
      PyCapsule_GetPointer(capsule.ptr(), kName));
  while (api && api->major != kDLPackMajor)
    api = api->older;
  return api && api->describe ? api : nullptr;
}

void python::useTorchExchange(nb::handle module) {
  nb::object tensor = module.attr("Tensor");
  auto keep = [](nb::handle owner, const char *name) {
    return nb::getattr(owner, name).release();
  };
  torch = {.api = findApi(tensor),
           .tensorType = keep(module, "Tensor"),
           .parameterType = keep(module.attr("nn"), "Parameter"),
           .requiresGradName = PyUnicode_InternFromString("requires_grad"),
           .isGradEnabled = keep(module, "is_grad_enabled"),
           .isConj = keep(tensor, "is_conj"),
           .isNeg = keep(tensor, "is_neg")};
}

std::optional<DLTensor> python::describeTensor(nb::handle array) {
  if (!torch.owns(array))
    return std::nullopt;
  DLTensor tensor = {.device = {kDLCPU}};
  if (torch.api->describe(array.ptr(), &tensor) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  return tensor;
}

std::optional<TensorView> python::viewTensor(nb::handle array) {
  std::optional<DLTensor> tensor = describeTensor(array);
  if (!tensor)
    return std::nullopt;
  Result<TensorView> view = fromDLPack(*tensor);
  return view.ok() ? std::optional(*std::move(view)) : std::nullopt;
}

static bool isTrue(const nb::object &value) { return value.is(Py_True); }

bool python::needsGradient(nb::handle array) {
  auto *type = reinterpret_cast<PyTypeObject *>(torch.tensorType.ptr());
  return type && PyObject_TypeCheck(array.ptr(), type) &&
         isTrue(nb::getattr(array, torch.requiresGradName)) &&
         isTrue(torch.isGradEnabled());
}

bool python::isNegated(nb::handle tensor) {
  return isTrue(torch.isNeg(tensor));
}

bool python::isPlainTensor(nb::handle tensor, DType dtype) {
  if (needsGradient(tensor))
    return false;
  if ((dtype == DType::C64 || dtype == DType::C128) &&
      isTrue(torch.isConj(tensor)))
    return false;
  return !isNegated(tensor);
}

std::optional<void *> python::currentTorchStream(nb::handle array, int gpu) {
  if (!torch.owns(array))
    return std::nullopt;
  void *stream = nullptr;
  if (torch.api->currentStream(kDLCUDA, gpu, &stream) != 0)
    throw nb::python_error();
  return stream;
}
