//===- MatrixTest.cpp - The simulator's matrix instructions ---------------===//

#include "test/Unit/Target/Kernels.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

using namespace tensorc;
using namespace tensorc::test;

static std::string structOf(int count, const std::string &type) {
  return "!llvm.struct<(" + llvm::join(std::vector(count, type), ", ") + ")>";
}

/// Defines `%slot0` and on: a lane's register `n` is element `32 * n + lane`.
static std::string defineSlots(int count) {
  std::string text;
  for (int n = 0; n < count; ++n)
    text += format("%base{0} = arith.constant {1} : i32\n"
                   "%slot{0} = arith.addi %base{0}, %thread : i32\n",
                   n, 32 * n);
  return text;
}

static std::string storeFields(int count, const std::string &type) {
  std::string text;
  for (int n = 0; n < count; ++n)
    text += format("%r{0} = llvm.extractvalue %r[{0}] : {1}\n", n,
                   structOf(count, type)) +
            store(format("%r{0}", n), type, "%out", format("%slot{0}", n));
  return text;
}

namespace {
struct MatrixMove : testing::TestWithParam<std::tuple<int, bool>> {
  int tiles = std::get<0>(GetParam());
  bool transposed = std::get<1>(GetParam());

  /// Lanes give their rows in reverse order, so that the addresses matter.
  std::string prologue() const {
    return defineSlots(tiles) + "%row = arith.subi %c31, %thread : i32\n" +
           address("%at", "vector<8xi16>", "%shared", "%row");
  }
  std::string intrinsic(const char *name) const {
    return format("llvm.call_intrinsic "
                  "\"llvm.nvvm.{0}.sync.aligned.m8n8.x{1}{2}.b16\"",
                  name, tiles, transposed ? ".trans" : "");
  }
  /// Where in memory the `index`th 16 bits of the registers belong.
  int place(int index) const {
    int tile = index / 64;
    int lane = index / 2 % 32;
    int row = lane / 4;
    int column = lane % 4 * 2 + index % 2;
    if (transposed)
      std::swap(row, column);
    return (31 - (8 * tile + row)) * 8 + column;
  }
};
} // namespace

TEST_P(MatrixMove, Loads) {
  GpuKernel kernel{
      prologue() + load("%x", "vector<8xi16>", "%in", "%thread") +
      store("%x", "vector<8xi16>", "%shared", "%thread") + "gpu.barrier\n" +
      format("%r = {0}(%at) : (!llvm.ptr<3>) -> {1}\n", intrinsic("ldmatrix"),
             tiles == 1 ? "i32" : structOf(tiles, "i32")) +
      (tiles == 1 ? store("%r", "i32", "%out", "%thread")
                  : storeFields(tiles, "i32"))};
  std::vector<uint16_t> out(64 * tiles);
  ASSERT_THAT(kernel(iota<uint16_t>(256), out), succeeds());
  for (int index = 0; index < 64 * tiles; ++index)
    ASSERT_EQ(out[index], place(index)) << index;
}

TEST_P(MatrixMove, Stores) {
  std::string body = prologue();
  std::string operands = "%at";
  std::string types = "!llvm.ptr<3>";
  for (int n = 0; n < tiles; ++n) {
    body += load(format("%x{0}", n), "i32", "%in", format("%slot{0}", n));
    operands += format(", %x{0}", n);
    types += ", i32";
  }
  GpuKernel kernel{body +
                   format("{0}({1}) : ({2}) -> ()\ngpu.barrier\n",
                          intrinsic("stmatrix"), operands, types) +
                   load("%y", "vector<8xi16>", "%shared", "%thread") +
                   store("%y", "vector<8xi16>", "%out", "%thread")};
  std::vector<uint16_t> out(256);
  ASSERT_THAT(kernel(iota<uint16_t>(64 * tiles), out), succeeds());
  std::vector<uint16_t> expected(256, 0xffff);
  for (int index = 0; index < 64 * tiles; ++index)
    expected[place(index)] = index;
  EXPECT_EQ(out, expected);
}

INSTANTIATE_TEST_SUITE_P(Simulator, MatrixMove,
                         testing::Combine(testing::Values(1, 2, 4),
                                          testing::Bool()));

// Small integers, so that every format holds them and every sum is exact.
static int valueOfA(int row, int k) { return (row * 7 + k * 3) % 23 - 11; }
static int valueOfB(int k, int column) { return (k * 5 + column * 9) % 19 - 9; }
static int valueOfC(int row, int column) { return row * 8 + column; }

namespace {
/// One form of mma.sync. The positions of a lane's `i`th element are worked out
/// as the PTX ISA does it, from the lane's group and its place in that group.
template <typename Sum>
struct Multiply {
  static constexpr bool kIsF64 = std::is_same_v<Sum, double>;
  using Register = std::conditional_t<kIsF64, uint64_t, uint32_t>;

