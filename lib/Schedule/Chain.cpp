//===- Chain.cpp - Several problems as the work of one kernel -------------===//

#include "lib/Schedule/Chain.h"

#include "lib/Schedule/Digits.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace tensorc;
using namespace tensorc::schedule;

ModeOrder Chain::sharedModes() const {
  ModeOrder shared = steps.back().parallel;
  for (const ChainStep &step : steps)
    llvm::erase_if(shared, [&](unsigned mode) {
      return !llvm::is_contained(step.parallel, mode);
    });
  return memoryOrder(result().operand, shared);
}

ModeOrder Chain::modesOf(const ChainTensor &tensor, const PerMode &tile) const {
  ModeOrder found;
  for (unsigned mode : llvm::seq(modes()))
    if (tensor.has(mode) && tile[mode] > 1)
      found.push_back(mode);
  return memoryOrder(tensor.operand, found);
}

static unsigned addMode(Chain &chain, int64_t extent) {
  chain.extents.push_back(extent);
  for (ChainTensor &tensor : chain.tensors)
    tensor.operand.strides.push_back(0);
  return chain.modes() - 1;
}

/// Leaves `mode` with the extent `inner`, and adds a mode for the rest.
static void splitMode(Chain &chain, unsigned mode, int64_t inner) {
  unsigned outer = addMode(chain, chain.extents[mode] / inner);
  chain.extents[mode] = inner;
  for (ChainTensor &tensor : chain.tensors)
    tensor.operand.strides[outer] = tensor.operand.strides[mode] * inner;
  for (ChainStep &step : chain.steps)
    for (ModeOrder *modes : {&step.parallel, &step.reduced})
      if (llvm::is_contained(*modes, mode))
        modes->push_back(outer);
}

/// For each mode of a problem, the modes of the chain that count through it.
using ModeMap = std::vector<DigitList>;

/// Finds the parallel modes of `problem` in `tensor`, which it writes.
static Result<ModeMap> matchModes(Chain &chain, const Problem &problem,
                                  unsigned tensor) {
  auto mismatch = [] {
    return invalidArgument("an intermediate is not read as it was written");
  };
  const PerMode &read = chain.tensors[tensor].operand.strides;
  ModeMap map(problem.parallelModes);
  size_t matched = 0;
  const Operand &written = problem.outputs.front();
  for (unsigned own : memoryOrder(written, problem.parallel())) {
    int64_t stride = written.strides[own];
    for (int64_t unit = 1; unit < problem.extents[own]; ++matched) {
      unsigned mode = llvm::find(read, stride * unit) - read.begin();
      if (stride == 0 || mode == read.size())
        return mismatch();
      int64_t left = problem.extents[own] / unit, extent = chain.extents[mode];
      if (std::max(left, extent) % std::min(left, extent) != 0)
        return mismatch();
      if (extent > left)
        splitMode(chain, mode, left);
      map[own].push_back({mode, chain.extents[mode], unit});
      unit *= chain.extents[mode];
    }
  }
  if (matched + llvm::count(read, 0) != read.size())
    return mismatch();
  return map;
}

static unsigned addTensor(Chain &chain, const Operand &operand,
                          const ModeMap &map) {
  Operand &added = chain.tensors.emplace_back(ChainTensor{operand}).operand;
  added.strides.assign(chain.modes(), 0);
  for (auto [stride, digits] : llvm::zip_equal(operand.strides, map))
    for (const Digit &digit : digits)
      added.strides[digit.mode] = stride * digit.unit;
  return chain.tensors.size() - 1;
}

/// The modes that `map` lacks become new ones, as does a missing `result`.
static void insertStep(Chain &chain, const Problem &problem, ModeMap map,
                       std::optional<unsigned> result) {
  for (int64_t extent : llvm::drop_begin(problem.extents, map.size()))
    map.push_back({{addMode(chain, extent), extent, 1}});

  ChainStep step = {.factors = unsigned(problem.factors.size()),
                    .accumulatorBytes = problem.accumulatorBytes,
                    .product = problem.product};
  for (auto [own, digits] : llvm::enumerate(map))
    for (const Digit &digit : digits)
      (problem.isReduced(own) ? step.reduced : step.parallel)
          .push_back(digit.mode);
  for (const Operand &input :
       llvm::concat<const Operand>(problem.factors, problem.extras))
    step.tensors.push_back(addTensor(chain, input, map));
  step.tensors.push_back(
      result ? *result : addTensor(chain, problem.outputs.front(), map));
  chain.steps.insert(chain.steps.begin(), std::move(step));

  for (auto [number, each] : llvm::enumerate(chain.steps)) {
    for (unsigned input : llvm::drop_end(each.tensors))
      chain.tensors[input].reader = number;
    chain.tensors[each.tensors.back()].writer = number;
  }
}

static Status checkStep(const Problem &problem) {
  if (problem.rowwise || problem.outputs.size() != 1 ||
      llvm::any_of(problem.operands(), std::mem_fn(&Operand::isIota)))
    return invalidArgument("a step has one output, no rows and no iota");
  if (problem.parallelModes == 0 || *llvm::min_element(problem.extents) < 2)
    return invalidArgument("a step is simplified and has a parallel mode");
  return {};
}

Result<Chain> schedule::startChain(const Problem &problem) {
  TC_TRY(checkStep(problem));
  Chain chain;
  insertStep(chain, problem, {}, std::nullopt);
  return std::move(chain);
}

Result<Chain> schedule::prependStep(Chain chain, const Problem &problem,
                                    unsigned tensor) {
  TC_TRY(checkStep(problem));
  TC_TRY_LET(map, matchModes(chain, problem, tensor));
  insertStep(chain, problem, std::move(map), tensor);
  return std::move(chain);
}
