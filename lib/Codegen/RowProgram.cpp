//===- RowProgram.cpp - Computing one row of a rowwise nest ---------------===//

#include "lib/Codegen/RowProgram.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

namespace {
/// One strip of this thread, with the values of the nest known at each element.
struct Piece {
  Strip strip;
  /// Holds unless the strip merely stands in for one past the row's end.
  Value exists;
  SmallVector<IRMapping> elements;
};

/// The strips that a thread holds at once; the team's are adjacent.
using Chunk = std::vector<Piece>;
/// One tuple for each of the thread's rows, or several such lists in a row.
using Sums = SmallVector<Tuple>;

class RowEmitter {
public:
  RowEmitter(const NestKernel &kernel, const RowWalk &walk)
      : kernel(kernel), b(kernel.builder), walk(walk),
        body(kernel.finishBody()),
        zero(walk.rows.offset(kernel.problem.outputs[0].strides) * 0),
        member(walk.team ? walk.team->member() : zero),
        teamSize(walk.team ? walk.team->size : 1),
        length(exactVolume(walk.strips)),
        uniform(walk.rows.width, kernel.captured()) {}

  void emit();

private:
  bool movesAlongRow(const Operand &operand) const;
  bool isVarying(Operation &op) const;
  Chunk loadChunk(const Index &first, int64_t strips) const;
  Sums forEachChunk(const Sums &carried, bool anyOrder,
                    function_ref<Sums(Chunk &, Sums)> visit);
  Tuple evaluate(ValueRange values, Piece &piece, size_t element) const;
  Tuple identitiesOf(ValueRange identities) const;
  void reduce(plan::ReduceOp op);
  void scan(plan::ScanOp op, Chunk &chunk, MutableArrayRef<Tuple> carries);
  void store(Chunk &chunk);
  void finishRow();

  const NestKernel &kernel;
  KernelBuilder &b;
  const RowWalk &walk;
  Block &body;
  Index zero, member;
  int64_t teamSize;
  /// In strips.
  Size length;
  /// For each row, the values that are the same all along it.
  SmallVector<IRMapping> uniform;
  DenseSet<Value> varying;
  /// The whole row, if it fits.
  std::optional<Chunk> resident;
  bool goesBackwards = false;
};
} // namespace

bool RowEmitter::movesAlongRow(const Operand &operand) const {
  return llvm::any_of(kernel.problem.reduced(), [&](unsigned mode) {
    return operand.strides[mode] != 0;
  });
}

bool RowEmitter::isVarying(Operation &op) const {
  SetVector<Value> used(llvm::from_range, op.getOperands());
  getUsedValuesDefinedAbove(op.getRegions(), used);
  return isa<plan::ScanOp>(op) || llvm::any_of(used, [&](Value value) {
           return varying.contains(value);
         });
}

/// This thread's share of `strips` strips from `first` on.
Chunk RowEmitter::loadChunk(const Index &first, int64_t strips) const {
  Chunk chunk;
  for (int64_t start = 0; start < strips; start += teamSize) {
    Index index = first + member + start;
    Value exists;
    if (length.isStatic() ? start + teamSize > strips
                          : !length.isMultipleOf(strips)) {
      exists = index < length;
      index = index.min(length - 1);
    }
    auto offset = [this, index](const Hinted &strides) {
      return walk.rows.offset(strides) + offsetOf(walk.strips, index, strides);
    };
    Strip strip = {offset, walk.vectorMode, walk.width * walk.rows.width};
    chunk.push_back({strip, exists, SmallVector<IRMapping>(strip.width)});
    for (auto [extra, argument] :
         llvm::zip_equal(kernel.problem.extras, body.getArguments()))
      if (varying.contains(argument))
        for (auto [known, value] :
             llvm::zip_equal(chunk.back().elements, kernel.load(extra, strip)))
          known.map(argument, value);
  }
  return chunk;
}

/// Passes that may go in `anyOrder` take turns in direction, so that each
/// starts with what the last has left in the cache.
Sums RowEmitter::forEachChunk(const Sums &carried, bool anyOrder,
                              function_ref<Sums(Chunk &, Sums)> visit) {
  if (resident)
    return visit(*resident, carried);

  // The loop takes all of a dynamic row, whose last chunk may overrun.
  int64_t step = teamSize * walk.unroll;
  int64_t left = length.isStatic() ? length.typical() % step : 0;
  Size whole = (length - left).piecesOf(step) * step;
  bool backwards =
      anyOrder && walk.team && std::exchange(goesBackwards, !goesBackwards);
  Sums sums = b.loopOverTuples(
      zero, whole, step, carried, [&](Index first, Sums state) {
        Chunk chunk =
            loadChunk(backwards ? first * -1 + (whole - step) : first, step);
        return visit(chunk, std::move(state));
      });
  if (left == 0)
    return sums;
  Chunk rest = loadChunk(zero + whole, left);
  return visit(rest, sums);
}

Tuple RowEmitter::evaluate(ValueRange values, Piece &piece,
                           size_t element) const {
  IRMapping &known = piece.elements[element];
  for (auto [from, to] : uniform[element % uniform.size()].getValueMap())
    known.map(from, to);
  return llvm::map_to_vector(
      values, [&](Value value) { return kernel.evaluate(value, known); });
}

Tuple RowEmitter::identitiesOf(ValueRange identities) const {
  return llvm::map_to_vector(
      identities, [&](Value value) { return uniform[0].lookup(value); });
}

