//===- Hopper.h - Pieces of TMA and wgmma kernels, as text ------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_TARGET_HOPPER_H
#define TENSORC_TEST_UNIT_TARGET_HOPPER_H

#include "test/Unit/Target/Kernels.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

namespace tensorc::test {

/// Data lies below this offset in shared memory, and two mbarriers above.
inline constexpr int kDataBytes = 16384;

inline std::string fresh() {
  static int count = 0;
  return format("%value{0}", count++);
}

/// Appends the definition of a value to `text`, and returns its name.
inline std::string define(std::string &text, const std::string &definition) {
  std::string name = fresh();
  text += name + " = " + definition + "\n";
  return name;
}

inline std::string constant(std::string &text, int64_t value,
                            const char *type = "i32") {
  return define(text, format("arith.constant {0} : {1}", value, type));
}

inline std::string sharedAt(std::string &text, int offset) {
  return define(text, format("llvm.getelementptr %shared[{0}] : (!llvm.ptr<3>) "
                             "-> !llvm.ptr<3>, i8",
                             offset));
}

/// Runs `body` on the threads from `first` up to `end`.
inline std::string on(int first, int end, const std::string &body) {
  std::string text;
  std::string rank = define(
      text, format("arith.subi %thread, {0} : i32", constant(text, first)));
  std::string chosen = define(text, format("arith.cmpi ult, {0}, {1} : i32",
                                           rank, constant(text, end - first)));
  return text + "scf.if " + chosen + " {\n" + body + "}\n";
}

inline const std::string kBarrier = "gpu.barrier\n";
inline const std::string kFence =
    "nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, "
    "space = #nvvm.shared_space<cta>}\n";
inline const std::string kCommit = "nvvm.cp.async.bulk.commit.group\n";
inline const std::string kDrain = "nvvm.cp.async.bulk.wait_group 0 {read}\n";

/// Defines the mbarriers `%full` and `%empty`, which take one arrival each.
inline std::string initialize() {
  return format("%full = llvm.getelementptr %shared[{0}] : (!llvm.ptr<3>) -> "
                "!llvm.ptr<3>, i8\n",
                kDataBytes) +
         "%empty = llvm.getelementptr %full[8] : (!llvm.ptr<3>) -> "
         "!llvm.ptr<3>, i8\n" +
         on(0, 1,
            "nvvm.mbarrier.init %full, %c1 : !llvm.ptr<3>, i32\n"
            "nvvm.mbarrier.init %empty, %c1 : !llvm.ptr<3>, i32\n"
            "nvvm.fence.mbarrier.init\n"
            "nvvm.prefetch tensormap, %map : !llvm.ptr\n");
}

inline std::string arrive(const char *barrier) {
  return format("nvvm.mbarrier.arrive {0} : !llvm.ptr<3>\n", barrier);
}

inline std::string announce(int bytes) {
  std::string text;
  std::string count = constant(text, bytes);
  return text + "nvvm.mbarrier.arrive.expect_tx %full, " + count +
         " : !llvm.ptr<3>, i32\n";
}

inline std::string wait(const char *barrier, int parity) {
  return format("scf.while : () -> () {{\n"
                "{2} = nvvm.mbarrier.try_wait {0}, %c{1} "
                ": !llvm.ptr<3>, i32 -> i1\n"
                "{3} = arith.constant true\n"
                "{4} = arith.xori {2}, {3} : i1\n"
                "scf.condition({4})\n} do {{ scf.yield }\n",
                barrier, parity, fresh(), fresh(), fresh());
}

inline std::string coordinates(std::string &text,
                               const std::vector<int> &origin) {
  std::vector<std::string> names;
  names.reserve(origin.size());
  for (int position : origin)
    names.push_back(constant(text, position));
  return "box[" + llvm::join(names, ", ") + "]";
}

inline std::string loadBox(int offset, const std::vector<int> &origin,
                           bool inCluster = false) {
  std::string text;
  std::string target = sharedAt(text, offset);
  if (inCluster)
    target = define(text, "llvm.addrspacecast " + target +
                              " : !llvm.ptr<3> to !llvm.ptr<7>");
  std::string box = coordinates(text, origin);
  return text + "nvvm.cp.async.bulk.tensor.shared.cluster.global " + target +
         ", %map, %full, " + box +
         (inCluster ? " : !llvm.ptr<7>"
                    : " {isCTAOnly = true} : !llvm.ptr<3>") +
         ", !llvm.ptr\n";
}

inline std::string storeBox(int offset, const std::vector<int> &origin) {
  std::string text;
  std::string source = sharedAt(text, offset);
  std::string box = coordinates(text, origin);
  return text + "nvvm.cp.async.bulk.tensor.global.shared.cta %map, " + source +
         ", " + box + " : !llvm.ptr, !llvm.ptr<3>\n";
}

/// 128 threads copy kDataBytes.
inline std::string copyAll(const char *from, const char *to) {
  std::string text;
  for (int first = 0; first < kDataBytes / 16; first += 128) {
    std::string index = define(
        text, format("arith.addi %thread, {0} : i32", constant(text, first)));
    std::string value = fresh();
    text += load(value, "vector<4xi32>", from, index) +
            store(value, "vector<4xi32>", to, index);
  }
  return text;
}

inline GpuKernel kernelOf(const std::string &body,
                          const runtime::TensorMap &map = {},
                          int threads = 128) {
  return {body, /*blocks=*/2, threads, kDataBytes + 16, map};
}

/// Bits 7 to 9 of an address flip bits 4 to 6, as far as the swizzle reaches.
inline int64_t swizzled(int64_t address, int64_t swizzleBytes) {
  int64_t mask = swizzleBytes ? swizzleBytes / 16 - 1 : 0;
  return address ^ (address >> 7 & mask) << 4;
}

struct Format {
  const char *name;
  int bytes;
  /// Null for integers.
  const llvm::fltSemantics *semantics;

