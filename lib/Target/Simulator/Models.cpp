//===- Models.cpp - The table of modelled instructions --------------------===//

#include "lib/Target/Simulator/Block.h"
#include "lib/Target/Simulator/Fp8Models.h"
#include "lib/Target/Simulator/MatrixModels.h"
#include "lib/Target/Simulator/Simulator.h"

#include "llvm/ADT/StringMap.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::sim;
using enum AccessKind;

static uint32_t threadIndex(const Block &block) { return block.threadIndex(); }
static uint32_t blockIndex(const Block &block) { return block.blockIndex(); }
static uint32_t threadCount(const Block &block) {
  return block.kernel().threads;
}
static uint32_t blockCount(const Block &block) { return block.kernel().blocks; }
static uint32_t laneIndex(const Block &block) {
  return block.threadIndex() % kWarpSize;
}

template <uint32_t (*Value)(const Block &)>
static void readRegister(Registers &registers, uint32_t) {
  registers.set(0, Value(Block::current()));
}

template <uint32_t Value>
static void readConstant(Registers &registers, uint32_t) {
  registers.set(0, Value);
}

static void blockBarrier(Registers &, uint32_t site) {
  Block::current().waitForBlock(site);
}

template <bool Waits>
static void namedBarrier(Registers &registers, uint32_t site) {
  Block::current().barriers().arriveAtNamed(registers, site, Waits);
}

static void warpBarrier(Registers &registers, uint32_t site) {
  Block &block = Block::current();
  uint32_t mask = registers.get<uint32_t>(0) & block.existingLanes();
  block.waitForWarp("bar.warp.sync", site, mask, registers, [&](const Lanes &) {
    // Only whole warps have a clock.
    if (mask == block.existingLanes())
      block.orderWarpAccesses();
  });
}

namespace {
enum class Shuffle { Up, Down, Butterfly, Index };
} // namespace

/// The lane that `lane` reads. `control` holds a clamp in its low byte, and in
/// the next a mask of the bits that pick the lane's segment of the warp.
static int sourceLane(Shuffle mode, int lane, int operand, int control) {
  int segment = control >> 8 & 31;
  int first = lane & segment;
  int limit = first | (control & 31 & ~segment);
  operand &= 31;
  if (mode == Shuffle::Up)
    return lane - operand >= limit ? lane - operand : lane;
  int source = mode == Shuffle::Down        ? lane + operand
               : mode == Shuffle::Butterfly ? lane ^ operand
                                            : first | (operand & ~segment);
  return source <= limit ? source : lane;
}

/// The operands are the mask, the value, a lane or distance, and the control.
template <Shuffle Mode>
static void shuffle(Registers &registers, uint32_t site) {
  constexpr uint32_t kPoison = UINT32_MAX;
  auto execute = [](const Lanes &lanes) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      Registers *own = lanes[lane];
      if (!own)
        continue;
      const Registers *source =
          lanes[sourceLane(Mode, lane, own->get<int>(2), own->get<int>(3))];
      own->set(0, source ? source->get<uint32_t>(1) : kPoison);
    }
  };
  Block &block = Block::current();
  uint32_t mask = registers.get<uint32_t>(0) & block.existingLanes();
  block.waitForWarp("shfl.sync", site, mask, registers, execute);
}

template <uint32_t Bytes, bool HasSourceSize>
static void copyAsync(Registers &registers, uint32_t) {
  Block::current().startCopy(
      registers.get<std::byte *>(0), registers.get<const std::byte *>(1), Bytes,
      HasSourceSize ? registers.get<uint32_t>(2) : Bytes);
}

static void commitGroup(Registers &, uint32_t) {
  Block::current().commitCopies();
}

static void waitGroup(Registers &registers, uint32_t) {
  Block::current().waitForCopies(registers.get<uint32_t>(0));
}

static void waitAll(Registers &, uint32_t) {
  Block::current().commitCopies();
  Block::current().waitForCopies(0);
}

static void convertToTf32(Registers &registers, uint32_t) {
  registers.set(0, roundToTf32(registers.get<uint32_t>(0), Ties::AwayFromZero));
}

