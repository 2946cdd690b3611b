//===- RandomEinsumTest.cpp - Any einsum, against the reference -----------===//

#include "test/EndToEnd/Layouts.h"
#include "tools/Reference/Subscripts.h"

#include <set>

using namespace tensorc;
using namespace tensorc::reference;
using namespace tensorc::test;

namespace {
/// Writes one random expression, and the shapes of its operands.
class ExpressionWriter {
public:
  ExpressionWriter(Dice &dice, int64_t maxPoints)
      : dice(dice), room(maxPoints) {
    if (dice.percent(25))
      for (int64_t axes = dice.between(0, 2); axes > 0; --axes)
        ellipsis.push_back(drawExtent());
    labels = dice.shuffled(Term{"a", "b", "i", "j", "k", "Z", "α", "名"});
    labels.resize(dice.between(1, 6));
    for (const Label &label : labels)
      extents[label] = drawExtent();
  }

  /// Adds an operand's subscripts to `text`.
  Shape writeOperand(std::string &text) {
    Term term = dice.shuffled(labels);
    term.resize(std::min<size_t>(term.size(),
                                 dice.pick({0, 1, 1, 2, 2, 2, 3, 3, 3, 4})));
    used.insert(term.begin(), term.end());
    std::map<Label, int64_t> own = extents;
    for (const Label &label : term)
      if (dice.percent(8))
        own[label] = 1;
    if (!term.empty() && dice.percent(15))
      insert(term, dice.pick(term));
    if (!ellipsis.empty() && dice.percent(70)) {
      insert(term, "...");
      used.insert("...");
    }

    Shape shape;
    for (const Label &label : term) {
      text += label;
      if (label != "...")
        shape.push_back(own[label]);
      else
        for (size_t axis = dice.pick({0, 0, 1}); axis < ellipsis.size(); ++axis)
          shape.push_back(dice.percent(20) ? 1 : ellipsis[axis]);
    }
    return shape;
  }

  void writeOutput(std::string &text) {
    if (dice.percent(12))
      return;
    Term term;
    for (const Label &label : dice.shuffled(Term(used.begin(), used.end())))
      if (label == "..." || dice.percent(55))
        term.push_back(label);
    if (!term.empty() && term[0] != "..." && extents[term[0]] < 20 &&
        dice.percent(10))
      insert(term, Label(term[0]));
    text += "->";
    for (const Label &label : term)
      text += label;
  }

private:
  int64_t drawExtent() {
    if (dice.percent(2))
      return 0;
    int64_t extent = std::min<int64_t>(
        room,
        dice.pick({1, 2, 2, 3, 3, 4, 5, 7, 8, 11, 13, 16, 17, 31, 32, 67}));
    room /= extent;
    return extent;
  }

  void insert(Term &term, const Label &label) {
    term.insert(term.begin() + dice.between(0, term.size()), label);
  }

  Dice &dice;
  /// By how much the product of the extents may still grow.
  int64_t room;
  Term labels;
  std::map<Label, int64_t> extents;
  Shape ellipsis;
  std::set<Label> used;
};

using RandomEinsum = TargetTest;
} // namespace

static ContractionPath randomPath(Dice &dice, int64_t operands) {
  ContractionPath path;
  for (int64_t live = operands; live > 1; --live) {
    int64_t first = dice.between(0, live - 1);
    path.push_back({first, (first + dice.between(1, live - 1)) % live});
  }
  return path;
}

/// A type that a result converts to with a defined value.
static DType randomOutputType(Dice &dice, DType computeType) {
  Kind lowest = kindOf(computeType) == Kind::Unsigned ? Kind::Signed
                                                      : kindOf(computeType);
  DType dtype = dice.pick(kDTypes);
  return kindOf(dtype) >= lowest ? dtype : computeType;
}

static Case randomCase(Dice &dice, bool mixed, Oddities oddities) {
  Case problem;
  DType common = dice.pick(kDTypes);
  size_t operands = dice.pick({1, 1, 2, 2, 2, 2, 3, 3, 4, 5});
  while (problem.operands.size() < operands)
    problem.operands.push_back({{mixed ? dice.pick(kDTypes) : common}});
  if (mixed && dice.percent(25))
    problem.options.dtype = promote(std::array{problem.computeType(), common});
  DType dtype = problem.computeType();
  problem.values = randomValues(dice, dtype);

  // Longer sums could overflow f16.
  ExpressionWriter writer(dice, dtype == DType::F16 ? 2000 : 30000);
  bool grouped = operands > 2 && dice.percent(15);
  for (size_t i = 0; i < operands; ++i) {
    problem.expression += i == 0                         ? ""
                          : grouped && i == operands - 2 ? ",("
                                                         : ",";
    Layout &operand = problem.operands[i];
    operand = randomLayout(dice, operand.type.dtype,
                           writer.writeOperand(problem.expression), oddities);
  }
  if (grouped)
    problem.expression += ")";
  else if (operands > 1 && dice.percent(25))
    problem.options.optimize = randomPath(dice, operands);
  else
    problem.options.optimize = dice.pick({Optimize::Auto, Optimize::LeftToRight,
                                          Optimize::Greedy, Optimize::Optimal});
  writer.writeOutput(problem.expression);

  oddities.repeated = 0;
  problem.output =
      randomLayout(dice, mixed ? randomOutputType(dice, dtype) : dtype,
                   problem.resultShape(), oddities);
  return problem;
}

constexpr int kCases = 400;
constexpr Oddities kViews = {.offset = 40,
                             .padded = 25,
                             .stepped = 12,
                             .reversed = 20,
                             .repeated = 8,
                             .permuted = 50};

TEST_P(RandomEinsum, RowMajor) {
  checkRandom(GetParam(), kCases,
              [](Dice &dice) { return randomCase(dice, /*mixed=*/false, {}); });
}

TEST_P(RandomEinsum, Views) {
  checkRandom(GetParam(), kCases, [](Dice &dice) {
    return randomCase(dice, /*mixed=*/false, kViews);
  });
}

TEST_P(RandomEinsum, MixedTypes) {
  checkRandom(GetParam(), kCases, [](Dice &dice) {
    return randomCase(dice, /*mixed=*/true,
                      dice.percent(50) ? kViews : Oddities());
  });
}

/// Whole-range integers show whether each conversion extends the right way.
TEST_P(RandomEinsum, EveryWideningConversion) {
  for (DType from : kDTypes) {
    for (DType to : kDTypes) {
      if (promote(std::array{from, to}) == to)
        check({.expression = "i->i",
               .operands = {{{from, {37}}}},
               .output = {{to, {37}}},
               .options = {.dtype = to, .compile = {GetParam()}},
               .values = Values::Wide});
    }
  }
}

TC_INSTANTIATE_ON(RandomEinsum, Target::Cpu, Target::Sim, Target::Cuda);
