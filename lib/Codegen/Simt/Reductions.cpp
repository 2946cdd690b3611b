//===- Reductions.cpp - Reductions, scans and histograms ------------------===//

#include "lib/Codegen/Kit/Atomic.h"
#include "lib/Codegen/Kit/Team.h"
#include "lib/Codegen/Simt/Threads.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

/// By the number of the element, in thread zero.
using Tuples = std::map<int64_t, Tuple>;

static Tuples zipElements(ArrayRef<Held> sources) {
  Tuples tuples;
  for (const Held &source : sources)
    for (int64_t element : source.elements())
      tuples[element].push_back(source.at(element));
  return tuples;
}

static SmallVector<Held> heldOperands(const Threads &threads, Operation *op) {
  return llvm::map_to_vector(op->getOperands(),
                             [&](Value each) { return threads.get(each); });
}

static SmallVector<Tuple> inOrder(const Tuples &tuples) {
  return SmallVector<Tuple>(llvm::make_second_range(tuples));
}

/// The threads that differ in so many `bits` of their numbers, from the `first`
/// on, with the shared memory that they need to combine `tuples`.
static Team formTeam(Threads &threads, int64_t first, int64_t bits,
                     const Tuples &tuples) {
  Team inWarp(threads.block, 1 << bits, 1 << first);
  if (!inWarp.spansWarps())
    return inWarp;
  int64_t bytes = 0;
  for (Value value : tuples.begin()->second)
    bytes += storageBytes(value.getType());
  int64_t start =
      threads.arena.borrow(bytes * tuples.size() * threads.block.threads);
  threads.arena.noteRead();
  return {threads.block, 1 << bits, 1 << first, start};
}

void codegen::emit(Threads &threads, tile::ReduceOp op) {
  auto combine = [&](ValueRange x, ValueRange y) {
    return threads.program.combine(op.getCombine(), x, y);
  };
  SmallVector<Held> sources = heldOperands(threads, op);
  AxisBits axis(tile::getShape(op.getOperand(0).getType()), op.getAxis());
  Tuples tuples = zipElements(sources);
  for (int64_t bit : llvm::seq(axis.low, axis.end()))
    for (auto &[element, tuple] : tuples)
      if (int64_t next = element | int64_t(1) << bit; next != element)
        if (auto partner = tuples.extract(next))
          tuple = combine(tuple, partner.mapped());

  ArrayRef<int64_t> bits = sources[0].layout.threads;
  for (size_t first = 0; first < bits.size(); ++first) {
    size_t count =
        bits.drop_front(first)
            .take_while([&](int64_t bit) { return axis.contains(bit); })
            .size();
    Team team = formTeam(threads, first, count, tuples);
    llvm::copy(team.reduce(inOrder(tuples), combine),
               llvm::make_second_range(tuples).begin());
    first += count;
  }

  for (OpResult result : op.getResults()) {
    auto next = tuples.begin();
    threads.define(result, [&](int64_t) {
      return next++->second[result.getResultNumber()];
    });
  }
}

namespace {
/// Scans ever longer chunks of an axis, from its lowest bit on.
class Scanner {
public:
  Scanner(Threads &threads, Region &region, Tuples tuples)
      : prefixes(tuples), threads(threads), b(threads.builder), region(region),
        totals(std::move(tuples)) {}

  void joinRegisters(int64_t bit);
  void joinThreads(int64_t first, int64_t bits);

  /// From the start of each element's chunk.
  Tuples prefixes;

private:
  Tuple combine(ValueRange x, ValueRange y) const {
    return threads.program.combine(region, x, y);
  }
  Tuple combineIfPresent(ValueRange x, ValueRange y) const;

  Threads &threads;
  KernelBuilder &b;
  Region &region;
  /// Of each chunk, under its first element.
  Tuples totals;
  /// The bits in which a thread's elements of one chunk differ.
  int64_t joined = 0;
};
} // namespace

void Scanner::joinRegisters(int64_t bit) {
  int64_t upper = int64_t(1) << bit;
  joined |= upper;
  for (auto &[element, prefix] : prefixes)
    if (element & upper)
      prefix = combine(totals[element & ~joined], prefix);
  for (auto &[element, total] : totals)
    total = combine(total, totals.extract(element | upper).mapped());
}

