//===- Kernel.cpp - Checking and launching a tile kernel ------------------===//

#include "tensorc/Kernel.h"

#include "runtime/Errors.h"
#include "runtime/Executable.h"
#include "runtime/KernelCall.h"
#include "runtime/Scalars.h"

#include <cstring>
#include <memory_resource>

using namespace tensorc;
using namespace tensorc::runtime;

static constexpr int64_t kMaxPrograms = INT32_MAX;

/// A view that describes no memory gets a range that launches refuse.
Kernel::Array::Array(const TensorView &view)
    : data(view.data), dtype(view.dtype), device(view.device) {
  ByteRange range = byteRange(dtype, view.shape, view.strides)
                        .value_or(ByteRange{.begin = 1, .end = 0});
  begin = range.begin;
  end = range.end;
}

Kernel::Kernel(std::shared_ptr<Executable> executable)
    : executable(std::move(executable)) {}

Kernel runtime::toKernel(const Plan &plan) {
  return Kernel(Executable::of(plan).shared_from_this());
}

const std::string &Kernel::name() const { return executable->plan.name; }

Target Kernel::target() const { return executable->module.target; }

const std::vector<Kernel::Parameter> &Kernel::parameters() const {
  return executable->plan.kernel->parameters;
}

KernelSummary Kernel::summary() const {
  return executable->plan.launches.front().kernel;
}

Status Kernel::load(Device device) const { return executable->load(device); }

Result<int64_t> runtime::countPrograms(Grid grid) {
  std::array extents = {grid.x, grid.y, grid.z};
  int64_t count = 1;
  for (int64_t extent : extents) {
    if (extent < 0 || extent > kMaxPrograms)
      return invalidArgument("the grid is ", formatList(extents),
                             ", but each extent must be from 0 to ",
                             kMaxPrograms);
    count = std::min(count * extent, kMaxPrograms + 1);
  }
  if (count > kMaxPrograms)
    return invalidArgument("the grid is ", formatList(extents),
                           ", but may have at most ", kMaxPrograms,
                           " programs");
  return count;
}

static int64_t toInteger(const Scalar &scalar) {
  return std::visit(
      [](auto number) { return static_cast<int64_t>(std::real(number)); },
      scalar.value());
}

Result<TensorMap>
runtime::completeTensorMap(TensorMap map,
                           std::span<const Kernel::Argument> arguments) {
  auto complete = [&](int64_t &number, int64_t scale) {
    if (number >= valueOfParameter(std::ssize(arguments)))
      return;
    const auto *scalar =
        std::get_if<Scalar>(&arguments[number - valueOfParameter(0)]);
    if (!scalar || __builtin_mul_overflow(toInteger(*scalar), scale, &number))
      number = -1;
  };
  for (int64_t &extent : map.extents)
    complete(extent, 1);
  for (int64_t &stride : map.strideBytes)
    complete(stride, map.elementBytes);
  if (std::cmp_greater_equal(uint64_t(map.argument), arguments.size()) ||
      !std::holds_alternative<Kernel::Array>(arguments[map.argument]))
    return invalidArgument(
        "a tensor map must view an array, but names argument ", map.argument);
  if (Status status = check(map); !status.ok())
    return invalidArgument("the descriptor of argument ", map.argument,
                           " is not valid: ", status.message());
  return map;
}

namespace {
/// Checks a launch's arguments one by one. It allocates only for dozens of
/// them, and for errors.
class ArgumentPacker {
public:
  explicit ArgumentPacker(const Kernel &kernel, size_t count) : kernel(kernel) {
    values.reserve(count + 1 + kGridAxes);
    arguments.reserve(count + 1 + kGridAxes);
  }

  Status add(const Kernel::Argument &argument,
             const Kernel::Parameter &parameter);
  void push(const auto &value) {
    arguments.push_back(&values.emplace_back());
    std::memcpy(arguments.back(), &value, sizeof(value));
  }

  void pushMap(BoundTensorMap &map) { arguments.push_back(&map); }

  void **data() { return arguments.data(); }
  Device device() const { return shared.value_or(Device()); }

private:
  Status addArray(const Kernel::Array &array,
                  const Kernel::Parameter &parameter);
  Status addScalar(const Scalar &scalar, const Kernel::Parameter &parameter);
  Status checkDevice(Device device);

  [[gnu::cold]] Status refuse(ErrorCode code, const auto &...problem) const {
    return makeError(code, "argument ", values.size(), " of kernel '",
                     kernel.name(), "' ", problem...);
  }

  const Kernel &kernel;
  std::optional<Device> shared;

