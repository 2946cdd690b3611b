//===- Compile.h - Compiling programs from MLIR text ------------*- C++ -*-===//

#ifndef TENSORC_COMPILE_H
#define TENSORC_COMPILE_H

#include "tensorc/Plan.h"

namespace tensorc {

/// How a GPU multiplies f32 and c64 matrices. Sums are f32 or better in all.
enum class Precision {
  Ieee = 0,
  /// Factors may be rounded to 11 significant bits.
  Tf32 = 1,
  /// Three such products restore nearly all the bits of f32.
  Tf32x3 = 2,
};

struct CompileOptions {
  Target target = Target::Auto;
  /// "sm_80", "sm_90a" and so on. Empty means the current GPU's for Cuda, and
  /// sm_90a for Sim. With a name given, compiling never touches CUDA.
  std::string arch;
  /// Overrides the cost model wherever the named kind of schedule applies:
  /// "flat", "transpose", "row", "column", "fma", "mma", "tma", "wgmma" or
  /// "chain". "mma:3" takes that kind's fourth best candidate.
  std::string schedule;
  Precision precision = Precision::Ieee;
  /// Times the most promising schedules on the current GPU and keeps the
  /// fastest in the disk cache. It has no effect on other targets.
  bool tune = false;
  /// The most bytes of workspace that the plan may need.
  std::optional<size_t> memoryLimit;

  /// Lets a program that keeps arriving with new sizes take one dynamic version
  /// for all of them. A size that is asked for often still gets its own. This
  /// is always on for einsum().
  bool shareAcrossSizes = false;
};

/// Compiles the function `entry` of an MLIR module; an empty name means its
/// only public function. Diagnostics give `sourceName` as the file.
TENSORC_API Result<Plan> compile(std::string_view mlir,
                                 std::string_view entry = {},
                                 const CompileOptions &options = {},
                                 std::string_view sourceName = "<program>");

/// How many programs this process has compiled. Cache hits do not count.
TENSORC_API uint64_t compileCount();

} // namespace tensorc

#endif // TENSORC_COMPILE_H
