//===- ScheduleTest.cpp - Each schedule, forced ---------------------------===//

#include "test/EndToEnd/Layouts.h"

#include <map>

using namespace tensorc;
using namespace tensorc::reference;
using namespace tensorc::test;

namespace {
/// Builds an einsum from groups of modes, each mode a letter.
class Modes {
public:
  explicit Modes(Dice &dice) : dice(dice), aligned(dice.percent(50)) {}

  /// Up to `most` new modes, whose extents multiply to about `low` to `high`.
  /// They are multiples of 8, where there is room, in half of all problems.
  std::string add(int most, int64_t low, int64_t high) {
    std::string group;
    int64_t room = dice.between(low, high);
    for (int left = dice.between(1, most); left > 1 && room >= 16; --left) {
      int64_t extent = aligned && room >= 64
                           ? 8
                           : dice.between(2, std::min<int64_t>(room / 8, 9));
      group += add(extent);
      room /= extent;
    }
    return group + add(aligned && room >= 8 ? room / 8 * 8 : room);
  }

  char add(int64_t extent) {
    char label = 'a' + extents.size();
    extents[label] = extent;
    return label;
  }

  std::string maybe(int chance, int64_t high) {
    return dice.percent(chance) ? add(1, 2, high) : "";
  }

  /// The einsum of these terms, of which the last is the output.
  Case build(const std::vector<std::string> &terms, DType dtype,
             const Oddities &oddities) {
    Case problem;
    for (size_t i = 0; i < terms.size(); ++i) {
      problem.expression += (i == 0                  ? ""
                             : i + 1 == terms.size() ? "->"
                                                     : ",") +
                            terms[i];
      Shape shape;
      for (char label : terms[i])
        shape.push_back(extents[label]);
      problem.operands.push_back(randomLayout(
          dice, dtype, shape, dice.percent(35) ? oddities : Oddities()));
    }
    problem.output = problem.operands.back();
    problem.operands.pop_back();
    problem.values = randomValues(dice, dtype);
    return problem;
  }

private:
  Dice &dice;
  bool aligned;
  std::map<char, int64_t> extents;
};

class Schedule : public TargetTest {
protected:
  /// Checks problems with a kind forced, at its best rank and at others.
  void force(const std::string &kind, int count,
             const std::function<Case(Dice &)> &generate) {
    checkRandom(GetParam(), count, [&](Dice &dice) {
      Case problem = generate(dice);
      problem.expectedSchedule = problem.options.compile.schedule = kind;
      problem.needsHopper = kind == "tma" || kind == "wgmma";
      if (dice.percent(50))
        problem.options.compile.schedule +=
            ":" + std::to_string(dice.pick({1, 2, 3, 5, 11}));
      return problem;
    });
  }
};

class CpuSchedule : public TargetTest {
protected:
  /// Most problems get small tiles, and so edges and many threads.
  void withTiles(int count, const std::function<Case(Dice &)> &generate) {
    checkRandom(GetParam(), count, [&](Dice &dice) {
      Case problem = generate(dice);
      problem.options.compile.schedule =
          "tile:" + std::to_string(dice.pick({1, 3, 5, 8, 13, 20, 999, 999}));
      return problem;
    });
  }
};

using LongReduction = TargetTest;
} // namespace

constexpr Oddities kUnitStride = {.offset = 50, .padded = 40};
constexpr Oddities kAnyStride = {
    .offset = 50, .padded = 30, .stepped = 10, .reversed = 15};

/// A copy or a product, whose second operand may lack some modes.
static Case pointwise(Dice &dice, bool transposed) {
  Modes modes(dice);
  std::string outer = modes.maybe(50, 5);
  std::string rows = modes.add(2, 8, 130), columns = modes.add(2, 8, 130);
  std::string output = outer + rows + columns;
  std::string input = output;
  while (transposed && input.back() == output.back())
    input = dice.shuffled(input);
  std::vector<std::string> terms = {input, output};
  if (dice.percent(50))
    terms.insert(terms.begin() + dice.between(0, 1),
                 dice.pick({output, input, rows, columns, outer}));
  return modes.build(terms, dice.pick(kDTypes),
                     transposed ? kUnitStride : kAnyStride);
}

