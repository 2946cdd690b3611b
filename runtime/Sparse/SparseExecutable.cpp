//===- SparseExecutable.cpp - Running a plan with sparse steps ------------===//

#include "runtime/Sparse/SparseExecutable.h"

#include "runtime/Sparse/Context.h"
#include "runtime/Sparse/Program.h"

using namespace tensorc;
using namespace tensorc::runtime;
using sparse::Block;
using sparse::Context;
using sparse::Matrix;
using sparse::Stored;
using Step = SparseProgram::Step;
using Value = SparseProgram::Value;

namespace {
/// What one value is during one run.
struct Slot {
  std::optional<Matrix> matrix;
  TensorView view;
  Block memory;
  Scalar scalar;
};

class SparseExecutable final : public Executable {
public:
  SparseExecutable(CompiledModule outline, const Signature &signature,
                   SparseProgram steps,
                   std::vector<std::optional<Plan>> stages);

  Status load(Device device) override;
  Status replay(const LaunchPlan &, const Signature &, const Operands &operands,
                Device, const RunOptions &options) override {
    if (!sparseResults.empty())
      return invalidArgument(
          "the plan has sparse results, so only sparse::run can run it");
    return execute({}, operands, options).status();
  }
  Result<std::vector<Matrix>> execute(std::span<const Matrix> matrices,
                                      const Operands &operands,
                                      const RunOptions &options) const;

  const SparseProgram program;
  /// For each step that is one.
  const std::vector<std::optional<Plan>> stages;
  std::vector<TensorType> sparseInputs, sparseResults;
  /// For each value, the step after which it is freed, if any.
  std::vector<size_t> lastUses;

private:
  Result<Device> check(std::span<const Matrix> matrices,
                       const Operands &operands,
                       const RunOptions &options) const;

  const Signature dense;
};

class Run {
public:
  Run(const SparseExecutable &executable, const Context &context,
      const RunOptions &options, bool isStaged)
      : executable(executable), program(executable.program), context(context),
        options{options.stream, nullptr, 0, options.allocator},
        isStaged(isStaged), slots(program.values.size()) {}

  Status bind(std::span<const Matrix> matrices, const Operands &operands);
  Status perform(size_t number);
  Result<std::vector<Matrix>> finish(std::span<const TensorView> outputs);

private:
  Status allocate(Slot &slot, const TensorType &type) const;
  Status bindDense(Slot &slot, const TensorView &input,
                   std::span<const TensorView> outputs) const;
  Status bindSparse(Slot &slot, const Matrix &input,
                    std::span<const TensorView> outputs) const;
  Status launch(const Step &step, const Plan &stage) const;

  Status compute(const Step &step);

  const SparseExecutable &executable;
  const SparseProgram &program;
  const Context &context;
  const RunOptions options;
  /// Whether the operands are on the host, and the work on a GPU.
  const bool isStaged;
  std::vector<Slot> slots;
};
} // namespace

static std::byte *lowestOf(const TensorView &view) {
  return static_cast<std::byte *>(view.data) + byteRange(view.type())->begin;
}

static size_t spanOf(const TensorView &view) {
  return byteRange(view.type())->size();
}

static bool overlapsAny(const void *memory, size_t bytes,
                        std::span<const TensorView> outputs) {
  return std::ranges::any_of(outputs, [&](const TensorView &output) {
    return sparse::overlap(memory, bytes, lowestOf(output), spanOf(output));
  });
}

/// Kernels rely on the alignment of the element whose indices are all zero.
Status Run::allocate(Slot &slot, const TensorType &type) const {
  ByteRange range = *byteRange(type);
  int64_t below = -range.begin + (range.begin & (kWorkspaceAlignment - 1));
  TC_TRY_LET(memory, context.allocate(below + range.end));
  slot.memory = memory;
  slot.view = {static_cast<std::byte *>(memory.get()) + below, type.dtype,
               type.shape, type.strides, context.device};
  return {};
}

