//===- Search.h - Searches for a cheap order of products --------*- C++ -*-===//
//
// Each search multiplies some nodes of a tree into one, and returns that node.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_EINSUM_SEARCH_H
#define TENSORC_LIB_EINSUM_SEARCH_H

#include "lib/Einsum/ContractionTree.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tensorc::notation {

class Deadline;
class Metis;
class Random;

/// The multiply-adds that take as long as reading or writing one element. On an
/// H100 that is 45 for f32 and c128, 90 for f64 and 270 for 16-bit types. One
/// number serves them all, so that an order depends on shapes alone.
constexpr double kMachineBalance = 64;

/// An order's cost is its multiply-adds, plus an element cost for each element
/// of an intermediate. With this one, for a write and a read, it estimates
/// time.
constexpr double kTrafficCost = 2 * kMachineBalance;

/// A search that forms a tensor of this size is slow, and of no use.
constexpr double kHopelessSize = 0x1p200;

/// Ranks a pair by its product's size and the sum of its own sizes. A pair
/// whose score is infinite counts as an outer product.
using PairScore = llvm::function_ref<double(double product, double operands)>;

/// Takes, again and again, the pair with a common mode that has the lowest
/// score; then the outer products, smallest first. By default that is the pair
/// whose product frees the most memory.
Node multiplyGreedily(ContractionTree &tree, llvm::ArrayRef<Node> nodes,
                      PairScore score = std::minus<double>());

/// The optimal search takes time in proportion to 3^n: about a second for this
/// many nodes.
constexpr size_t kMaxOptimalNodes = 18;

/// Takes the order of the lowest cost, and among those the one with the fewest
/// intermediate elements.
Node multiplyOptimally(ContractionTree &tree, llvm::ArrayRef<Node> nodes,
                       double elementCost = 0);

/// Sums one mode after another, each time multiplying all the nodes that have
/// it. The tree must have no product yet. Gives nothing once time is up,
/// or if the order turns out hopeless.
std::optional<Node> multiplyByElimination(ContractionTree &tree, Random &random,
                                          Deadline &deadline);

/// Cuts the inputs into two parts that share few modes, and each part likewise.
/// The tree must have no product yet. Gives nothing once time is up.
std::optional<Node> multiplyByBisection(ContractionTree &tree,
                                        const Metis &metis, Random &random,
                                        Deadline &deadline);

/// Forms the products that no good order suffers from: those that are no larger
/// than an operand and take at most `negligible` multiply-adds. The tree must
/// have no product yet. Returns the nodes that are left.
std::vector<Node> simplify(ContractionTree &tree, double negligible);

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_SEARCH_H
