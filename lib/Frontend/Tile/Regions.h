//===- Regions.h - What loops, branches and combiners share -----*- C++ -*-===//

#ifndef TENSORC_LIB_FRONTEND_TILE_REGIONS_H
#define TENSORC_LIB_FRONTEND_TILE_REGIONS_H

#include "lib/Frontend/Tile/State.h"

namespace tensorc::tl {

using Names = std::vector<std::string>;

Parts flatten(const Values &values);
/// Values of the types of `like`, which take their parts from `parts` in turn.
Values unflatten(const Values &like, mlir::ValueRange parts);
Values readVariables(const Variables &variables);
void assignVariables(const Variables &variables, llvm::ArrayRef<Value> values);
mlir::Value useCondition(const Value &condition);

mlir::Block *addBlock(mlir::Region &region, mlir::TypeRange types);
void openRegion(OpenRegion region, mlir::Block *block);
OpenRegion closeRegion();

/// Whether `state` is being built, with one of `kinds` as its innermost region.
bool checkInnermost(State &state, std::string_view function,
                    std::initializer_list<OpenRegion::Kind> kinds);
/// `first` and `second` say where the two lists come from.
bool checkSameTypes(const Values &xs, std::string_view first, const Values &ys,
                    std::string_view second, const Names &names);

// These end the innermost region, which is of their kind unless the kernel has
// failed. Even then they give as many values as they take.
Values endLoop(const Values &next, const Names &names = {});
Values endCombiner(const Values &combined, size_t count);

} // namespace tensorc::tl

#endif // TENSORC_LIB_FRONTEND_TILE_REGIONS_H