Status Run::bindDense(Slot &slot, const TensorView &input,
                      std::span<const TensorView> outputs) const {
  slot.view = input;
  if (!isStaged && !overlapsAny(lowestOf(input), spanOf(input), outputs))
    return {};
  TC_TRY(allocate(slot, input.type()));
  return (context.*(isStaged ? &Context::upload : &Context::copy))(
      lowestOf(slot.view), lowestOf(input), spanOf(input));
}

Status Run::bindSparse(Slot &slot, const Matrix &input,
                       std::span<const TensorView> outputs) const {
  const Stored &a = Stored::of(input);
  bool needsCopy = isStaged;
  for (int array = 0; array < Stored::kArrays; ++array)
    needsCopy |= overlapsAny(a.array(array), a.bytes(array), outputs);
  TC_TRY_LET(matrix, needsCopy ? sparse::copy(input, context.device, a.dtype,
                                              a.indexType, options)
                               : input);
  slot.matrix = matrix;
  return {};
}

Status Run::bind(std::span<const Matrix> matrices, const Operands &operands) {
  size_t nextMatrix = 0, nextInput = 0, nextScalar = 0, nextOutput = 0;
  for (int64_t number = 0; number < program.arguments; ++number) {
    Value::Kind kind = program.values[number].kind;
    if (kind == Value::Scalar)
      slots[number].scalar = operands.scalars[nextScalar++];
    else if (kind == Value::Dense)
      TC_TRY(bindDense(slots[number], operands.inputs[nextInput++],
                       operands.outputs));
    else
      TC_TRY(
          bindSparse(slots[number], matrices[nextMatrix++], operands.outputs));
  }
  for (int64_t number : program.results) {
    if (program.values[number].isSparse())
      continue;
    slots[number].view = operands.outputs[nextOutput++];
    if (isStaged)
      TC_TRY(allocate(slots[number], slots[number].view.type()));
  }
  return {};
}

Status Run::launch(const Step &step, const Plan &stage) const {
  std::vector<TensorView> inputs, outputs;
  std::vector<Scalar> scalars;
  for (int64_t number : step.operands) {
    if (program.values[number].kind == Value::Scalar)
      scalars.push_back(slots[number].scalar);
    else
      inputs.push_back(slots[number].view);
  }
  outputs.reserve(step.results.size());
  for (int64_t number : step.results)
    outputs.push_back(slots[number].view);
  return stage.run(inputs, scalars, outputs, options);
}

/// As SparseProgram::Step says. The compiler makes any of over two axes
/// row-major.
static TensorView asMatrix(TensorView view, bool isTransposed) {
  std::vector<int64_t> &shape = view.shape;
  if (shape.size() > 2) {
    auto rest = std::span(shape).subspan(!isTransposed, shape.size() - 1);
    int64_t merged = *elementCount(rest);
    shape = isTransposed ? std::vector{merged, shape.back()}
                         : std::vector{shape.front(), merged};
    view.strides.clear();
  }
  view.strides = stridesOf(view.type());
  shape.resize(2, 1);
  view.strides.resize(2, 1);
  if (isTransposed) {
    std::ranges::reverse(shape);
    std::ranges::reverse(view.strides);
  }
  return view;
}

static Result<Matrix> convertTo(const Value &wanted, const Matrix &a,
                                const RunOptions &options) {
  const sparse::View &arrays = a.view();
  TC_TRY_LET(typed, arrays.dtype == wanted.type.dtype
                        ? a
                        : sparse::copy(a, arrays.device, wanted.type.dtype,
                                       arrays.indexType, options));
  return sparse::convert(typed, static_cast<sparse::Format>(wanted.kind),
                         options);
}