void RowEmitter::reduce(plan::ReduceOp op) {
  auto combine = [&](ValueRange x, ValueRange y) {
    return kernel.evaluate(op.getCombine(), x, y, uniform[0]);
  };
  auto addChunk = [&](Chunk &chunk, Sums sums) {
    for (Piece &piece : chunk) {
      for (int64_t i = 0; i < piece.strip.width; ++i) {
        Tuple &sum = sums[i % sums.size()];
        sum = b.select(piece.exists,
                       combine(sum, evaluate(op.getValues(), piece, i)), sum);
      }
    }
    return sums;
  };
  Sums sums =
      forEachChunk(Sums(uniform.size(), identitiesOf(op.getIdentities())),
                   /*anyOrder=*/true, addChunk);
  if (walk.team) {
    sums = walk.team->reduce(sums, combine);
    walk.team->release();
  }
  for (auto [known, sum] : llvm::zip_equal(uniform, sums))
    known.map(op.getResults(), sum);
}

/// Scans within each strip, then the strips' sums across the team. Strips past
/// the end come last, so they spoil no prefix.
void RowEmitter::scan(plan::ScanOp op, Chunk &chunk,
                      MutableArrayRef<Tuple> carries) {
  auto combine = [&](ValueRange x, ValueRange y) {
    return kernel.evaluate(op.getCombine(), x, y, uniform[0]);
  };
  size_t rows = uniform.size();
  SmallVector<Sums> withinStrips;
  Sums stripSums;
  for (Piece &piece : chunk) {
    Sums &within = withinStrips.emplace_back();
    for (size_t i = 0; i < piece.elements.size(); ++i) {
      Tuple term = evaluate(op.getValues(), piece, i);
      within.push_back(i < rows ? term : combine(within[i - rows], term));
    }
    llvm::append_range(stripSums, ArrayRef(within).take_back(rows));
  }

  Tuple identity = identitiesOf(op.getIdentities());
  SmallVector<Team::Prefix> prefixes;
  if (walk.team) {
    prefixes = walk.team->scan(stripSums, identity, combine);
    walk.team->release();
  }
  for (auto [round, piece, within] : llvm::enumerate(chunk, withinStrips)) {
    for (auto [row, carry] : llvm::enumerate(carries)) {
      size_t strip = round * rows + row;
      Tuple before = walk.team ? combine(carry, prefixes[strip].before) : carry;
      for (size_t i = row; i < within.size(); i += rows)
        piece.elements[i].map(op.getResults(), combine(before, within[i]));
      carry =
          combine(carry, walk.team ? prefixes[strip].total : stripSums[strip]);
    }
  }
}

void RowEmitter::store(Chunk &chunk) {
  for (Piece &piece : chunk) {
    for (auto [output, result] : llvm::zip_equal(
             kernel.problem.outputs, body.getTerminator()->getOperands())) {
      if (!movesAlongRow(output))
        continue;
      Values values;
      for (int64_t i = 0; i < piece.strip.width; ++i)
        values.append(evaluate(result, piece, i));
      b.ifThen(b.both(walk.rowsExist, piece.exists),
               [&] { kernel.store(output, piece.strip, values); });
    }
  }
}

void RowEmitter::finishRow() {
  Sums carried;
  for (auto op : body.getOps<plan::ScanOp>())
    carried.append(uniform.size(), identitiesOf(op.getIdentities()));
  auto finishChunk = [&](Chunk &chunk, Sums carries) {
    for (auto [position, op] : llvm::enumerate(body.getOps<plan::ScanOp>()))
      scan(op, chunk,
           MutableArrayRef(carries).slice(position * uniform.size(),
                                          uniform.size()));
    store(chunk);
    return carries;
  };
  if (llvm::any_of(kernel.problem.outputs, [&](const Operand &output) {
        return movesAlongRow(output);
      }))
    forEachChunk(carried, /*anyOrder=*/carried.empty(), finishChunk);

  for (auto [output, result] : llvm::zip_equal(
           kernel.problem.outputs, body.getTerminator()->getOperands())) {
    if (movesAlongRow(output))
      continue;
    Values values = llvm::map_to_vector(
        uniform, [&](IRMapping &known) { return known.lookup(result); });
    b.ifThen(b.both(walk.rowsExist, member < 1),
             [&] { kernel.store(output, walk.rows, values); });
  }
}

void RowEmitter::emit() {
  for (auto [extra, argument] :
       llvm::zip_equal(kernel.problem.extras, body.getArguments())) {
    if (movesAlongRow(extra))
      varying.insert(argument);
    else
      for (auto [known, value] :
           llvm::zip_equal(uniform, kernel.load(extra, walk.rows)))
        known.map(argument, value);
  }
  if (length.isStatic() && length.typical() <= teamSize * walk.unroll)
    resident = loadChunk(zero, length.typical());

  for (Operation &op : body.without_terminator()) {
    if (auto reduction = dyn_cast<plan::ReduceOp>(op))
      reduce(reduction);
    else if (isVarying(op))
      varying.insert_range(op.getResults());
    else
      for (IRMapping &known : uniform)
        b.clone(op, known);
  }
  finishRow();
}

void codegen::emitRow(const NestKernel &kernel, const RowWalk &walk) {
  RowEmitter(kernel, walk).emit();
}

void codegen::emitRowSerially(const NestKernel &kernel, const Strip &row) {
  const Problem &problem = kernel.problem;
  emitRow(kernel, {.rows = row,
                   .strips = digitsOf(problem.reduced(), problem.extents)});
}
