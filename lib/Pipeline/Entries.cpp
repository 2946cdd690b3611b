//===- Entries.cpp - What a lowered module offers its callers -------------===//

#include "lib/Pipeline/Entries.h"

#include "dialects/Plan/PlanOps.h"
#include "lib/Codegen/Tile/Program.h"
#include "lib/Transforms/Launch/KernelRecord.h"
#include "lib/Transforms/Plan/Calls.h"
#include "lib/Transforms/Plan/ExtractPlan.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tensorc;
using runtime::Launch;
using runtime::LaunchPlan;

/// Gives `launch` what the declaration of its emitted kernel records.
static LogicalResult link(Launch &launch, tile::KernelOp kernel) {
  auto emitted = kernel->getAttrOfType<StringAttr>(codegen::kEmittedAttr);
  auto threads = kernel->getAttrOfType<IntegerAttr>(codegen::kThreadsAttr);
  auto shared = kernel->getAttrOfType<IntegerAttr>(codegen::kSharedBytesAttr);
  if (!emitted || !threads || !shared)
    return kernel.emitOpError(kernel.isExternal() ? "has no body"
                                                  : "has not been emitted");
  auto reports = tile::getReports(kernel);
  if (!reports.ok())
    return kernel.emitError(reports.status().message());
  launch.reports = *reports;
  launch.kernel.name = emitted.str();
  launch.kernel.schedule =
      llvm::formatv("{0} warps={1} stages={2}", plan::kTileSchedule,
                    kernel.getNumWarps(), kernel.getNumStages());
  launch.kernel.threads = threads.getInt();
  launch.kernel.sharedBytes = shared.getInt();
  if (auto maps = kernel->getAttrOfType<ArrayAttr>(codegen::kTensorMapsAttr))
    for (Attribute each : maps)
      if (auto map = dyn_cast<plan::TensorMapAttr>(each))
        launch.tensorMaps.push_back(plan::describeMap(map));
  return success();
}

static FailureOr<LaunchPlan> extractKernel(tile::KernelOp kernel) {
  Launch launch{{.problem = ("tile kernel " + kernel.getName()).str()}};
  if (failed(link(launch, kernel)))
    return failure();
  return LaunchPlan{.name = kernel.getName().str(),
                    .launches = {std::move(launch)},
                    .kernel = std::make_shared<runtime::KernelSignature>(
                        tile::getSignature(kernel))};
}

static FailureOr<LaunchPlan> extractFunction(func::FuncOp function,
                                             ModuleOp module) {
  FailureOr<LaunchPlan> entry = plan::extractLaunchPlan(function);
  if (failed(entry))
    return failure();
  for (Launch &launch : entry->launches) {
    if (launch.kernel.schedule != plan::kTileSchedule)
      continue;
    auto kernel = module.lookupSymbol<tile::KernelOp>(launch.kernel.name);
    if (!kernel ||
        launch.arguments.size() + kernel->hasAttr(tile::kReportsAttr) !=
            kernel.getNumArguments() + runtime::kGridAxes)
      return function.emitError("no tile.kernel takes the arguments of '")
             << launch.kernel.name << "'";
    if (failed(link(launch, kernel)))
      return failure();
    // Each run puts its buffer in this place.
    if (launch.reports)
      launch.arguments.insert(launch.arguments.begin() +
                                  launch.reports->parameter,
                              {runtime::KernelArgument::Number});
  }
  return entry;
}

FailureOr<std::vector<LaunchPlan>> tensorc::extractEntries(ModuleOp module) {
  std::vector<LaunchPlan> entries;
  for (auto symbol : module.getOps<FunctionOpInterface>()) {
    if (!symbol.isPublic() || !isa<func::FuncOp, tile::KernelOp>(symbol))
      continue;
    auto function = dyn_cast<func::FuncOp>(*symbol);
    FailureOr<LaunchPlan> entry =
        function ? extractFunction(function, module)
                 : extractKernel(cast<tile::KernelOp>(*symbol));
    if (failed(entry))
      return failure();
    entries.push_back(*std::move(entry));
  }
  return entries;
}