Status Run::compute(const Step &step) {
  const Value &wanted = program.values[step.results[0]];
  auto slotAt = [&](size_t position) -> Slot & {
    return slots[position < step.operands.size() ? step.operands[position]
                                                 : step.results[0]];
  };
  auto matrix = [&](size_t position) {
    const Matrix &a = *slotAt(position).matrix;
    return step.transposed >> position & 1 ? a.transposed() : a;
  };
  auto dense = [&](size_t position) {
    return asMatrix(slotAt(position).view, step.transposed >> position & 1);
  };
  auto give = [&](const Result<Matrix> &result) {
    if (result.ok())
      slots[step.results[0]].matrix = *result;
    return result.status();
  };

  switch (step.kind) {
  case Step::Product:
    return sparse::multiply(1, matrix(0), dense(1), 0, dense(2), {}, options);
  case Step::Sample:
    return give(sparse::sample(1, dense(1), asMatrix(dense(2), true), 0,
                               matrix(0), {.weighted = true}, options));
  case Step::SparseProduct:
    return give(sparse::multiply(1, matrix(0), matrix(1), options));
  case Step::Convert:
    return give(convertTo(wanted, matrix(0), options));
  case Step::ToDense:
    return sparse::toDense(matrix(0), dense(1), options);
  default:
    return give(sparse::fromDense(
        dense(0), static_cast<sparse::Format>(wanted.kind), options));
  }
}

Status Run::perform(size_t number) {
  const Step &step = program.steps[number];
  for (int64_t result : step.results)
    if (program.values[result].kind == Value::Dense &&
        !std::ranges::count(program.results, result))
      TC_TRY(allocate(slots[result], program.values[result].type));
  TC_TRY(step.kind == Step::Stage ? launch(step, *executable.stages[number])
                                  : compute(step));
  for (int64_t operand : step.operands)
    if (executable.lastUses[operand] == number)
      slots[operand] = {};
  return {};
}

Result<std::vector<Matrix>> Run::finish(std::span<const TensorView> outputs) {
  std::vector<Matrix> results;
  for (int64_t number : program.results) {
    const Slot &slot = slots[number];
    if (slot.matrix) {
      const sparse::View &arrays = slot.matrix->view();
      TC_TRY_LET(result, isStaged ? sparse::copy(*slot.matrix, {}, arrays.dtype,
                                                 arrays.indexType, options)
                                  : *slot.matrix);
      results.push_back(result);
      continue;
    }
    const TensorView &output = outputs.front();
    outputs = outputs.subspan(1);
    if (!isStaged || spanOf(output) == 0)
      continue;
    // The bytes between an output's elements are not ours to write.
    TC_TRY_LET(bounce, context.allocateOnHost(spanOf(output)));
    TC_TRY(context.download(bounce.get(), lowestOf(slot.view), spanOf(output)));
    copyElements(output.type(),
                 static_cast<std::byte *>(bounce.get()) -
                     byteRange(output.type())->begin,
                 static_cast<std::byte *>(output.data));
  }
  return results;
}

SparseExecutable::SparseExecutable(CompiledModule outline,
                                   const Signature &signature,
                                   SparseProgram steps,
                                   std::vector<std::optional<Plan>> stages)
    : Executable(std::move(outline), 0, signature), program(std::move(steps)),
      stages(std::move(stages)), lastUses(program.values.size()),
      dense(signature) {
  for (const Value &value : std::span(program.values).first(program.arguments))
    if (value.isSparse())
      sparseInputs.push_back(value.type);
  for (size_t number = 0; number < program.steps.size(); ++number)
    for (int64_t operand : program.steps[number].operands)
      lastUses[operand] = number;
  for (int64_t result : program.results) {
    lastUses[result] = program.steps.size();
    if (program.values[result].isSparse())
      sparseResults.push_back(program.values[result].type);
  }
}

Status SparseExecutable::load(Device device) {
  for (const std::optional<Plan> &stage : stages)
    if (stage)
      TC_TRY(stage->load(device));
  return {};
}