static void exponential(Registers &registers, uint32_t) {
  registers.set(0, std::exp2(registers.get<float>(0)));
}

static void squareRoot(Registers &registers, uint32_t) {
  registers.set(0, std::sqrt(registers.get<float>(0)));
}

static void reciprocalSquareRoot(Registers &registers, uint32_t) {
  registers.set(0, 1 / std::sqrt(registers.get<float>(0)));
}

static void divide(Registers &registers, uint32_t) {
  registers.set(0, registers.get<float>(0) / registers.get<float>(1));
}

/// With `.ftz`, a subnormal operand or result is a zero.
template <Model Function>
static void flushing(Registers &registers, uint32_t site) {
  auto flush = [&] {
    if (auto x = registers.get<float>(0); std::fpclassify(x) == FP_SUBNORMAL)
      registers.set(0, std::copysign(0.0F, x));
  };
  flush();
  Function(registers, site);
  flush();
}

Model sim::findModel(std::string_view name) {
  // clang-format off
  static const llvm::StringMap<Model> models = {
      // Grids and blocks have one dimension.
      {"read.ptx.sreg.tid.x", readRegister<threadIndex>},
      {"read.ptx.sreg.tid.y", readConstant<0>},
      {"read.ptx.sreg.tid.z", readConstant<0>},
      {"read.ptx.sreg.ctaid.x", readRegister<blockIndex>},
      {"read.ptx.sreg.ctaid.y", readConstant<0>},
      {"read.ptx.sreg.ctaid.z", readConstant<0>},
      {"read.ptx.sreg.ntid.x", readRegister<threadCount>},
      {"read.ptx.sreg.ntid.y", readConstant<1>},
      {"read.ptx.sreg.ntid.z", readConstant<1>},
      {"read.ptx.sreg.nctaid.x", readRegister<blockCount>},
      {"read.ptx.sreg.nctaid.y", readConstant<1>},
      {"read.ptx.sreg.nctaid.z", readConstant<1>},
      {"read.ptx.sreg.laneid", readRegister<laneIndex>},

      {"barrier.cta.sync.aligned.all", blockBarrier},
      {"barrier.cta.sync.aligned.count", namedBarrier<true>},
      {"barrier.cta.arrive.aligned.count", namedBarrier<false>},
      {"bar.warp.sync", warpBarrier},

      {"ff.to.e4m3x2.rn", narrowToE4M3},
      {"e4m3x2.to.f16x2.rn", widenE4M3},

      {"ex2.approx", exponential},
      {"ex2.approx.ftz", flushing<exponential>},
      {"sqrt.approx.ftz.f", flushing<squareRoot>},
      {"rsqrt.approx.ftz.f", flushing<reciprocalSquareRoot>},
      {"div.full", divide},

      {"shfl.sync.up.i32", shuffle<Shuffle::Up>},
      {"shfl.sync.up.f32", shuffle<Shuffle::Up>},
      {"shfl.sync.down.i32", shuffle<Shuffle::Down>},
      {"shfl.sync.down.f32", shuffle<Shuffle::Down>},
      {"shfl.sync.bfly.i32", shuffle<Shuffle::Butterfly>},
      {"shfl.sync.bfly.f32", shuffle<Shuffle::Butterfly>},
      {"shfl.sync.idx.i32", shuffle<Shuffle::Index>},
      {"shfl.sync.idx.f32", shuffle<Shuffle::Index>},

      {"cp.async.ca.shared.global.4", copyAsync<4, false>},
      {"cp.async.ca.shared.global.8", copyAsync<8, false>},
      {"cp.async.ca.shared.global.16", copyAsync<16, false>},
      {"cp.async.cg.shared.global.16", copyAsync<16, false>},
      {"cp.async.ca.shared.global.4.s", copyAsync<4, true>},
      {"cp.async.ca.shared.global.8.s", copyAsync<8, true>},
      {"cp.async.ca.shared.global.16.s", copyAsync<16, true>},
      {"cp.async.cg.shared.global.16.s", copyAsync<16, true>},
      {"cp.async.commit.group", commitGroup},
      {"cp.async.wait.group", waitGroup},
      {"cp.async.wait.all", waitAll},

      {"ldmatrix.sync.aligned.m8n8.x1.b16", moveMatrices<Read, 1, false>},
      {"ldmatrix.sync.aligned.m8n8.x2.b16", moveMatrices<Read, 2, false>},
      {"ldmatrix.sync.aligned.m8n8.x4.b16", moveMatrices<Read, 4, false>},
      {"ldmatrix.sync.aligned.m8n8.x1.trans.b16", moveMatrices<Read, 1, true>},
      {"ldmatrix.sync.aligned.m8n8.x2.trans.b16", moveMatrices<Read, 2, true>},
      {"ldmatrix.sync.aligned.m8n8.x4.trans.b16", moveMatrices<Read, 4, true>},
      {"stmatrix.sync.aligned.m8n8.x1.b16", moveMatrices<Write, 1, false>},
      {"stmatrix.sync.aligned.m8n8.x2.b16", moveMatrices<Write, 2, false>},
      {"stmatrix.sync.aligned.m8n8.x4.b16", moveMatrices<Write, 4, false>},
      {"stmatrix.sync.aligned.m8n8.x1.trans.b16", moveMatrices<Write, 1, true>},
      {"stmatrix.sync.aligned.m8n8.x2.trans.b16", moveMatrices<Write, 2, true>},
      {"stmatrix.sync.aligned.m8n8.x4.trans.b16", moveMatrices<Write, 4, true>},

      {"mma.m16n8k8.row.col.f32.f32", multiplyMatrices<F16, 16, 8>},
      {"mma.m16n8k16.row.col.f32.f32", multiplyMatrices<F16, 16, 16>},
      {"mma.m16n8k8.row.col.bf16", multiplyMatrices<Bf16, 16, 8>},
      {"mma.m16n8k16.row.col.bf16", multiplyMatrices<Bf16, 16, 16>},
      {"mma.m8n8k4.row.col.f64", multiplyMatrices<F64, 8, 4>},
      {"mma.m16n8k4.row.col.f64", multiplyMatrices<F64, 16, 4>},
      {"mma.m16n8k8.row.col.tf32", multiplyMatrices<Tf32, 16, 8>},
      {"mma.m16n8k16.row.col.s8", multiplyMatrices<S8, 16, 16>},
      {"mma.m16n8k32.row.col.s8", multiplyMatrices<S8, 16, 32>},
      {"f2tf32.rna", convertToTf32},
  };
  // clang-format on
  llvm::StringRef key = name;
  if (!key.consume_front("llvm.nvvm."))
    return nullptr;
  Model model = models.lookup(key);
  return model ? model : findHopperModel(key);
}

