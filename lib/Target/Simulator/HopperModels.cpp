//===- HopperModels.cpp - The table of sm_90's instructions ---------------===//

#include "lib/Target/Simulator/Block.h"

#include "llvm/ADT/StringMap.h"

using namespace tensorc::sim;

static void ignore(Registers &, uint32_t) {}

static void elect(Registers &registers, uint32_t site) {
  Block &block = Block::current();
  uint32_t mask = registers.get<uint32_t>(0) & block.existingLanes();
  block.waitForWarp("elect.sync", site, mask, registers, [](const Lanes &) {});
  uint32_t leader = std::countr_zero(mask);
  registers.set(0, leader);
  registers.set(1, block.threadIndex() % kWarpSize == leader);
}

static void fenceProxy(Registers &, uint32_t) {
  Block &block = Block::current();
  block.sharedMemory().fenceProxy(block.threadIndex());
}

static void initialize(Registers &registers, uint32_t) {
  Block::current().barriers().initialize(registers.get<void *>(0),
                                         registers.get<uint32_t>(1));
}

static void invalidate(Registers &registers, uint32_t) {
  Block::current().barriers().invalidate(registers.get<void *>(0));
}

template <bool HasCount>
static void arrive(Registers &registers, uint32_t) {
  Block::current().barriers().arrive(registers.get<void *>(0),
                                     HasCount ? registers.get<uint32_t>(1) : 1,
                                     /*expectedBytes=*/0);
}

static void arriveAndExpect(Registers &registers, uint32_t) {
  Block::current().barriers().arrive(registers.get<void *>(0), /*arrivals=*/1,
                                     registers.get<uint32_t>(1));
}

/// Never times out, so a thread that would spin gives way instead.
static void tryWait(Registers &registers, uint32_t) {
  Block::current().barriers().wait(registers.get<void *>(0),
                                   registers.get<uint32_t>(1));
  registers.set(0, true);
}

/// Shared memory is the first operand, and the coordinates follow the map.
static Box boxOf(const Registers &registers, unsigned mapSlot, unsigned rank) {
  Box box{registers.get<const tensorc::runtime::BoundTensorMap *>(mapSlot),
          registers.get<std::byte *>(0), rank};
  for (unsigned axis = 0; axis < rank; ++axis)
    box.origin[axis] = registers.get<int32_t>(mapSlot + 1 + axis);
  return box;
}

template <unsigned Rank>
static void loadBox(Registers &registers, uint32_t) {
  Block::current().tensorCopies().startLoad(boxOf(registers, 2, Rank),
                                            registers.get<void *>(1));
}

/// After the coordinates come a mask, a cache hint and whether to multicast.
template <unsigned Rank>
static void loadBoxInCluster(Registers &registers, uint32_t site) {
  if (registers.get<bool>(Rank + 5))
    Block::current().fail("the simulator does not model multicast");
  loadBox<Rank>(registers, site);
}

template <unsigned Rank>
static void storeBox(Registers &registers, uint32_t) {
  Block::current().tensorCopies().startStore(boxOf(registers, 1, Rank));
}

static void commitStores(Registers &, uint32_t) {
  Block::current().tensorCopies().commitStores();
}

static void waitForStores(Registers &registers, uint32_t) {
  Block::current().tensorCopies().waitForStores(registers.get<uint32_t>(0));
}

static void setRegisterCount(Registers &registers, uint32_t site) {
  Block::current().warpgroup().meet("setmaxnreg", site, registers, [] {});
}

static void fenceProducts(Registers &registers, uint32_t site) {
  Warpgroup &group = Block::current().warpgroup();
  group.meet("wgmma.fence", site, registers, [&] { group.fence(); });
}

static void startProduct(Registers &registers, uint32_t site) {
  Warpgroup &group = Block::current().warpgroup();
  group.meet("wgmma.mma_async", site, registers, [&] { group.multiply(); });
}

static void commitProducts(Registers &registers, uint32_t site) {
  Warpgroup &group = Block::current().warpgroup();
  group.meet("wgmma.commit_group", site, registers, [&] { group.commit(); });
}

static void waitForProducts(Registers &registers, uint32_t site) {
  Warpgroup &group = Block::current().warpgroup();
  group.meet("wgmma.wait_group", site, registers,
             [&] { group.wait(registers.get<uint32_t>(0)); });
}

Model tensorc::sim::findHopperModel(std::string_view name) {
  // clang-format off
  static const llvm::StringMap<Model> models = {
      {"elect.sync", elect},
      {"setmaxnreg.inc.sync.aligned.u32", setRegisterCount},
      {"setmaxnreg.dec.sync.aligned.u32", setRegisterCount},
      {"fence.proxy.async", fenceProxy},
      {"fence.proxy.async.shared_cta", fenceProxy},
      {"fence.proxy.async.shared_cluster", fenceProxy},
      {"fence.mbarrier_init.release.cluster", ignore},
      {"prefetch.tensormap", ignore},

      {"mbarrier.init.shared", initialize},
      {"mbarrier.inval.shared", invalidate},
      {"mbarrier.arrive.shared", arrive<false>},
      {"mbarrier.arrive.scope.cta.space.cta", arrive<true>},
      {"mbarrier.arrive.expect.tx.scope.cta.space.cta", arriveAndExpect},
      {"mbarrier.try.wait.parity.scope.cta.space.cta", tryWait},
      {"mbarrier.try.wait.parity.tl.scope.cta.space.cta", tryWait},

      {"cp.async.bulk.tensor.g2s.cta.tile.1d", loadBox<1>},
      {"cp.async.bulk.tensor.g2s.cta.tile.2d", loadBox<2>},
      {"cp.async.bulk.tensor.g2s.cta.tile.3d", loadBox<3>},
      {"cp.async.bulk.tensor.g2s.cta.tile.4d", loadBox<4>},
      {"cp.async.bulk.tensor.g2s.cta.tile.5d", loadBox<5>},
      {"cp.async.bulk.tensor.g2s.tile.1d", loadBoxInCluster<1>},
      {"cp.async.bulk.tensor.g2s.tile.2d", loadBoxInCluster<2>},
      {"cp.async.bulk.tensor.g2s.tile.3d", loadBoxInCluster<3>},
      {"cp.async.bulk.tensor.g2s.tile.4d", loadBoxInCluster<4>},
      {"cp.async.bulk.tensor.g2s.tile.5d", loadBoxInCluster<5>},
      {"cp.async.bulk.tensor.s2g.tile.1d", storeBox<1>},
      {"cp.async.bulk.tensor.s2g.tile.2d", storeBox<2>},
      {"cp.async.bulk.tensor.s2g.tile.3d", storeBox<3>},
      {"cp.async.bulk.tensor.s2g.tile.4d", storeBox<4>},
      {"cp.async.bulk.tensor.s2g.tile.5d", storeBox<5>},
      {"cp.async.bulk.commit.group", commitStores},
      {"cp.async.bulk.wait.group", waitForStores},
      {"cp.async.bulk.wait.group.read", waitForStores},

      {"wgmma.fence.sync.aligned", fenceProducts},
      {"wgmma.mma_async", startProduct},
      {"wgmma.commit_group.sync.aligned", commitProducts},
      {"wgmma.wait_group.sync.aligned", waitForProducts},
  };
  // clang-format on
  return models.lookup(name);
}
