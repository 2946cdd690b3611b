//===- EmitGeneric.cpp - GPU kernels that serve any small step ------------===//
//
// Each output has a team of threads, which share its terms. Extents and strides
// are parameters, so that -tc-merge-kernels leaves a few kernels for hundreds
// of steps.
//
// No remainders are needed. With the extents {5, 3}, the slowest first, and the
// strides {100, 7}, the point n lies at (n % 3) * 7 + (n / 3) * 100, which is
// n * 7 + (n / 3) * 79. A quotient is a product with a reciprocal.
//
//===----------------------------------------------------------------------===//

#include "dialects/Tc/Formulas.h"
#include "lib/Codegen/GpuKernels.h"
#include "lib/Codegen/Kit/Team.h"
#include "lib/Codegen/NestKernel.h"
#include "lib/Codegen/Passes.h"
#include "lib/Transforms/Plan/NestAnalysis.h"
#include "lib/Transforms/Plan/SmallSteps.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tensorc {
#define GEN_PASS_DEF_EMITGENERIC
#include "lib/Codegen/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using schedule::Operand;

static constexpr int64_t kThreads = 128;
/// Quotients are exact while a point times its divisor is below 2 to this.
static constexpr int64_t kReciprocalBits = 42;
static_assert(plan::kMaxSmallOutputs + kThreads <= 1 << kReciprocalBits / 2);

/// Few terms are not worth sharing, and few outputs leave threads to spare.
static int64_t chooseTeam(int64_t outputs, int64_t terms) {
  if (terms <= 16)
    return 1;
  return terms > 64 && outputs <= 2048 ? 32 : 8;
}

/// Kernels differ in the modes that they have room for, but only a few sizes
/// exist.
static size_t padModes(size_t count) {
  return count <= 4 ? 4 : count <= 10 ? 10 : 20;
}

namespace {
class GenericEmitter {
public:
  GenericEmitter(plan::NestOp nest, gpu::GPUFuncOp function,
                 const schedule::Problem &problem, int64_t teamSize)
      : problem(problem), function(function),
        b(nest.getLoc(), &function.front()),
        kernel(nest, problem, b, function.getArguments()),
        block(b, kThreads, b.getI32Type()), team(block, teamSize, 1) {}

  void emit();

  /// What a launch passes for the parameters that the kernel has gained.
  SizeList numbers;

private:
  using Offsets = SmallVector<Value>;

  Value parameter(int64_t number, unsigned bits = 32);
  Offsets advance(Offsets offsets, Value point, schedule::ModeOrder modes,
                  ArrayRef<const Operand *> operands);
  Values load(const Operand &operand, Value offset);
  Values sumTerms(const Offsets &offsets);

  const schedule::Problem &problem;
  gpu::GPUFuncOp function;
  KernelBuilder b;
  NestKernel kernel;
  ThreadBlock block;
  Team team;
};
} // namespace

Value GenericEmitter::parameter(int64_t number, unsigned bits) {
  numbers.push_back(number);
  unsigned position = function.getNumArguments();
  (void)function.insertArgument(position, b.getI64Type(), {}, b.getLoc());
  return b.convert<arith::TruncIOp>(b.getIntegerType(bits),
                                    function.getArgument(position));
}

/// Moves each operand's offset to a `point` along `modes`. The terms may wrap,
/// but their sum is in range.
GenericEmitter::Offsets
GenericEmitter::advance(Offsets offsets, Value point, schedule::ModeOrder modes,
                        ArrayRef<const Operand *> operands) {
  llvm::sort(modes, std::greater());
  Value wide = b.convert<arith::ExtUIOp>(b.getI64Type(), point);
  Value shift = b.constant(b.getI64Type(), kReciprocalBits);
  int64_t divisor = 1;
  for (size_t digit = 0; digit < padModes(modes.size()); ++digit) {
    Value quotient = point;
    if (digit > 0) {
      Value reciprocal = parameter(
          llvm::divideCeil(int64_t(1) << kReciprocalBits, divisor), 64);
      quotient = b.convert<arith::TruncIOp>(
          b.getI32Type(),
          b.binary<arith::ShRUIOp>(b.binary<arith::MulIOp>(wide, reciprocal),
                                   shift));
    }
    bool isReal = digit < modes.size();
    for (auto [offset, operand] : llvm::zip(offsets, operands)) {
      int64_t step = isReal ? operand->strides[modes[digit]] : 0;
      if (isReal && digit > 0)
        step -= operand->strides[modes[digit - 1]] *
                problem.extents[modes[digit - 1]];
      offset = b.binary<arith::AddIOp>(
          offset, b.binary<arith::MulIOp>(quotient, parameter(step)));
    }
    divisor *= isReal ? problem.extents[modes[digit]] : 1;
  }
  return offsets;
}