  const char *name;
  const char *operandType;
  /// Null for s8.
  const llvm::fltSemantics *operandFormat;
  int m, k;
  int bits = operandFormat ? llvm::APFloat::getSizeInBits(*operandFormat) : 8;
  int perRegister = 8 * sizeof(Register) / bits;
  int registersOfA = m * k / 32 / perRegister;
  int registersOfB = 8 * k / 32 / perRegister;
  int registersOfC = m * 8 / 32;

  int elementOfA(int lane, int i) const {
    int word = i / perRegister;
    return valueOfA(lane / 4 + word % 2 * 8,
                    (lane % 4 + word / 2 * 4) * perRegister + i % perRegister);
  }
  int elementOfB(int lane, int i) const {
    int word = i / perRegister;
    return valueOfB((lane % 4 + word * 4) * perRegister + i % perRegister,
                    lane / 4);
  }
  static std::pair<int, int> placeInC(int lane, int i) {
    return {lane / 4 + (i < 2 ? 0 : 8), lane % 4 * 2 + (i & 1)};
  }

  Register encode(int value) const {
    if (!operandFormat)
      return static_cast<uint8_t>(value);
    return llvm::APFloat(*operandFormat, std::to_string(value))
        .bitcastToAPInt()
        .getZExtValue();
  }

  void appendOperand(std::vector<Register> &in, int registers,
                     int (Multiply::*element)(int, int) const) const {
    for (int index = 0; index < 32 * registers; ++index) {
      Register word = 0;
      for (int part = 0; part < perRegister; ++part)
        word |= encode((this->*element)(index % 32,
                                        index / 32 * perRegister + part))
                << bits * part;
      in.push_back(word);
    }
  }

  GpuKernel kernel() const {
    std::string sumType = kIsF64 ? "f64" : operandFormat ? "f32" : "i32";
    std::vector<std::string> types(registersOfA + registersOfB, operandType);
    types.insert(types.end(), registersOfC, sumType);
    std::string body = defineSlots(types.size());
    std::vector<std::string> operands;
    for (auto [n, type] : llvm::enumerate(types)) {
      operands.push_back(format("%x{0}", n));
      body += load(operands.back(), type, "%in", format("%slot{0}", n));
    }
    body += format(
        "%r = llvm.call_intrinsic \"llvm.nvvm.mma.{0}\"({1}) : ({2}) -> {3}\n",
        name, llvm::join(operands, ", "), llvm::join(types, ", "),
        structOf(registersOfC, sumType));
    return {body + storeFields(registersOfC, sumType)};
  }

  void check() const {
    SCOPED_TRACE(name);
    std::vector<Register> in;
    appendOperand(in, registersOfA, &Multiply::elementOfA);
    appendOperand(in, registersOfB, &Multiply::elementOfB);
    std::vector<Sum> expected;
    for (int index = 0; index < 32 * registersOfC; ++index) {
      auto [row, column] = placeInC(index % 32, index / 32);
      Sum sum = valueOfC(row, column);
      in.push_back(std::bit_cast<Register>(sum));
      for (int step = 0; step < k; ++step)
        sum += valueOfA(row, step) * valueOfB(step, column);
      expected.push_back(sum);
    }
    std::vector<Sum> out(expected.size());
    ASSERT_THAT(kernel()(in, out), succeeds());
    EXPECT_EQ(out, expected);
  }
};
} // namespace

TEST(Simulator, MultipliesF16) {
  const auto *f16 = &llvm::APFloat::IEEEhalf();
  Multiply<float>{"m16n8k8.row.col.f32.f32", "vector<2xf16>", f16, 16, 8}
      .check();
  Multiply<float>{"m16n8k16.row.col.f32.f32", "vector<2xf16>", f16, 16, 16}
      .check();
}

TEST(Simulator, MultipliesBf16) {
  const auto *bf16 = &llvm::APFloat::BFloat();
  Multiply<float>{"m16n8k8.row.col.bf16", "i32", bf16, 16, 8}.check();
  Multiply<float>{"m16n8k16.row.col.bf16", "i32", bf16, 16, 16}.check();
}

TEST(Simulator, MultipliesF64) {
  const auto *f64 = &llvm::APFloat::IEEEdouble();
  Multiply<double>{"m8n8k4.row.col.f64", "f64", f64, 8, 4}.check();
  Multiply<double>{"m16n8k4.row.col.f64", "f64", f64, 16, 4}.check();
}

TEST(Simulator, MultipliesTf32) {
  const auto *f32 = &llvm::APFloat::IEEEsingle();
  Multiply<float>{"m16n8k8.row.col.tf32", "i32", f32, 16, 8}.check();
}

TEST(Simulator, MultipliesS8) {
  Multiply<int>{"m16n8k16.row.col.s8", "i32", nullptr, 16, 16}.check();
  Multiply<int>{"m16n8k32.row.col.s8", "i32", nullptr, 16, 32}.check();
}
