//===- Stages.cpp - A sliced function, and its stages ---------------------===//

#include "lib/Transforms/Plan/Stages.h"

#include "lib/Transforms/Plan/ExtractPlan.h"
#include "runtime/ModuleVerifier.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::plan;
using runtime::KernelArgument;
using runtime::LaunchPlan;
using runtime::SliceStage;

static constexpr StringLiteral kSectionsAttr = "plan.sections";
static constexpr StringLiteral kDivisibleAttr = "plan.divisible";

/// Each is its kind, index and bytes, and then its steps.
static Attribute toAttribute(Builder &b, ArrayRef<Binding> bindings) {
  SmallVector<Attribute> lists;
  for (const auto &[argument, steps] : bindings) {
    SmallVector<int64_t> numbers = {argument.kind, argument.index,
                                    argument.bytes};
    llvm::append_range(numbers, steps);
    lists.push_back(b.getDenseI64ArrayAttr(numbers));
  }
  return b.getArrayAttr(lists);
}

static Attribute toAttribute(Builder &b, const StageCall &call) {
  return b.getDictionaryAttr({{"callee", SymbolRefAttr::get(call.callee)},
                              {"role", b.getI64IntegerAttr(call.role)},
                              {"short", b.getI64IntegerAttr(call.shortLoops)},
                              {"inputs", toAttribute(b, call.inputs)},
                              {"scalars", toAttribute(b, call.scalars)},
                              {"outputs", toAttribute(b, call.outputs)}});
}

void plan::setSections(func::FuncOp function, ArrayRef<SectionCalls> sections,
                       bool isDivisible) {
  Builder b(function);
  SmallVector<Attribute> all;
  for (const auto &[loops, description, calls] : sections) {
    SmallVector<Attribute> stages;
    for (const StageCall &call : calls)
      stages.push_back(toAttribute(b, call));
    all.push_back(b.getDictionaryAttr(
        {{"counts", b.getDenseI64ArrayAttr(loops.counts)},
         {"output_loops", b.getI64IntegerAttr(loops.outputLoops)},
         {"short", b.getI64IntegerAttr(loops.shortLoops)},
         {"description", b.getStringAttr(description)},
         {"stages", b.getArrayAttr(stages)}}));
  }
  function->setAttr(kSectionsAttr, b.getArrayAttr(all));
  if (isDivisible)
    function->setAttr(kDivisibleAttr, b.getUnitAttr());
}

static bool isSliced(func::FuncOp function) {
  return function->hasAttr(kSectionsAttr);
}

namespace {
/// The inverse of setSections. What is missing reads as empty, and is noted.
class SectionReader {
public:
  explicit SectionReader(func::FuncOp function) : function(function) {}

  std::optional<std::vector<SectionCalls>> read();

private:
  template <typename Attr>
  Attr field(Attribute fields, StringRef name) {
    auto dictionary = dyn_cast<DictionaryAttr>(fields);
    Attr found = dictionary ? dictionary.getAs<Attr>(name) : nullptr;
    isMalformed |= !found;
    return found;
  }
  int64_t number(Attribute fields, StringRef name) {
    auto found = field<IntegerAttr>(fields, name);
    return found ? found.getValue().getLimitedValue(INT64_MAX) : 0;
  }
  ArrayRef<Attribute> list(Attribute fields, StringRef name) {
    auto found = field<ArrayAttr>(fields, name);
    return found ? found.getValue() : ArrayRef<Attribute>();
  }
  std::vector<Binding> bindings(Attribute fields, StringRef name);
  StageCall call(Attribute fields);

  func::FuncOp function;
  bool isMalformed = false;
};
} // namespace

std::vector<Binding> SectionReader::bindings(Attribute fields, StringRef name) {
  std::vector<Binding> all;
  for (Attribute each : list(fields, name)) {
    auto array = dyn_cast<DenseI64ArrayAttr>(each);
    isMalformed |= !array || array.size() < 3 || array[0] < 0 ||
                   array[0] > KernelArgument::Scalar;
    if (!isMalformed)
      all.push_back({{KernelArgument::Kind(array[0]), array[1], array[2]},
                     array.asArrayRef().drop_front(3).vec()});
  }
  return all;
}

StageCall SectionReader::call(Attribute fields) {
  func::FuncOp callee;
  if (auto name = field<FlatSymbolRefAttr>(fields, "callee"))
    callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(function, name);
  int64_t role = number(fields, "role");
  isMalformed |= !callee || isSliced(callee) || role > SliceStage::Closing;
  return {callee,
          isMalformed ? SliceStage::Slice : SliceStage::Role(role),
          static_cast<uint64_t>(number(fields, "short")),
          bindings(fields, "inputs"),
          bindings(fields, "scalars"),
          bindings(fields, "outputs")};
}