/// A user's combiner has no identity, so these tuples end in a flag that says
/// whether they count.
Tuple Scanner::combineIfPresent(ValueRange x, ValueRange y) const {
  Tuple left = x.drop_back(), right = y.drop_back();
  Tuple result =
      b.select(x.back(), b.select(y.back(), combine(left, right), left), right);
  result.push_back(b.binary<arith::OrIOp>(x.back(), y.back()));
  return result;
}

void Scanner::joinThreads(int64_t first, int64_t bits) {
  Value yes = b.constant(b.getI1Type(), 1);
  Tuple absent = totals.begin()->second;
  absent.push_back(b.zero(b.getI1Type()));
  for (auto &[element, total] : totals)
    total.push_back(yes);
  SmallVector<Team::Prefix> scanned =
      formTeam(threads, first, bits, totals)
          .scan(inOrder(totals), absent, [&](ValueRange x, ValueRange y) {
            return combineIfPresent(x, y);
          });

  std::map<int64_t, Tuple> before;
  for (auto [chunk, outcome] : llvm::zip_equal(totals, scanned)) {
    before[chunk.first] = outcome.before;
    chunk.second = outcome.total;
    chunk.second.pop_back();
  }
  for (auto &[element, prefix] : prefixes) {
    ValueRange earlier = before[element & ~joined];
    prefix =
        b.select(earlier.back(), combine(earlier.drop_back(), prefix), prefix);
  }
}

void codegen::emit(Threads &threads, tile::ScanOp op) {
  AxisBits axis(tile::getShape(op.getOperand(0).getType()), op.getAxis());
  SmallVector<Held> tiles = heldOperands(threads, op);
  auto flipIfReversed = [&] {
    if (op.getReverse())
      for (auto [tile, type] : llvm::zip_equal(tiles, op.getResultTypes()))
        tile = exchange(threads, tile, tile.layout, getElementTypeOrSelf(type),
                        axis.mask());
  };
  flipIfReversed();

  Scanner scanner(threads, op.getCombine(), zipElements(tiles));
  ArrayRef<int64_t> bits = tiles[0].layout.threads;
  for (int64_t bit = axis.low; bit < axis.end();) {
    size_t first = llvm::find(bits, bit) - bits.begin(), end = first;
    for (; end < bits.size() && bits[end] == bit && bit < axis.end(); ++end)
      ++bit;
    if (first == end)
      scanner.joinRegisters(bit++);
    else
      scanner.joinThreads(first, end - first);
  }

  for (auto &[element, prefix] : scanner.prefixes)
    for (auto [tile, value] : llvm::zip_equal(tiles, prefix))
      tile.at(element) = value;
  flipIfReversed();
  for (auto [result, tile] : llvm::zip_equal(op.getResults(), tiles))
    threads.held[result] = tile;
}

void codegen::emit(Threads &threads, tile::HistogramOp op) {
  KernelBuilder &b = threads.builder;
  Type i32 = b.getI32Type();
  Held counts = threads.blank(op);
  Pointer bins = threads.block.shared(
      i32, threads.arena.borrow(counts.count() * storageBytes(i32)));
  Pointer own = bins + threads.firstElement(counts.layout);
  b.ifThen(threads.isOwner(counts.layout), [&] {
    for (int64_t bin : counts.elements())
      (own + bin).store(b.i32(0));
  });
  threads.arena.barrier();

  const Held &source = threads.get(op.getSource());
  Value isOwner = threads.isOwner(source.layout);
  for (int64_t element : source.elements()) {
    Value bin = source.at(element);
    if (bin.getType().getIntOrFloatBitWidth() < 32)
      bin = b.convert<arith::ExtUIOp>(i32, bin);
    Value exists =
        arith::CmpIOp::create(b, arith::CmpIPredicate::ult, bin,
                              b.constant(bin.getType(), counts.count()));
    b.ifThen(
        b.both(b.both(isOwner, exists), threads.get(op.getMask(), element)),
        [&] { addAtomically(b, bins + Index(b, bin), b.i32(1)); });
  }
  threads.arena.noteWrite();
  threads.arena.beginRead();
  threads.define(op, [&](int64_t bin) { return (own + bin).load(1)[0]; });
}
