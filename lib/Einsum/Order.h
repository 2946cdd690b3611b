//===- Order.h - The order of an einsum's products --------------*- C++ -*-===//

#ifndef TENSORC_LIB_EINSUM_ORDER_H
#define TENSORC_LIB_EINSUM_ORDER_H

#include "lib/Einsum/ContractionTree.h"

namespace tensorc::notation {

using Order = std::variant<Optimize, ContractionPath>;

/// Checks that a path multiplies all the operands into one, and forms whatever
/// the subscripts put in parentheses.
Status checkPath(const Network &network, const ContractionPath &path);

/// A strategy orders the operands inside each pair of parentheses. A path's
/// steps of more than two positions are ordered as by Optimize::Auto.
Result<ContractionTree> chooseOrder(const Network &network, const Order &order,
                                    const SearchOptions &options = {});

/// A complete tree as a path of pairs, or {{0}} for a single operand.
ContractionPath toPath(const ContractionTree &tree);

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_ORDER_H