std::optional<std::vector<SectionCalls>> SectionReader::read() {
  std::vector<SectionCalls> sections;
  for (Attribute fields : list(function->getAttrDictionary(), kSectionsAttr)) {
    auto counts = field<DenseI64ArrayAttr>(fields, "counts");
    auto description = field<StringAttr>(fields, "description");
    if (isMalformed)
      break;
    sections.push_back(
        {{counts.asArrayRef().vec(), number(fields, "output_loops"),
          static_cast<uint64_t>(number(fields, "short"))},
         description.str()});
    for (Attribute stage : list(fields, "stages"))
      sections.back().calls.push_back(call(stage));
  }
  return isMalformed ? std::nullopt : std::optional(std::move(sections));
}

static const Binding *findBinding(const StageCall &call,
                                  const KernelArgument &argument) {
  switch (argument.kind) {
  case KernelArgument::Input:
    return &call.inputs[argument.index];
  case KernelArgument::Output:
    return &call.outputs[argument.index];
  case KernelArgument::Scalar:
    return &call.scalars[argument.index];
  default:
    return nullptr;
  }
}

static SliceStage appendLaunches(LaunchPlan &plan, const StageCall &call,
                                 LaunchPlan own) {
  int64_t reserved = getReservedBytes(call.callee);
  SliceStage stage{call.role, std::ssize(own.launches), call.shortLoops};
  for (auto [position, launch] : llvm::enumerate(own.launches)) {
    for (auto [index, argument] : llvm::enumerate(launch.arguments)) {
      if (const Binding *bound = findBinding(call, argument)) {
        argument = bound->argument;
        if (!bound->steps.empty())
          stage.windows.push_back(
              {int64_t(position), int64_t(index), bound->steps});
      } else if (argument.kind == KernelArgument::Workspace) {
        argument.index += reserved;
      }
      if (argument.kind == KernelArgument::Workspace)
        plan.workspaceBytes =
            std::max(plan.workspaceBytes, argument.index + argument.bytes);
    }
    plan.launches.push_back(std::move(launch));
  }
  return stage;
}

static bool binds(const Binding &binding, KernelArgument::Kind kind,
                  int64_t index) {
  return binding.argument.kind == kind && binding.argument.index == index;
}

/// Whether the stage reads its `input` only just before it overwrites the same
/// elements of the buffer `written`.
static bool isOverwritten(const StageCall &call, const LaunchPlan &own,
                          int64_t input, const KernelArgument &written) {
  return llvm::any_of(own.inPlace, [&](runtime::InPlacePair pair) {
    const Binding &output = call.outputs[pair.output];
    return pair.input == input && binds(output, written.kind, written.index) &&
           output.steps == call.inputs[input].steps;
  });
}

/// Only an output that a stage writes once, and last, may take the place of an
/// input.
static void dropUnsafePairs(LaunchPlan &plan, const StageCall &call,
                            const LaunchPlan &own) {
  llvm::erase_if(plan.inPlace, [&](runtime::InPlacePair pair) {
    bool readsInput = false, isUnsafe = false;
    for (auto [index, input] : llvm::enumerate(call.inputs)) {
      isUnsafe |= binds(input, KernelArgument::Output, pair.output);
      if (!binds(input, KernelArgument::Input, pair.input))
        continue;
      readsInput = true;
      isUnsafe |= !isOverwritten(call, own, index,
                                 {KernelArgument::Output, pair.output});
    }
    return readsInput && isUnsafe;
  });
}

static FailureOr<LaunchPlan> extractStage(const StageCall &call) {
  FailureOr<LaunchPlan> own = extractLaunchPlan(call.callee);
  if (failed(own))
    return failure();
  if (own->inputs.size() != call.inputs.size() || !own->hiddenInputs.empty() ||
      own->scalars.size() != call.scalars.size() ||
      own->outputs.size() != call.outputs.size())
    return call.callee->emitError("this stage does not take what it is passed");
  for (auto [index, input] : llvm::enumerate(call.inputs))
    for (const Binding &output : call.outputs)
      if (binds(input, output.argument.kind, output.argument.index) &&
          !isOverwritten(call, *own, index, output.argument))
        return call.callee->emitError("this stage cannot add in place");
  return own;
}

LogicalResult plan::joinStages(func::FuncOp function, LaunchPlan &plan) {
  if (!isSliced(function))
    return success();
  auto sections = SectionReader(function).read();
  if (!sections)
    return function.emitError("the function's sections are malformed");

  runtime::Slices slices{.isDivisible = function->hasAttr(kDivisibleAttr)};
  // A run of some slices clears the output first.
  if (slices.isDivisible)
    plan.inPlace.clear();
  for (auto &[loops, description, calls] : *sections) {
    if (!description.empty())
      plan.steps.push_back(description);
    for (const StageCall &call : calls) {
      FailureOr<LaunchPlan> own = extractStage(call);
      if (failed(own))
        return failure();
      dropUnsafePairs(plan, call, *own);
      if (call.role == SliceStage::Slice && call.shortLoops == 0)
        llvm::append_range(plan.steps, own->steps);
      loops.stages.push_back(appendLaunches(plan, call, *std::move(own)));
    }
    slices.sections.push_back(std::move(loops));
  }
  plan.slices = std::make_shared<runtime::Slices>(std::move(slices));
  if (Status status = runtime::verifyModule({.entries = {plan}}); !status.ok())
    return function.emitError(status.message());
  return success();
}
