//===- KernelArguments.cpp - What a launch gives to a kernel --------------===//

#include "python/src/KernelArguments.h"

#include "python/src/Arrays.h"
#include "python/src/Convert.h"
#include "python/src/Torch.h"

#include <bit>

using namespace tensorc;
using namespace tensorc::python;

static constexpr int kMaxDepth = 16;

KernelArguments::KernelArguments(nb::handle libraries, nb::handle classify,
                                 size_t expected)
    : libraries(libraries), classify(classify) {
  leaves.reserve(expected);
  arguments.reserve(expected);
}

void KernelArguments::add(const KernelParameter &parameter, nb::handle value,
                          int depth) {
  if (parameter.isConstant || value.is_none())
    return key.addValue(value);
  PyObject *object = value.ptr();
  if (PyBool_Check(object) || PyLong_CheckExact(object) ||
      PyFloat_CheckExact(object))
    return addNumber(parameter, unwrap(toScalar(value)).value_or(Scalar()));
  if (nb::handle library = PyDict_GetItem(libraries.ptr(), value.type().ptr()))
    return addArray(parameter, library, value);
  if (depth == kMaxDepth)
    throw nb::value_error("an argument's tuples are nested too deeply");
  if (PyTuple_CheckExact(object))
    return addParts(parameter, nb::borrow<nb::tuple>(value), depth);

  nb::object kind = classify(parameter.name, value);
  if (!nb::isinstance<nb::tuple>(kind))
    return addArray(parameter, kind, value); // Libraries are never destroyed.
  keptAlive.push_back(kind);
  key.addText("split");
  key.addValue(kind[0]);
  addParts(parameter, nb::tuple(kind[1]), depth);
}

void KernelArguments::addParts(const KernelParameter &parameter,
                               const nb::tuple &parts, int depth) {
  key.addValue(nb::int_(parts.size()));
  for (nb::handle part : parts)
    add(parameter, part, depth + 1);
}

void KernelArguments::addLeaf(Leaf leaf) {
  leaves.push_back(leaf);
  key.addTraits(std::bit_cast<uint32_t>(leaf));
}

/// As Triton types an argument, which differs from a literal in having no u32.
static DType naturalType(const Scalar &number) {
  if (const auto *integer = std::get_if<int64_t>(&number.value()))
    return std::in_range<int32_t>(*integer) ? DType::I32 : DType::I64;
  return kindOf(number) == DType::F64 ? DType::F32 : kindOf(number);
}

static bool isInteger(DType dtype) {
  return dtype >= DType::I8 && dtype <= DType::U64;
}

void KernelArguments::addNumber(const KernelParameter &parameter,
                                const Scalar &number) {
  Leaf leaf{parameter.dtype.value_or(naturalType(number))};
  const auto *integer = std::get_if<int64_t>(&number.value());
  if (integer && isInteger(leaf.dtype)) {
    leaf.isOne = parameter.specializesOne && *integer == 1;
    leaf.isMultiple =
        parameter.specializesMultiple && *integer % kMultiple == 0;
  }
  addLeaf(leaf);
  if (!leaf.isOne)
    arguments.emplace_back(number);
}

static bool isAligned(const void *address) {
  return reinterpret_cast<uintptr_t>(address) % KernelArguments::kMultiple == 0;
}

/// The memory of a PyTorch tensor, if that takes no Python code.
static std::optional<Kernel::Array> readTensor(nb::handle array) {
  std::optional<DLTensor> tensor = describeTensor(array);
  if (!tensor)
    return std::nullopt;
  Result<DType> dtype = fromDLPack(tensor->dtype);
  Result<Device> device = fromDLPack(tensor->device);
  if (!dtype.ok() || !device.ok())
    return std::nullopt;
  void *data = static_cast<std::byte *>(tensor->data) + tensor->byte_offset;
  // Asking for the negative bit is slow. Only imaginary parts get it, and they
  // are never aligned.
  if (!isAligned(data) && isNegated(array))
    return std::nullopt;
  // Only the simulator needs the bounds.
  if (device->kind == Device::Cuda)
    return Kernel::Array(data, *dtype, *device, 0, 0);
  return unwrap(fromDLPack(*tensor));
}

Kernel::Array KernelArguments::borrow(const KernelParameter &parameter,
                                      nb::handle library, nb::handle array) {
  if (std::optional<Kernel::Array> memory = readTensor(array))
    return *memory;
  nb::object exported = library.attr("lend")(array);
  keptAlive.push_back(exported);
  if (!nb::cast<bool>(library.attr("is_writable")(array)))
    readOnly.emplace_back(arguments.size(), parameter.name);
  return viewExported(exported);
}

void KernelArguments::addArray(const KernelParameter &parameter,
                               nb::handle library, nb::handle array) {
  Kernel::Array memory = borrow(parameter, library, array);
  if (memory.device.kind == Device::Cuda) {
    if (gpuLibrary && !gpuLibrary.is(library))
      nb::raise_type_error(
          "the arrays are of %s and %s; convert them with from_dlpack",
          nb::str(gpuLibrary.attr("name")).c_str(),
          nb::str(library.attr("name")).c_str());
    gpu = memory.device.ordinal;
    gpuLibrary = library;
    gpuArray = array;
  }
  addLeaf(
      {.dtype = memory.dtype,
       .isPointer = true,
       .isMultiple = parameter.specializesMultiple && isAligned(memory.data)});
  arguments.emplace_back(memory);
}

void KernelArguments::checkWrites(const Kernel &kernel) const {
  for (auto [position, name] : readOnly)
    if (kernel.parameters()[position].isWritten)
      check({ErrorCode::InvalidArgument, kernel.name() + " writes to '" +
                                             nb::str(name).c_str() +
                                             "', but that array is read-only"});
}

void *KernelArguments::stream() const {
  return gpu ? Arrays(gpuLibrary).stream(gpuArray, *gpu) : nullptr;
}