/// A sum, a batch of dot products, or a product of a matrix and a vector.
static Case sumOf(Dice &dice, Modes &modes, const std::string &kept,
                  const std::string &summed, DType dtype) {
  std::vector<std::string> terms = {dice.shuffled(kept + summed)};
  if (dice.percent(65))
    terms.push_back(dice.pick(
        {terms[0], dice.shuffled(summed), dice.shuffled(kept + summed)}));
  terms.push_back(dice.shuffled(kept));
  return modes.build(terms, dtype, kAnyStride);
}

static Case reduction(Dice &dice) {
  Modes modes(dice);
  std::string kept = dice.percent(90) ? modes.add(3, 2, 300) : "";
  std::string summed = modes.add(3, 2, dice.pick({8, 70, 700}));
  return sumOf(dice, modes, kept, summed, dice.pick(kDTypes));
}

static Case product(Dice &dice, DType dtype) {
  Modes modes(dice);
  std::string batch = modes.maybe(35, 3);
  std::string m = modes.add(3, 8, dice.pick({40, 200}));
  std::string n = modes.add(3, 8, dice.pick({40, 150}));
  std::string k = modes.add(2, 8, dice.pick({40, 150}));
  return modes.build({dice.shuffled(batch + m + k),
                      dice.shuffled(batch + k + n),
                      dice.shuffled(batch + m + n)},
                     dtype, kAnyStride);
}

static auto productOf(const std::vector<DType> &dtypes) {
  return [=](Dice &dice) { return product(dice, dice.pick(dtypes)); };
}

TEST_P(Schedule, Flat) {
  force("flat", 150,
        [](Dice &dice) { return pointwise(dice, dice.percent(20)); });
}

TEST_P(Schedule, Transpose) {
  force("transpose", 150,
        [](Dice &dice) { return pointwise(dice, /*transposed=*/true); });
}

TEST_P(Schedule, Row) { force("row", 200, reduction); }

TEST_P(Schedule, Column) { force("column", 200, reduction); }

TEST_P(Schedule, MmaHalf) {
  force("mma", 150, productOf({DType::F16, DType::BF16}));
}

TEST_P(Schedule, MmaReal) {
  force("mma", 150, productOf({DType::F32, DType::F64}));
}

TEST_P(Schedule, MmaComplex) {
  force("mma", 50, productOf({DType::C64, DType::C128}));
}

TEST_P(Schedule, MmaConvertsOperandsAndResult) {
  force("mma", 60, [](Dice &dice) {
    Case problem = product(
        dice, dice.pick({DType::F16, DType::BF16, DType::F32, DType::F64}));
    problem.operands[dice.between(0, 1)].type.dtype =
        dice.pick({DType::Bool, DType::I8, DType::U8, DType::F16, DType::F32});
    problem.output.type.dtype =
        dice.pick({DType::BF16, DType::F32, DType::F64});
    return problem;
  });
}

/// A product that TMA can read where it lies: each factor ends in an aligned
/// mode of M, N or K. A long batch gives each block several tiles.
static Case boxProduct(Dice &dice, DType dtype) {
  Modes modes(dice);
  bool isLong = dice.percent(12);
  auto lead = [&] { return modes.add(16 * dice.between(1, isLong ? 2 : 7)); };
  std::string batch = isLong ? modes.add(1, 270, 400) : modes.maybe(35, 3);
  char m = lead(), n = lead(), k = lead();
  auto others = [&] {
    return isLong ? "" : modes.maybe(60, 6) + modes.maybe(20, 3);
  };
  std::string ms = others(), ns = others(), ks = others();
  auto term = [&](const std::string &rest, char first, char second) {
    if (byteWidth(dtype) > 1 && dice.percent(50))
      std::swap(first, second);
    return dice.shuffled(batch + rest + first) + second;
  };
  return modes.build({term(ms + ks, m, k), term(ns + ks, n, k),
                      dice.percent(80)
                          ? term(ms + ns, m, n)
                          : dice.shuffled(batch + ms + ns + m + n)},
                     dtype, {});
}