/// Gives the device that all operands are on.
Result<Device> SparseExecutable::check(std::span<const Matrix> matrices,
                                       const Operands &operands,
                                       const RunOptions &options) const {
  TC_TRY_LET(device, operands.device());
  TC_TRY(dense.check(operands, options));
  const std::vector<TensorType> &types = sparseInputs;
  TC_TRY(checkCount("sparse inputs", matrices.size(), types.size()));
  for (size_t index = 0; index < types.size(); ++index) {
    const sparse::View &a = matrices[index].view();
    if (operands.size() + index == 0)
      device = a.device;
    if (TensorType given{a.dtype, {a.shape[0], a.shape[1]}};
        given != types[index])
      return invalidArgument("sparse input ", index, " is ", toString(given),
                             ", but the plan expects ", toString(types[index]));
    if (a.device != device)
      return invalidArgument("sparse input ", index, " is on ",
                             toString(a.device), ", but other operands are on ",
                             toString(device));
  }
  if (module.target != Target::Cuda && device.kind != Device::Host)
    return invalidArgument("a plan for the ", toString(module.target),
                           " target runs on the host, not on ",
                           toString(device));
  return device;
}

Result<std::vector<Matrix>>
SparseExecutable::execute(std::span<const Matrix> matrices,
                          const Operands &operands,
                          const RunOptions &options) const {
  TC_TRY_LET(device, check(matrices, operands, options));
  bool isStaged = module.target == Target::Cuda && device.kind == Device::Host;
  if (isStaged) {
    TC_TRY_LET(cuda, CudaDriver::open());
    device = {Device::Cuda, cuda->currentOrdinal()};
  }
  TC_TRY_LET(context, Context::enter(device, options));
  Run run(*this, context, options, isStaged);
  TC_TRY(run.bind(matrices, operands));
  for (size_t number = 0; number < program.steps.size(); ++number)
    TC_TRY(run.perform(number));
  return run.finish(operands.outputs);
}

Result<Plan> runtime::makeSparsePlan(const CompiledModule &module, size_t entry,
                                     const StagePlanner &planStage) {
  const LaunchPlan &plan = module.entries[entry];
  TC_TRY_LET(program, SparseProgram::parse(plan));
  TC_TRY_LET(signature, Signature::of(plan));
  std::vector<std::optional<Plan>> stages(program.steps.size());
  for (size_t step = 0; step < stages.size(); ++step) {
    if (program.steps[step].kind != Step::Stage)
      continue;
    const std::string &name = program.steps[step].stage;
    auto found = std::ranges::find(module.entries, name, &LaunchPlan::name);
    if (found == module.entries.end() || SparseProgram::isIn(*found))
      return invalidArgument("the module lacks the stage '", name, "'");
    TC_TRY_LET(stage, planStage(found - module.entries.begin()));
    stages[step] = stage;
  }
  return Plan(std::make_shared<SparseExecutable>(
      CompiledModule{
          .target = module.target, .arch = module.arch, .entries = {plan}},
      signature, std::move(program), std::move(stages)));
}

static const SparseExecutable *asSparse(const Plan &plan) {
  return dynamic_cast<const SparseExecutable *>(&Executable::of(plan));
}

std::vector<TensorType> sparse::inputsOf(const Plan &plan) {
  const SparseExecutable *executable = asSparse(plan);
  return executable ? executable->sparseInputs : std::vector<TensorType>();
}

std::vector<TensorType> sparse::resultsOf(const Plan &plan) {
  const SparseExecutable *executable = asSparse(plan);
  return executable ? executable->sparseResults : std::vector<TensorType>();
}

Result<std::vector<Matrix>>
sparse::run(const Plan &plan, std::span<const Matrix> matrices,
            std::span<const TensorView> inputs, std::span<const Scalar> scalars,
            std::span<const TensorView> outputs, const RunOptions &options) {
  if (const SparseExecutable *executable = asSparse(plan))
    return executable->execute(matrices, {inputs, outputs, scalars}, options);
  TC_TRY(checkCount("sparse inputs", matrices.size(), 0));
  TC_TRY(plan.run(inputs, scalars, outputs, options));
  return std::vector<Matrix>();
}
