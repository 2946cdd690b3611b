//===- TreeSearch.h - Orders for large networks -----------------*- C++ -*-===//
//
// The search simplifies the network, and then works in rounds of independent
// trials. A trial takes a tree, anneals it and reorders its subtrees. Some
// trials begin with the best trees so far, the others with the best of a few
// new ones. Each round is longer than the one before.
//
// Work is counted in rotations, not seconds, and every trial has a seed of its
// own. So only a time limit makes the result depend on the machine.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_EINSUM_TREESEARCH_H
#define TENSORC_LIB_EINSUM_TREESEARCH_H

#include "lib/Einsum/ContractionTree.h"

namespace tensorc::notation {

/// Minimises estimated time, on the calling thread, with work in proportion to
/// that time. Of the options it heeds only `cancelled`.
Result<Node> multiplyAutomatically(ContractionTree &tree,
                                   llvm::ArrayRef<Node> nodes,
                                   const SearchOptions &options);

/// Minimises multiply-adds, and then gives up a few of them for less traffic.
Result<Node> multiplyBySearch(ContractionTree &tree, llvm::ArrayRef<Node> nodes,
                              const SearchOptions &options);

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_TREESEARCH_H