  std::array<std::byte, 2048> stack;
  std::pmr::monotonic_buffer_resource arena{stack.data(), stack.size()};
  std::pmr::vector<PackedScalar> values{&arena};
  // Given a bare pointer, this vector would take it for its first element.
  std::pmr::vector<void *> arguments{values.get_allocator()};
};
} // namespace

Status ArgumentPacker::checkDevice(Device device) {
  if (shared && device != *shared)
    return refuse(ErrorCode::InvalidArgument, "is on ", toString(device),
                  ", but an earlier one is on ", toString(*shared));
  Device::Kind needed =
      kernel.target() == Target::Cuda ? Device::Cuda : Device::Host;
  if (device.kind != needed)
    return refuse(ErrorCode::InvalidArgument, "is on ", toString(device),
                  ", but a kernel for the ", toString(kernel.target()),
                  " target takes arrays in ",
                  needed == Device::Cuda ? "GPU" : "host", " memory");
  shared = device;
  return {};
}

Status ArgumentPacker::addArray(const Kernel::Array &array,
                                const Kernel::Parameter &parameter) {
  if (array.dtype != parameter.dtype)
    return refuse(ErrorCode::InvalidType, "has the element type ",
                  toString(array.dtype), ", but the kernel expects ",
                  toString(parameter.dtype));
  if (array.begin > array.end)
    return refuse(
        ErrorCode::InvalidArgument,
        "describes no memory: its shape, strides or range are invalid");
  if (!array.data && array.begin < array.end)
    return refuse(ErrorCode::InvalidArgument,
                  "is not empty, but its data is null");
  if (array.data)
    TC_TRY(checkDevice(array.device));
  auto address = reinterpret_cast<uintptr_t>(array.data);
  if (size_t alignment =
          std::max<size_t>(parameter.multipleOf, byteWidth(parameter.dtype));
      address & (alignment - 1))
    return refuse(ErrorCode::InvalidArgument, "is aligned to ",
                  address & -address, " bytes, but the kernel expects ",
                  alignment);
  push(address);
  return {};
}

Status ArgumentPacker::addScalar(const Scalar &scalar,
                                 const Kernel::Parameter &parameter) {
  Result<PackedScalar> packed =
      packScalar(scalar, parameter.dtype, values.size());
  if (!packed.ok())
    return refuse(packed.status().code(), "is ", spell(scalar),
                  ", but the kernel expects ", toString(parameter.dtype),
                  ", which cannot hold it");
  uint64_t bits = 0;
  std::memcpy(&bits, packed->bytes.data(), sizeof(bits));
  if (bits & (parameter.multipleOf - 1))
    return refuse(ErrorCode::InvalidArgument, "is ", spell(scalar),
                  ", but the kernel expects a multiple of ",
                  parameter.multipleOf);
  push(bits);
  return {};
}

Status ArgumentPacker::add(const Kernel::Argument &argument,
                           const Kernel::Parameter &parameter) {
  const auto *array = std::get_if<Kernel::Array>(&argument);
  if (parameter.isPointer != (array != nullptr))
    return refuse(ErrorCode::InvalidType, "is ",
                  array ? "an array" : "a number", ", but the kernel expects ",
                  array ? "a number" : "an array", " of ",
                  toString(parameter.dtype));
  return array ? addArray(*array, parameter)
               : addScalar(std::get<Scalar>(argument), parameter);
}

Status Kernel::launch(Grid grid, std::span<const Argument> arguments,
                      const RunOptions &options) const {
  const std::vector<Parameter> &expected = parameters();
  if (arguments.size() != expected.size())
    return invalidArgument("the number of arguments is ", arguments.size(),
                           ", but kernel '", name(), "' expects ",
                           expected.size());
  TC_TRY_LET(blocks, countPrograms(grid));
  ArgumentPacker packer(*this, arguments.size());
  for (size_t index = 0; index < arguments.size(); ++index)
    TC_TRY(packer.add(arguments[index], expected[index]));
  if (blocks == 0)
    return {};
  if (executable->plan.launches.front().reports)
    packer.push(nullptr);
  for (int64_t extent : {grid.x, grid.y, grid.z})
    packer.push(static_cast<int32_t>(extent));
  const std::vector<TensorMap> &partial =
      executable->plan.launches.front().tensorMaps;
  std::vector<TensorMap> maps(partial.size());
  std::vector<BoundTensorMap> bound(partial.size());
  for (size_t index = 0; index < partial.size(); ++index) {
    TC_TRY_LET(map, completeTensorMap(partial[index], arguments));
    bound[index] = {&maps[index],
                    static_cast<std::byte *>(
                        std::get<Array>(arguments[map.argument]).data)};
    maps[index] = std::move(map);
    packer.pushMap(bound[index]);
  }
  return executable->launch(
      {arguments, packer.data(), blocks, packer.device(), bound}, options);
}
