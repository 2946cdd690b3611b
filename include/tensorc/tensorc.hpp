//===- tensorc.hpp - The whole C++ API --------------------------*- C++ -*-===//
//
// DLPack.h is left out, since it needs DLPack's own header.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_TENSORC_HPP
#define TENSORC_TENSORC_HPP

#include "tensorc/Compile.h"
#include "tensorc/Einsum.h"
#include "tensorc/Expr.h"
#include "tensorc/Gradients.h"
#include "tensorc/Kernel.h"
#include "tensorc/Module.h"
#include "tensorc/Plan.h"
#include "tensorc/Scalar.h"
#include "tensorc/Slices.h"
#include "tensorc/Sparse.h"
#include "tensorc/SparseEinsum.h"
#include "tensorc/Status.h"
#include "tensorc/Tensor.h"
#include "tensorc/Tile.h"

#endif // TENSORC_TENSORC_HPP
