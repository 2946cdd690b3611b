//===- Dialects.h - The ops of tensorc, for lowerings -----------*- C++ -*-===//
//
// The classes in tensorc::tc and tensorc::tile, as ODS generates them.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_COMPILER_DIALECTS_H
#define TENSORC_COMPILER_DIALECTS_H

#include "dialects/Tc/CallOp.h"
#include "dialects/Tc/TcOps.h"
#include "dialects/Tile/TileOps.h"

#endif // TENSORC_COMPILER_DIALECTS_H