static void *sharedBase() { return Block::current().sharedBase(); }

template <auto Check, AccessKind Kind>
static void checkAccess(void *address, uint32_t bytes, uint32_t alignment) {
  (Block::current().*Check)(Kind, address, bytes, alignment);
}

static void locate(const char *place) { Block::current().locate(place); }

void *sim::findHook(std::string_view symbol) {
  if (!symbol.starts_with(kHookPrefix))
    return nullptr;
  std::string_view name = symbol.substr(kHookPrefix.size());
  auto addressOf = [](auto *hook) { return reinterpret_cast<void *>(hook); };
  if (name == kSharedBaseHook)
    return addressOf(&sharedBase);
  if (name == kLocateHook)
    return addressOf(&locate);
  if (name == kGlobalReadHook)
    return addressOf(&checkAccess<&Block::checkGlobal, Read>);
  if (name == kGlobalWriteHook)
    return addressOf(&checkAccess<&Block::checkGlobal, Write>);
  if (name == kSharedReadHook)
    return addressOf(&checkAccess<&Block::checkShared, Read>);
  if (name == kSharedWriteHook)
    return addressOf(&checkAccess<&Block::checkShared, Write>);
  if (name == kSharedUpdateHook)
    return addressOf(&checkAccess<&Block::checkShared, Update>);
  return addressOf(findModel(name));
}