/// In half of all cases, the operands must be repacked first.
static auto boxProductOf(const std::vector<DType> &dtypes) {
  return [=](Dice &dice) {
    return (dice.percent(50) ? boxProduct : product)(dice, dice.pick(dtypes));
  };
}

TEST_P(Schedule, Tma) {
  force("tma", 50,
        boxProductOf({DType::BF16, DType::F32, DType::F64, DType::C64}));
}

TEST_P(Schedule, WgmmaHalf) {
  force("wgmma", 50, [](Dice &dice) {
    Case problem = boxProductOf({DType::F16, DType::BF16})(dice);
    if (dice.percent(25))
      problem.output.type.dtype = dice.pick({DType::F32, DType::F64});
    return problem;
  });
}

TEST_P(Schedule, WgmmaBytes) {
  force("wgmma", 30, [](Dice &dice) {
    bool isFloat = dice.percent(50);
    Case problem = boxProductOf({DType::I8})(dice);
    for (Layout &operand : problem.operands)
      operand.type.dtype = isFloat ? dice.pick({DType::F8E4M3, DType::F8E5M2})
                                   : dice.pick({DType::I8, DType::U8});
    problem.options.dtype = problem.output.type.dtype =
        isFloat ? DType::F32 : DType::I32;
    problem.values = isFloat ? Values::Small : Values::Wide;
    return problem;
  });
}

/// Small whole numbers are exact in tf32.
static auto roundedProduct(Precision precision) {
  return [=](Dice &dice) {
    Case problem = boxProductOf({DType::F32, DType::C64})(dice);
    problem.options.compile.precision = precision;
    problem.values =
        precision == Precision::Tf32 ? Values::Small : Values::Normal;
    return problem;
  };
}

TEST_P(Schedule, Tf32) {
  force("wgmma", 15, roundedProduct(Precision::Tf32));
  force("mma", 15, roundedProduct(Precision::Tf32));
}

TEST_P(Schedule, Tf32x3) {
  force("tma", 10, roundedProduct(Precision::Tf32x3));
  force("mma", 10, roundedProduct(Precision::Tf32x3));
}

TEST_P(Schedule, Fma) {
  force("fma", 150, productOf({kDTypes.begin(), kDTypes.end()}));
}

/// A batch of small tensors, each multiplied by some matrices in turn. Those
/// are the same throughout the batch, or differ for each of its elements.
static Case chain(Dice &dice, DType dtype,
                  const std::vector<int64_t> &extents) {
  Modes modes(dice);
  std::string batch = modes.add(2, 2, 40),
              own(1, modes.add(dice.pick(extents)));
  own += modes.maybe(50, 4);
  std::vector<std::string> terms = {
      dice.percent(60) ? batch + own : dice.shuffled(batch + own)};
  for (int left = dice.between(1, extents.back() > 9 ? 2 : 3); left > 0;
       --left) {
    std::string matrix = dice.percent(40) ? batch : "";
    char &summed = own[dice.between(0, own.size() - 1)];
    matrix += summed;
    matrix += summed = modes.add(dice.pick(extents));
    terms.push_back(dice.percent(60) ? matrix : dice.shuffled(matrix));
  }
  if (dice.percent(30))
    terms.push_back(dice.pick({batch, own, batch + own}));
  terms.push_back(dice.percent(60) ? batch + own : dice.shuffled(batch + own));
  return modes.build(terms, dtype, kAnyStride);
}

