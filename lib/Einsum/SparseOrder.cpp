//===- SparseOrder.cpp - Einsums of sparse matrices, in steps -------------===//

#include "lib/Einsum/SparseOrder.h"

#include "runtime/Errors.h"

#include "llvm/ADT/STLExtras.h"

using namespace tensorc;
using namespace tensorc::notation;
using llvm::ArrayRef;
using llvm::is_contained;
using Node = SparseOrder::Term;
using Terms = llvm::SmallVector<unsigned>;

namespace {
/// A product that would sum the mode `summed` of a matrix.
struct Candidate {
  unsigned matrix;
  Mode kept, summed;
  Terms factors;
  double elements;
};

class Orderer {
public:
  Orderer(const Network &network, ArrayRef<bool> isSparse);

  Result<SparseOrder> run();

private:
  const Modes &modesOf(unsigned term) const { return order.terms[term].modes; }
  bool isSparse(unsigned term) const { return order.terms[term].isSparse; }
  bool has(unsigned term, Mode mode) const {
    return is_contained(modesOf(term), mode);
  }
  template <typename Predicate>
  Terms select(Predicate predicate) const {
    return llvm::to_vector(llvm::make_filter_range(order.remaining, predicate));
  }
  Modes neededModes(ArrayRef<unsigned> terms, ArrayRef<Mode> ignored) const;

  unsigned add(Node term);
  unsigned gather(Terms terms, Mode axis, const Modes &rest);

  Terms connectedTo(unsigned first, ArrayRef<Mode> ignored) const;
  bool sample(unsigned matrix, bool onlyIfSummed);
  std::optional<Candidate> findProduct(unsigned matrix, int axis) const;
  bool multiplyByDense(ArrayRef<unsigned> matrices);
  bool multiplyBySparse(unsigned matrix);

  const Network &network;
  SparseOrder order;
};
} // namespace

Orderer::Orderer(const Network &network, ArrayRef<bool> isSparse)
    : network(network) {
  for (auto [modes, sparse] : llvm::zip_equal(network.inputs, isSparse))
    add({Node::Input, modes, sparse});
}

/// The modes of `terms` that the output or another term has too, each once.
Modes Orderer::neededModes(ArrayRef<unsigned> terms,
                           ArrayRef<Mode> ignored) const {
  Modes needed;
  for (unsigned term : terms)
    for (Mode mode : modesOf(term)) {
      auto needs = [&](unsigned other) {
        return !is_contained(terms, other) && has(other, mode);
      };
      if (!is_contained(ignored, mode) && !is_contained(needed, mode) &&
          (is_contained(network.output, mode) ||
           llvm::any_of(order.remaining, needs)))
        needed.push_back(mode);
    }
  return needed;
}

unsigned Orderer::add(Node term) {
  llvm::erase_if(order.remaining, [&](unsigned other) {
    return is_contained(term.operands, other);
  });
  order.terms.push_back(std::move(term));
  return order.remaining.emplace_back(order.terms.size() - 1);
}

static Modes withFirst(Mode mode, Modes modes) {
  modes.insert(modes.begin(), mode);
  return modes;
}

static Modes withLast(Mode mode, Modes modes) {
  modes.push_back(mode);
  return modes;
}

/// The einsum of `terms`, with `axis` before or after the other modes.
unsigned Orderer::gather(Terms terms, Mode axis, const Modes &rest) {
  if (llvm::none_of(terms, [&](unsigned term) { return has(term, axis); }))
    terms.push_back(add({Node::Ones, {axis}}));
  if (terms.size() == 1 &&
      is_contained({withFirst(axis, rest), withLast(axis, rest)},
                   modesOf(terms[0])))
    return terms[0];
  return add({Node::Dense,
              withFirst(axis, rest),
              false,
              {terms.begin(), terms.end()}});
}

/// The dense terms that modes other than `ignored` link to `first`.
Terms Orderer::connectedTo(unsigned first, ArrayRef<Mode> ignored) const {
  Terms found = {first};
  for (size_t next = 0; next < found.size(); ++next)
    for (Mode mode : modesOf(found[next]))
      if (!is_contained(ignored, mode))
        found.append(select([&](unsigned term) {
          return !isSparse(term) && has(term, mode) &&
                 !is_contained(found, term);
        }));
  return found;
}

