//===- Search.h - Searches for a cheap order of products --------*- C++ -*-===//
//
// Each search multiplies some nodes of a tree into one, and returns that node.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_EINSUM_SEARCH_H
#define TENSORC_LIB_EINSUM_SEARCH_H

#include "lib/Einsum/ContractionTree.h"

namespace tensorc::notation {

/// Takes, again and again, the pair with a common mode whose product frees the
/// most memory; then the outer products, smallest first.
Node multiplyGreedily(ContractionTree &tree, llvm::ArrayRef<Node> nodes);

/// The optimal search takes time in proportion to 3^n: about a second for this
/// many nodes.
constexpr size_t kMaxOptimalNodes = 18;

/// Takes the order with the fewest multiply-adds, and among those the one with
/// the fewest intermediate elements.
Node multiplyOptimally(ContractionTree &tree, llvm::ArrayRef<Node> nodes);

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_SEARCH_H