/// The schedule that `problem` gets as a chain, with other tiles and threads,
/// and with so few blocks that each takes several tiles.
static std::string varyChainSchedule(Dice &dice, const Case &problem) {
  std::vector<TensorType> types;
  types.reserve(problem.operands.size());
  for (const Layout &operand : problem.operands)
    types.push_back(operand.type);
  KernelSummary kernel =
      prepareEinsum(problem.expression, types, problem.output.type,
                    {.compile = {Target::Cuda, "sm_80", "chain"}})
          ->kernels()
          .back();
  std::istringstream sizes(kernel.schedule.substr(kernel.schedule.find('=')));
  std::string text = "chain tile";
  char separator = 0;
  for (int64_t size = 0; sizes >> separator >> size;)
    text += separator + std::to_string(dice.between(1, size));
  return text + " threads=" + dice.pick({"32", "64", "256"}) + " blocks=" +
         std::to_string(std::min(kernel.blocks, dice.between(1, 3)));
}

static auto chainOf(const std::vector<DType> &dtypes,
                    const std::vector<int64_t> &extents) {
  return [=](Dice &dice) {
    Case problem = chain(dice, dice.pick(dtypes), extents);
    problem.expectedSchedule = "chain";
    problem.options.compile.schedule =
        "chain:" + std::to_string(dice.pick({0, 5, 20, 99}));
    if (dice.percent(50))
      problem.options.compile.schedule = varyChainSchedule(dice, problem);
    return problem;
  };
}

TEST_P(Schedule, ChainOfAnyType) {
  checkRandom(GetParam(), 40,
              chainOf({kDTypes.begin(), kDTypes.end()}, {2, 3, 4, 5, 8}));
}

TEST_P(Schedule, ChainOnTensorCores) {
  checkRandom(
      GetParam(), 30,
      chainOf({DType::F16, DType::BF16, DType::F64}, {7, 8, 13, 16, 16, 24}));
}

TC_INSTANTIATE_ON(Schedule, Target::Sim, Target::Cuda);

TEST_P(CpuSchedule, Pointwise) {
  withTiles(50, [](Dice &dice) { return pointwise(dice, dice.percent(60)); });
}

TEST_P(CpuSchedule, Sums) { withTiles(80, reduction); }

TEST_P(CpuSchedule, PackedProducts) {
  withTiles(60, [](Dice &dice) {
    Case problem = product(
        dice, dice.pick({DType::F16, DType::BF16, DType::F32, DType::F64,
                         DType::I32, DType::U64, DType::C64, DType::C128}));
    problem.expectedSchedule = "packed";
    return problem;
  });
}

TEST_P(CpuSchedule, PackingConvertsOperandsAndResult) {
  withTiles(25, [](Dice &dice) {
    Case problem = product(dice, dice.pick({DType::I32, DType::F32}));
    problem.operands[dice.between(0, 1)].type.dtype =
        dice.pick({DType::Bool, DType::I8, DType::U8});
    problem.output.type.dtype = DType::F64;
    problem.values = Values::Small;
    problem.expectedSchedule = "packed";
    return problem;
  });
}

TC_INSTANTIATE_ON(CpuSchedule, Target::Cpu);

/// Types that hold a sum of some hundred thousand small products.
constexpr std::array kLongSumTypes = {DType::I8,   DType::I32, DType::U64,
                                      DType::BF16, DType::F32, DType::F64,
                                      DType::C64};

static int64_t longExtent(Dice &dice) {
  return dice.pick({20011, 32768, 50000, 65537, 100003});
}

TEST_P(LongReduction, FewSums) {
  checkRandom(GetParam(), 60, [](Dice &dice) {
    Modes modes(dice);
    std::string kept = modes.maybe(60, 5), summed = modes.maybe(30, 3);
    summed += modes.add(longExtent(dice));
    return sumOf(dice, modes, kept, summed, dice.pick(kLongSumTypes));
  });
}

TEST_P(LongReduction, SmallDeepProduct) {
  checkRandom(GetParam(), 25, [](Dice &dice) {
    Modes modes(dice);
    std::string m = modes.add(1, 8, 17), n = modes.add(1, 8, 17);
    char k = modes.add(dice.pick({8192, 10000, 10007}));
    return modes.build({dice.shuffled(m + k), dice.shuffled(n + k), m + n},
                       dice.pick(kLongSumTypes), kUnitStride);
  });
}

TC_INSTANTIATE_ON(LongReduction, Target::Cpu, Target::Sim, Target::Cuda);