/// Multiplies a matrix's entries by dense terms that leave no mode but its own.
/// With `onlyIfSummed`, by those alone that link its rows to its columns.
bool Orderer::sample(unsigned matrix, bool onlyIfSummed) {
  Modes own = modesOf(matrix);
  Terms left, right;
  for (unsigned first :
       select([&](unsigned term) { return !isSparse(term); })) {
    if (is_contained(left, first) || is_contained(right, first))
      continue;
    Terms linked = connectedTo(first, own);
    auto touch = [&](Mode mode) {
      return llvm::any_of(linked,
                          [&](unsigned term) { return has(term, mode); });
    };
    auto hasBoth = [&](unsigned term) {
      return has(term, own[0]) && has(term, own[1]);
    };
    if (!neededModes(linked, own).empty() || llvm::any_of(linked, hasBoth) ||
        (onlyIfSummed && !(touch(own[0]) && touch(own[1]))))
      continue;
    for (unsigned term : linked)
      (has(term, own[1]) ? right : left).push_back(term);
    // One sample for each sum, since several would multiply their extents.
    if (onlyIfSummed)
      break;
  }
  if (left.empty() && right.empty())
    return false;
  Modes summed = neededModes(left, own);
  unsigned x = gather(left, own[0], summed);
  unsigned y = gather(right, own[1], summed);
  add({Node::Sample, own, true, {matrix, x, y}});
  return true;
}

std::optional<Candidate> Orderer::findProduct(unsigned matrix, int axis) const {
  Mode summed = modesOf(matrix)[axis], kept = modesOf(matrix)[1 - axis];
  auto isUsable = [&](unsigned term) {
    return !isSparse(term) && !has(term, kept);
  };
  Terms factors = select(
      [&](unsigned term) { return term != matrix && has(term, summed); });
  if (is_contained(network.output, summed) || !llvm::all_of(factors, isUsable))
    return std::nullopt;

  // Other dense terms come first if they leave fewer columns to multiply.
  double columns = network.sizeOf(neededModes(factors, summed));
  for (size_t before = 0; before != factors.size();) {
    before = factors.size();
    for (unsigned term : select([&](unsigned other) {
           return isUsable(other) && !is_contained(factors, other);
         })) {
      factors.push_back(term);
      if (double fewer = network.sizeOf(neededModes(factors, summed));
          fewer < columns)
        columns = fewer;
      else
        factors.pop_back();
    }
  }
  double rows = network.sizeOf(summed) + network.sizeOf(kept);
  return Candidate{matrix, kept, summed, factors, rows * columns};
}

/// Takes the product whose dense operand and result are smallest.
bool Orderer::multiplyByDense(ArrayRef<unsigned> matrices) {
  std::optional<Candidate> best;
  for (unsigned matrix : matrices)
    for (int axis : {1, 0})
      if (std::optional<Candidate> found = findProduct(matrix, axis);
          found && (!best || found->elements < best->elements))
        best = found;
  if (!best)
    return false;
  Modes rest = neededModes(best->factors, best->summed);
  unsigned x = gather(best->factors, best->summed, rest);
  Modes first = withFirst(best->kept, rest), last = withLast(best->kept, rest);
  bool isLast = network.output == last ||
                (network.output != first && modesOf(x).front() != best->summed);
  add({Node::Product, isLast ? last : first, false, {best->matrix, x}});
  return true;
}

bool Orderer::multiplyBySparse(unsigned matrix) {
  for (int axis : {1, 0}) {
    Mode summed = modesOf(matrix)[axis], kept = modesOf(matrix)[1 - axis];
    Terms others = select(
        [&](unsigned term) { return term != matrix && has(term, summed); });
    if (is_contained(network.output, summed) || others.size() != 1 ||
        !isSparse(others[0]) || has(others[0], kept))
      continue;
    Mode far = modesOf(others[0])[modesOf(others[0])[0] == summed];
    if (network.output == Modes{far, kept})
      add({Node::SparseProduct, {far, kept}, true, {others[0], matrix}});
    else
      add({Node::SparseProduct, {kept, far}, true, {matrix, others[0]}});
    return true;
  }
  return false;
}

Result<SparseOrder> Orderer::run() {
  auto findMatrices = [&] {
    return select([&](unsigned term) { return isSparse(term); });
  };
  for (unsigned matrix : findMatrices())
    if (modesOf(matrix)[0] == modesOf(matrix)[1])
      return invalidArgument("operand ", matrix,
                             " is sparse, so its diagonal cannot be taken");

  for (Terms matrices; !(matrices = findMatrices()).empty();) {
    auto anyMatrix = [&](auto attempt) {
      return llvm::any_of(matrices, attempt);
    };
    // A product of two matrices may fill in, and so is the last resort.
    if (anyMatrix([&](unsigned matrix) { return sample(matrix, true); }) ||
        multiplyByDense(matrices) ||
        anyMatrix([&](unsigned matrix) { return sample(matrix, false); }) ||
        anyMatrix([&](unsigned matrix) { return multiplyBySparse(matrix); }))
      continue;
    if (order.remaining.size() == 1 &&
        std::ranges::is_permutation(modesOf(matrices[0]), network.output))
      break;
    std::vector<Modes> left;
    left.reserve(order.remaining.size());
    for (unsigned term : order.remaining)
      left.push_back(modesOf(term));
    return invalidArgument("'", network.spell(left, network.output),
                           "' is no product that a sparse matrix can take part "
                           "in; make the matrix dense first");
  }
  return std::move(order);
}

Result<SparseOrder> notation::orderSparse(const Network &network,
                                          ArrayRef<bool> isSparse) {
  return Orderer(network, isSparse).run();
}
