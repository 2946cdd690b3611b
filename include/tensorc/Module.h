//===- Module.h - Programs compiled ahead of time ---------------*- C++ -*-===//

#ifndef TENSORC_MODULE_H
#define TENSORC_MODULE_H

#include "tensorc/Kernel.h"

namespace tensorc {

/// What `tensorc-opt --emit=module` wrote: one program, with code for one or
/// more GPU architectures, or for the host. It needs libtensorc_runtime alone.
/// Safe to use from any thread; copies are cheap and share the code.
///
/// A module holds machine code: open only those that you would run as programs.
class TENSORC_API Module {
public:
  /// Both verify all of the module, and neither initialises CUDA.
  static Result<Module> fromFile(const std::string &path);
  /// The bytes are copied.
  static Result<Module> fromBytes(std::string_view bytes);

  /// The names of the program's public functions.
  const std::vector<std::string> &entries() const;

  /// The function `entry`; an empty name means the only one. The plan may
  /// outlive the module. Auto stands for Cuda if the module has GPU code,
  /// unless it also has host code and there is no GPU that can run the former.
  ///
  /// A Cuda plan takes the code that suits each GPU when it first runs there.
  /// Its workspace size is enough for all of them.
  Result<Plan> plan(std::string_view entry = {},
                    Target target = Target::Auto) const;

  /// The names of the program's public tile kernels.
  const std::vector<std::string> &kernels() const;

  /// As `plan`, for the tile kernel `entry`.
  Result<Kernel> kernel(std::string_view entry = {},
                        Target target = Target::Auto) const;

private:
  class Contents;
  explicit Module(std::shared_ptr<Contents> contents);

  std::shared_ptr<Contents> contents;
};

} // namespace tensorc

#endif // TENSORC_MODULE_H
