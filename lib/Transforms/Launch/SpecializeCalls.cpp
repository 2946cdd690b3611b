//===- SpecializeCalls.cpp - A version of a kernel for each call ----------===//

#include "dialects/Plan/Buffers.h"
#include "lib/Transforms/Launch/KernelRecord.h"
#include "lib/Transforms/Launch/Passes.h"
#include "lib/Transforms/Plan/Calls.h"
#include "runtime/Layout.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tensorc {
#define GEN_PASS_DEF_SPECIALIZECALLS
#include "lib/Transforms/Launch/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using tile::KernelOp;

static int64_t getAlignment(Value buffer, func::FuncOp function) {
  auto argument = dyn_cast<BlockArgument>(buffer);
  if (!argument)
    return runtime::kWorkspaceAlignment;
  auto bytes = function.getArgAttrOfType<IntegerAttr>(argument.getArgNumber(),
                                                      plan::kAlignmentAttr);
  return bytes ? bytes.getInt() : plan::kDefaultAlignment;
}

/// What is known of an argument: a buffer's alignment, a constant's value, or
/// nothing, which is a unit attribute.
static Attribute describe(Value argument, func::FuncOp function) {
  Builder builder(function);
  if (isa<MemRefType>(argument.getType()))
    return builder.getI64IntegerAttr(std::min<int64_t>(
        getAlignment(argument, function), runtime::kMaxAlignment));
  if (auto constant = argument.getDefiningOp<arith::ConstantOp>())
    return constant.getValue();
  return builder.getUnitAttr();
}

static KernelOp makeVersion(KernelOp kernel, ArrayRef<Attribute> facts,
                            const BitVector &constants) {
  auto version = cast<KernelOp>(kernel->clone());
  version.setPrivate();
  version.setName((kernel.getName() + ".call").str());
  version->setAttr(tile::kOriginAttr, kernel.getSymNameAttr());
  auto builder = OpBuilder::atBlockBegin(&version.front());
  for (auto [index, fact, parameter] :
       llvm::enumerate(facts, version.getArguments())) {
    if (constants[index])
      parameter.replaceAllUsesWith(arith::ConstantOp::create(
          builder, parameter.getLoc(), cast<TypedAttr>(fact)));
    else if (isa<UnitAttr>(fact))
      version.removeArgAttr(index, tile::kMultipleOfAttr);
    else
      version.setArgAttr(index, tile::kMultipleOfAttr, fact);
  }
  (void)version.eraseArguments(constants);
  return version;
}

static bool suits(Value argument, Type parameter) {
  return isa<tile::PointerType>(parameter) ? isa<MemRefType>(argument.getType())
                                           : argument.getType() == parameter;
}

namespace {
class Specializer {
public:
  explicit Specializer(ModuleOp module) : symbols(module) {}

  LogicalResult specialize(plan::LaunchOp launch, func::FuncOp function);

  DenseSet<Operation *> called;

private:
  SymbolTable symbols;
  /// By the kernel, and what is known of each argument.
  DenseMap<std::pair<Operation *, ArrayAttr>, KernelOp> versions;
};

struct SpecializeCalls : tensorc::impl::SpecializeCallsBase<SpecializeCalls> {
  void runOnOperation() override;
};
} // namespace

LogicalResult Specializer::specialize(plan::LaunchOp launch,
                                      func::FuncOp function) {
  auto kernel = symbols.lookup<KernelOp>(launch.getKernel().getRootReference());
  if (!kernel || !llvm::all_of_zip(launch.getArguments(),
                                   kernel.getArgumentTypes().drop_back(
                                       kernel->hasAttr(tile::kReportsAttr)),
                                   suits))
    return launch.emitOpError(
        "must name a tile.kernel that takes its arguments");
  if (kernel.isExternal() || kernel->hasAttr(tile::kOriginAttr) ||
      kernel->hasAttr(tile::kReportsAttr)) {
    called.insert(kernel);
    return success();
  }

  SmallVector<Attribute> facts;
  BitVector constants;
  for (Value argument : launch.getArguments()) {
    facts.push_back(describe(argument, function));
    constants.push_back(argument.getDefiningOp<arith::ConstantOp>() != nullptr);
  }
  KernelOp &version =
      versions[{kernel, ArrayAttr::get(kernel.getContext(), facts)}];
  if (!version) {
    version = makeVersion(kernel, facts, constants);
    symbols.insert(version, kernel->getIterator());
  }
  called.insert(version);
  launch.setKernelAttr(FlatSymbolRefAttr::get(version));
  launch->eraseOperands(constants);
  return success();
}

void SpecializeCalls::runOnOperation() {
  ModuleOp module = getOperation();
  if (module.getOps<KernelOp>().empty())
    return;
  Specializer specializer(module);
  for (auto function : module.getOps<func::FuncOp>())
    for (auto launch : function.getOps<plan::LaunchOp>())
      if (launch.getSchedule() == plan::kTileSchedule &&
          failed(specializer.specialize(launch, function)))
        return signalPassFailure();
  for (auto kernel : llvm::make_early_inc_range(module.getOps<KernelOp>()))
    if (!kernel.isPublic() && !specializer.called.contains(kernel))
      kernel.erase();
}