  uint32_t encode(int value) const {
    if (!semantics)
      return value;
    uint32_t bits = llvm::APFloat(*semantics, std::to_string(value))
                        .bitcastToAPInt()
                        .getZExtValue();
    // A tf32 product must ignore the low bits.
    return bytes == 4 ? bits | 0x1fff : bits;
  }
  /// Small, so that every format holds it, or for u8 above the range of s8.
  int valueAt(int row, int k) const {
    int value = (row * 5 + k * 3 + row / 15) % 15;
    return name == std::string("u8") ? 120 + value : value - 7;
  }
};

/// An operand in one of the canonical layouts of the PTX ISA.
struct Operand {
  Format type;
  int swizzleBytes = 128;
  bool transposed = false;
  int start = 0;

  int rowBytes() const { return std::max(swizzleBytes, 16); }
  /// Whether the leading offset separates the two halves of K.
  bool leadsAlongK() const { return swizzleBytes == 0; }
  int leadingBytes() const { return (leadsAlongK() ? 8 : 16) * rowBytes(); }
  int strideBytes() const { return (leadsAlongK() ? 16 : 8) * rowBytes(); }

  int addressOf(int row, int k) const {
    int perRow = rowBytes() / type.bytes;
    int alongK = leadsAlongK() ? leadingBytes() : strideBytes();
    int alongRows = leadsAlongK() ? strideBytes() : leadingBytes();
    int offset =
        transposed ? row % perRow * type.bytes + row / perRow * alongRows +
                         k % 8 * rowBytes() + k / 8 * alongK
                   : row % 8 * rowBytes() + row / 8 * strideBytes() +
                         k % perRow * type.bytes + k / perRow * leadingBytes();
    return swizzled(start + offset, swizzleBytes);
  }

  void write(std::vector<uint8_t> &image, int rows, int firstRow) const {
    for (int row = 0; row < rows; ++row)
      for (int k = 0; k < 32 / type.bytes; ++k) {
        uint32_t bits = type.encode(type.valueAt(firstRow + row, k));
        std::memcpy(&image.at(addressOf(row, k)), &bits, type.bytes);
      }
  }

  std::string descriptor(std::string &text) const {
    int64_t mode = swizzleBytes ? 8 - llvm::Log2_32(swizzleBytes) : 0;
    std::string at = define(text, "llvm.ptrtoint " + sharedAt(text, start) +
                                      " : !llvm.ptr<3> to i64");
    at = define(text, format("arith.shrui {0}, {1} : i64", at,
                             constant(text, 4, "i64")));
    int64_t fields = mode << 62 | int64_t{strideBytes() / 16} << 32 |
                     leadingBytes() / 16 << 16;
    return define(text, format("arith.ori {0}, {1} : i64", at,
                               constant(text, fields, "i64")));
  }
};

/// D = A B twice, the first time overwriting what D holds.
struct Product {
  Operand a, b;
  int columns = 8;

  int depth() const { return 32 / a.type.bytes; }
  std::string sum() const { return a.type.semantics ? "f32" : "i32"; }
  std::string sums() const {
    return "!llvm.struct<(" +
           llvm::join(std::vector(columns / 2, sum()), ", ") + ")>";
  }

  std::string issue(std::string &text, const std::string &into,
                    const char *scale) const {
    std::string left = a.descriptor(text);
    std::string right = b.descriptor(text);
    return define(
        text,
        format(
            "nvvm.wgmma.mma_async {0}, {1}, {2}, "
            "#nvvm.shape<m = 64, n = {3}, k = {4}>, D [<{5}>, <{6}>], "
            "A [<{7}>, <one>, <{8}>], B [<{9}>, <one>, <{10}>] : {11} -> {11}",
            left, right, into, columns, depth(),
            a.type.semantics ? "f32" : "s32", scale, a.type.name,
            a.transposed ? "col" : "row", b.type.name,
            b.transposed ? "row" : "col", sums()));
  }

  /// Defines `%sums`.
  std::string start() const {
    std::string text = "nvvm.wgmma.fence.aligned\n";
    std::string d = define(text, "llvm.mlir.zero : " + sums());
    d = issue(text, issue(text, d, "one"), "zero");
    d = issue(text, d, "one");
    return text + format("%sums = llvm.freeze {0} : {1}\n", d, sums()) +
           "nvvm.wgmma.commit.group.sync.aligned\n";
  }
};

inline const Format kF16{"f16", 2, &llvm::APFloat::IEEEhalf()};
inline const Format kBf16{"bf16", 2, &llvm::APFloat::BFloat()};
inline const std::string kFinish = "nvvm.wgmma.wait.group.sync.aligned 0\n";

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_TARGET_HOPPER_H
