//===- EarlyExit.h - Ending a program at a failed assertion -----*- C++ -*-===//
//
// Control flow is structured, so a program cannot jump to its end. Instead,
// what follows an assertion goes into a branch, and each enclosing op tells
// whether the program is still running:
//
//   for i {                 running = for i (running = true) {
//     assert a                if running {
//     store            ->       if a { store }
//   }                         }
//   load                    }
//                           if running { load }
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_LAUNCH_EARLYEXIT_H
#define TENSORC_LIB_TRANSFORMS_LAUNCH_EARLYEXIT_H

#include "dialects/Tile/TileOps.h"

namespace tensorc::tile {

/// Replaces the assertions of `kernel`, whose conditions are scalars, and which
/// stand in nothing but scf ops.
void exitAtAssertions(KernelOp kernel);

} // namespace tensorc::tile

#endif // TENSORC_LIB_TRANSFORMS_LAUNCH_EARLYEXIT_H
