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

TensorView Arrays::view(nb::handle array) {
  if (std::optional<TensorView> plain = viewPlainTensor(array))
    return *std::move(plain);

  nb::object exported = library.attr("export")(array);
  held.push_back(exported);
  if (!nb::isinstance<nb::tuple>(exported))
    return unwrap(fromDLPack(tensorIn(exported)));
  TensorView bits = unwrap(fromDLPack(tensorIn(exported[0])));
  bits.dtype = parseDType(nb::cast<const char *>(exported[1])).value();
  return bits;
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
    nb::object scratch = arrays.library.attr("scratch")(bytes, gpu);
    arrays.held.push_back(scratch);
    return arrays.view(scratch).data;
  } catch (...) {
    arrays.scratchError = std::current_exception();
    return nullptr;
  }
}

void Arrays::run(const Plan &plan, std::span<const TensorView> inputs,
                 nb::handle output, const TensorView &outputView) {
  RunOptions options;
  if (outputView.device.kind == Device::Cuda) {
    options.stream = stream(output, outputView.device.ordinal);
    // The scratch array is freed with the other owners.
    options.allocator = {allocateScratch,
                         [](void *, void *, size_t, int, void *) {}, this};
  }
  Status status = withoutGil(
      [&] { return plan.run(inputs, std::span(&outputView, 1), options); });
  if (scratchError)
    std::rethrow_exception(scratchError);
  check(status);
}
