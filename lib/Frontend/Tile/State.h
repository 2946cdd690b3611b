//===- State.h - A kernel while it is being built ---------------*- C++ -*-===//

#ifndef TENSORC_LIB_FRONTEND_TILE_STATE_H
#define TENSORC_LIB_FRONTEND_TILE_STATE_H

#include "dialects/Tile/TileOps.h"
#include "lib/Frontend/Tile/Rules.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OwningOpRef.h"

namespace tensorc::tl {

using Parts = llvm::SmallVector<mlir::Value, 1>;

/// What a Value holds. Nothing in `parts` is touched until `region` is known to
/// be open, so a Value may outlive its kernel.
struct Definition {
  Type type;
  /// A literal belongs to no kernel, and becomes a constant at each use.
  std::optional<Scalar> literal;
  /// One value. A window has its base, shape and strides, and if it is a block
  /// pointer then its offsets.
  Parts parts;
  uint64_t region = 0;

  static Value share(Definition definition);
  /// Null for a value that failed.
  static const Definition *of(const Value &value) {
    return value.definition.get();
  }
};

/// A region that has begun and not ended.
struct OpenRegion {
  enum Kind { Kernel, For, Condition, WhileBody, Then, Else, Combiner };

  Kind kind;
  mlir::Operation *op;
  /// The values whose types `end` must be given.
  Values carried;
  /// Of a combiner: the results, for once it has ended.
  Values results;
  /// Unique in the process, so that it also tells kernels apart.
  uint64_t id = nextId();
  /// Of an else branch: its then branch, whose values `endIf` is given.
  uint64_t thenId = 0;

  static uint64_t nextId();
};

struct State {
  State();

  /// That of the calling thread's Builder, or else one that has failed.
  static State &current();
  bool isBuilding() const { return status.ok() && !isFinished; }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::ImplicitLocOpBuilder b;
  mlir::OwningOpRef<tile::KernelOp> kernel;
  llvm::SmallVector<mlir::DictionaryAttr> parameterAttributes;
  /// The innermost is last.
  std::vector<OpenRegion> regions;
  Status status;
  bool isFinished = false;
  bool hasExplicitLocation = false;
  /// How many Calls are running.
  int depth = 0;
};

inline bool isBuilding() { return State::current().isBuilding(); }
inline mlir::ImplicitLocOpBuilder &builder() { return State::current().b; }
/// Whether `state` is the thread's kernel, and has not failed.
bool checkCurrent(State &state);

/// Whether a number or a pointer of the dialect can have this type.
bool checkType(const Type &type);
mlir::Type toMlirType(const Type &type);

/// A value of the innermost region.
Value define(Type type, mlir::ValueRange parts);
/// Whether `x` is in scope, and the kernel has not failed.
bool checkUsable(const Value &x);
/// The parts of `x`, or none unless it is usable.
Parts useParts(const Value &x);
/// The same for a number or a pointer.
mlir::Value use(const Value &x);
/// A scalar of `dtype`, converted straight from `number`.
Value constant(const Scalar &number, DType dtype);

/// Creates an op with one result, unless the kernel has failed. Among the
/// arguments of its builder, Values may stand for operands.
template <typename Op, typename... Arguments>
Value create(const Type &type, const Arguments &...arguments) {
  auto lower = []<typename Argument>(const Argument &argument) {
    if constexpr (std::is_base_of_v<Value, Argument>)
      return use(argument);
    else if constexpr (std::is_same_v<Argument, std::optional<Value>>)
      return argument ? use(*argument) : mlir::Value();
    else
      return argument;
  };
  std::tuple lowered{lower(arguments)...};
  if (!isBuilding() || !checkType(type))
    return {};
  auto build = [&](const auto &...all) -> mlir::Value {
    return Op::create(builder(), toMlirType(type), all...);
  };
  return define(type, std::apply(build, lowered));
}

} // namespace tensorc::tl

#endif // TENSORC_LIB_FRONTEND_TILE_STATE_H
