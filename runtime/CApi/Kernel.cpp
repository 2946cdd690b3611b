//===- Kernel.cpp - Tile kernels, for C -----------------------------------===//

#include "runtime/CApi/Kernel.h"

#include "runtime/CApi/Convert.h"

using namespace tensorc;
using namespace tensorc::capi;

/// A kernel, and all that its `info` points to.
struct tensorc_kernel {
  explicit tensorc_kernel(Kernel compiled) : kernel(std::move(compiled)) {
    for (const Kernel::Parameter &parameter : kernel.parameters())
      parameters.push_back({static_cast<tensorc_dtype>(parameter.dtype),
                            parameter.isPointer, parameter.isWritten,
                            parameter.multipleOf});
    info = {.name = kernel.name().c_str(),
            .target = static_cast<tensorc_target>(kernel.target()),
            .parameters = parameters.data(),
            .parameter_count = parameters.size()};
  }

  Kernel kernel;
  std::vector<tensorc_kernel_parameter> parameters;
  tensorc_kernel_info info;
};

Status capi::giveKernel(const Result<Kernel> &kernel, tensorc_kernel **handle) {
  if (kernel.ok())
    *handle = new tensorc_kernel(*kernel);
  return kernel.status();
}

void tensorc_kernel_destroy(tensorc_kernel *kernel) { delete kernel; }

tensorc_status tensorc_kernel_get_info(const tensorc_kernel *kernel,
                                       const tensorc_kernel_info **info) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(info, "the place for the info"));
    TC_TRY(require(kernel, "the kernel"));
    *info = &kernel->info;
    return {};
  });
}

tensorc_status tensorc_kernel_load(const tensorc_kernel *kernel,
                                   tensorc_device device) {
  return guard([&]() -> Status {
    TC_TRY(require(kernel, "the kernel"));
    TC_TRY_LET(where, readDevice(device));
    return kernel->kernel.load(where);
  });
}

namespace {
struct LaunchArguments {
  std::vector<TensorView> view;
  std::vector<Kernel::Argument> arguments;
};
} // namespace

static Result<Kernel::Argument>
readArgument(const tensorc_kernel_argument &given,
             std::vector<TensorView> &room) {
  if (!given.array == !given.scalar.value)
    return invalidArgument("it must have an array or a scalar, but has ",
                           given.array ? "both" : "neither");
  if (!given.array) {
    TC_TRY_LET(scalar, readScalar(given.scalar));
    return Kernel::Argument(scalar);
  }
  TC_TRY_LET(views, readViews(given.array, 1, "view", room));
  return Kernel::Argument(views.front());
}

tensorc_status tensorc_kernel_launch(const tensorc_kernel *kernel,
                                     const int64_t grid[3],
                                     const tensorc_kernel_argument *arguments,
                                     size_t argument_count,
                                     const tensorc_run_options *options) {
  return guard([&]() -> Status {
    TC_TRY(require(kernel, "the kernel"));
    TC_TRY(require(grid, "the grid"));
    TC_TRY(requireArray(arguments, argument_count, "the array of arguments"));
    Reused<LaunchArguments> room;
    room->arguments.resize(argument_count);
    for (size_t index = 0; index < argument_count; ++index) {
      Result<Kernel::Argument> read =
          readArgument(arguments[index], room->view);
      if (!read.ok())
        return makeError(read.status().code(), "argument ", index, ": ",
                         read.status().message());
      room->arguments[index] = *read;
    }
    TC_TRY_LET(run, readRunOptions(options));
    return kernel->kernel.launch({grid[0], grid[1], grid[2]}, room->arguments,
                                 run);
  });
}
