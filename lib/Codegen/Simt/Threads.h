//===- Threads.h - The threads that run a tile program ----------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_SIMT_THREADS_H
#define TENSORC_LIB_CODEGEN_SIMT_THREADS_H

#include "dialects/Simt/SimtOps.h"
#include "lib/Codegen/Kit/StageRing.h"
#include "lib/Codegen/Simt/SharedArena.h"
#include "lib/Codegen/Tile/Program.h"

namespace tensorc::codegen {

/// What one thread holds of a tile or a scalar. Its elements go by their
/// numbers in thread zero.
struct Held {
  mlir::Value at(int64_t element) const {
    return registers[layout.registerOf(element)];
  }
  mlir::Value &at(int64_t element) {
    return registers[layout.registerOf(element)];
  }
  int64_t count() const {
    return registers.size() << std::popcount<uint64_t>(layout.threadMask());
  }
  llvm::SmallVector<int64_t> elements() const {
    return layout.elements(count());
  }

  schedule::BitLayout layout;
  Values registers;
};

/// The state that the emitters of all ops share.
class Threads {
public:
  Threads(const Program &program, const ThreadBlock &block,
          const schedule::DeviceInfo &device, bool usesWgmma)
      : program(program), builder(program.builder), block(block),
        device(device), usesWgmma(usesWgmma),
        warpgroup(usesWgmma && block.threads > schedule::kWarpgroupThreads
                      ? block.warpgroupNumber()
                      : block.thread * 0),
        arena(block) {}

  const Program &program;
  KernelBuilder &builder;
  const ThreadBlock &block;
  const schedule::DeviceInfo &device;
  const bool usesWgmma;
  const Index warpgroup;
  SharedArena arena;
  /// What the kernel's own values have become.
  llvm::DenseMap<mlir::Value, Held> held;
  /// The first byte of each value in shared memory.
  llvm::DenseMap<mlir::Value, Index> starts;

  /// By the memory of their barriers.
  llvm::DenseMap<mlir::Value, StageRing> rings;
  /// The kernel's parameter for each.
  llvm::DenseMap<mlir::Attribute, mlir::Value> tensorMaps;

  const Held &get(mlir::Value value) const { return held.at(value); }
  /// Null for a null `value`, as for a missing mask.
  mlir::Value get(mlir::Value value, int64_t element) const {
    return value ? get(value).at(element) : value;
  }
  Index index(mlir::Value scalar) const { return {builder, get(scalar, 0)}; }
  /// With null registers.
  Held blank(mlir::Value value) const;
  void define(mlir::Value value,
              llvm::function_ref<mlir::Value(int64_t)> elementAt);

  /// The exclusive or of `offsetOf` each bit of an element's number that this
  /// thread's own number gives.
  Index threadOffset(const schedule::BitLayout &layout,
                     llvm::function_ref<int64_t(int64_t)> offsetOf) const;
  /// The true number of this thread's first element.
  Index firstElement(const schedule::BitLayout &layout) const;
  /// Holds in one of each set of threads with equal copies.
  mlir::Value isOwner(const schedule::BitLayout &layout) const;
};

// Movement.cpp

/// Ops for which simt::findSourceBits has an answer.
void emitRearrangement(Threads &threads, mlir::Operation *op,
                       const schedule::BitMap &sourceBits);
/// Element e of the result is element `e ^ flip` of what the owners hold.
Held exchange(Threads &threads, const Held &source,
              const schedule::BitLayout &layout, mlir::Type element,
              int64_t flip = 0);
void emit(Threads &threads, simt::ConvertOp op);
void emit(Threads &threads, simt::ShareOp op);
void emit(Threads &threads, simt::CopyOp op);

// Accesses.cpp

void emit(Threads &threads, tile::LoadOp op);
void emit(Threads &threads, tile::StoreOp op);
void emit(Threads &threads, tile::AtomicRmwOp op);
void emit(Threads &threads, tile::AtomicCasOp op);

// Reductions.cpp

void emit(Threads &threads, tile::ReduceOp op);
void emit(Threads &threads, tile::ScanOp op);
void emit(Threads &threads, tile::HistogramOp op);

// Rings.cpp

void emit(Threads &threads, simt::OpenRingOp op);
void emit(Threads &threads, simt::FillOp op);
void emit(Threads &threads, simt::AwaitFillOp op);
void emit(Threads &threads, simt::ReleaseOp op);
void emit(Threads &threads, simt::CloseRingOp op);

// Products.cpp

void emit(Threads &threads, simt::DotOp op);
void emit(Threads &threads, simt::AwaitDotOp op);

/// Calls `visit` with the elements of each of this thread's vectors of
/// `pointers`, in the order of memory. Null is for single elements.
void forEachVector(const Threads &threads, mlir::Value pointers,
                   simt::VectorAttr vector,
                   llvm::function_ref<void(llvm::ArrayRef<int64_t>)> visit);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_SIMT_THREADS_H