Values GenericEmitter::load(const Operand &operand, Value offset) {
  return kernel.load(
      operand, {[&](const schedule::Hinted &) { return Index(b, offset); }});
}

Values GenericEmitter::sumTerms(const Offsets &offsets) {
  SmallVector<const Operand *> factors(
      llvm::make_pointer_range(problem.factors));
  auto loop = scf::ForOp::create(
      b, team.member().value(),
      parameter(schedule::volume(problem.extents, problem.reduced())),
      b.i32(team.size), kernel.identities());
  b.setInsertionPointToStart(loop.getBody());
  Offsets moved =
      advance(offsets, loop.getInductionVar(), problem.reduced(), factors);
  SmallVector<Values> elements;
  for (auto [factor, offset] : llvm::zip(factors, moved))
    elements.push_back(load(*factor, offset));
  scf::YieldOp::create(b, kernel.combine(loop.getRegionIterArgs(),
                                         kernel.terms(elements).front()));
  b.setInsertionPointAfter(loop);
  return team
      .reduce({Values(ValueRange(loop.getResults()))},
              [&](ValueRange x, ValueRange y) { return kernel.combine(x, y); })
      .front();
}

void GenericEmitter::emit() {
  // Teams past the end repeat the last output, since all take part in shuffles.
  Value own = (block.number * (kThreads / team.size) + block.thread / team.size)
                  .value();
  Value last =
      parameter(schedule::volume(problem.extents, problem.parallel()) - 1);
  SmallVector<const Operand *> operands = problem.operands();
  Offsets offsets = advance(Offsets(operands.size(), b.i32(0)),
                            b.binary<arith::MinUIOp>(own, last),
                            problem.parallel(), operands);
  Values inputs = problem.isPointwise() ? Values() : sumTerms(offsets);

  Value isReal = arith::CmpIOp::create(b, arith::CmpIPredicate::ule, own, last);
  b.ifThen(b.both(isReal, team.member() < 1), [&] {
    const Value *offset = offsets.begin() + problem.factors.size();
    for (const Operand &extra : problem.extras)
      inputs.append(load(extra, *offset++));
    for (auto [output, value] :
         llvm::zip_equal(problem.outputs, kernel.finish(inputs))) {
      Index at(b, *offset++);
      kernel.store(output, {[&](const schedule::Hinted &) { return at; }},
                   value);
    }
  });
  gpu::ReturnOp::create(b);
}

static void emitKernel(plan::NestOp nest, gpu::GPUModuleOp kernels,
                       size_t number) {
  schedule::Problem problem = plan::describe(nest);
  int64_t outputs = schedule::volume(problem.extents, problem.parallel());
  int64_t team =
      chooseTeam(outputs, schedule::volume(problem.extents, problem.reduced()));
  schedule::LaunchShape shape = {
      .blocks = schedule::ceilDiv(outputs * team, kThreads),
      .threads = kThreads};
  gpu::GPUFuncOp function =
      declareKernel(nest, kernels, "generic_" + Twine(number), shape);
  GenericEmitter emitter(nest, function, problem, team);
  emitter.emit();
  replaceWithLaunch(nest, function, shape,
                    "generic team=" + std::to_string(team), emitter.numbers);
}

namespace {
struct EmitGeneric : tensorc::impl::EmitGenericBase<EmitGeneric> {
  void runOnOperation() override {
    SmallVector<plan::NestOp> nests = collectNests(getOperation());
    llvm::erase_if(nests, [](plan::NestOp nest) {
      return nest.getSchedule() || !plan::isSmallStep(nest) ||
             std::max(nest.getParallel().size(), nest.getReduced().size()) >
                 padModes(SIZE_MAX);
    });
    if (nests.empty())
      return;
    gpu::GPUModuleOp kernels = getGpuKernels(getOperation());
    for (auto [number, nest] : llvm::enumerate(nests))
      emitKernel(nest, kernels, number);
  }
};
} // namespace
