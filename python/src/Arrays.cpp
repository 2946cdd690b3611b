//===- Arrays.cpp - One call's arrays, as views ---------------------------===//

#include "python/src/Arrays.h"

#include "python/src/Exchange.h"
#include "python/src/Torch.h"
#include "tensorc/DLPack.h"

using namespace tensorc;
using namespace tensorc::python;

/// The capsule is left unconsumed, so releasing it releases the memory.
static const DLTensor &tensorIn(nb::handle object) {
  auto capsule = nb::cast<nb::capsule>(object);
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor"))
    return static_cast<DLManagedTensor *>(capsule.data())->dl_tensor;
  const auto *versioned =
      static_cast<VersionedTensor *>(capsule.data("dltensor_versioned"));
  if (versioned->major != kDLPackMajor)
    nb::raise("an array has DLPack version %u, but tensorc reads version %u",
              versioned->major, kDLPackMajor);
  return versioned->tensor;
}

/// CuPy 14 divides strides by the element's width as if they had no sign, so
/// that -12 bytes become 2^62 - 3 floats. Going back to bytes restores the
/// sign.
static TensorView withSignedStrides(TensorView view) {
  auto width = static_cast<int64_t>(byteWidth(view.dtype));
  for (int64_t &stride : view.strides)
    stride =
        static_cast<int64_t>(static_cast<uint64_t>(stride) * width) / width;
  return view;
}

static TensorView viewCapsule(nb::handle capsule) {
  return withSignedStrides(unwrap(fromDLPack(tensorIn(capsule))));
}

TensorView python::viewExported(nb::handle exported) {
  if (!nb::isinstance<nb::tuple>(exported))
    return viewCapsule(exported);
  TensorView bits = viewCapsule(exported[0]);
  bits.dtype = parseDType(nb::cast<const char *>(exported[1])).value();
  return bits;
}

TensorView Arrays::viewExport(nb::handle array) {
  anyNeedsGradient |= needsGradient(array);
  if (anyNeedsGradient && !canRecord)
    nb::raise("a tensor requires grad, but this function records no gradients; "
              "detach it, or call under torch.no_grad()");
  nb::object exported = library.attr("export")(array);
  exports.push_back(exported);
  return viewExported(exported);
}

TensorView Arrays::view(nb::handle array) {
  std::optional<TensorView> view = viewTensor(array);
  return view && isPlainTensor(array, view->dtype) ? *std::move(view)
                                                   : viewExport(array);
}

TensorView Arrays::viewNew(nb::handle array) {
  std::optional<TensorView> view = viewTensor(array);
  return view ? *std::move(view) : viewExport(array);
}

nb::object Arrays::release() {
  exports.clear();
  return std::move(scratch);
}

void *Arrays::stream(nb::handle array, int gpu) const {
  if (std::optional<void *> current = currentTorchStream(array, gpu))
    return *current;
  return reinterpret_cast<void *>(
      nb::cast<uintptr_t>(library.attr("stream")(gpu)));
}

void *Arrays::allocateScratch(void *self, size_t bytes, int gpu, void *) {
  auto &arrays = *static_cast<Arrays *>(self);
  nb::gil_scoped_acquire gil;
  try {
    arrays.scratch = arrays.library.attr("scratch")(bytes, gpu);
    return arrays.viewNew(arrays.scratch).data;
  } catch (...) {
    arrays.scratchError = std::current_exception();
    return nullptr;
  }
}

Status Arrays::run(const Plan &plan, std::span<const TensorView> views,
                   std::span<const Scalar> scalars, nb::handle output) {
  RunOptions options;
  if (Device device = views.back().device; device.kind == Device::Cuda) {
    options.stream = stream(output, device.ordinal);
    // The scratch array lives as long as this object.
    options.allocator = {allocateScratch,
                         [](void *, void *, size_t, int, void *) {}, this};
  }
  size_t inputs = views.size() - plan.outputs().size();
  Status status = withoutGil([&] {
    return plan.run(views.first(inputs), scalars, views.subspan(inputs),
                    options);
  });
  if (scratchError)
    std::rethrow_exception(scratchError);
  return status;
}
