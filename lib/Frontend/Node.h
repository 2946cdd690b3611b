//===- Node.h - What an Expr stands for -------------------------*- C++ -*-===//
//
// A node is plain data that has been checked and promoted, and that owns its
// operands. Composed ops, such as softmax, have no node of their own.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_FRONTEND_NODE_H
#define TENSORC_LIB_FRONTEND_NODE_H

#include "tensorc/Expr.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tensorc::expr {

using Shape = std::vector<int64_t>;

struct Input {
  TensorType type;
};
struct ScalarInput {};
struct Literal {
  Scalar number;
};
struct Cast {
  /// Whether roundResult made it.
  bool roundsResult = false;
};
/// Converts its operands as operandTypeOf says, and its value to its dtype.
struct NamedOp {
  Op op;
  DType compute;
};
struct Contraction {
  std::string subscripts;
  ContractionPath path;
  /// The node has another dtype only as an output of that type.
  DType compute;
};
struct Transpose {
  std::vector<int64_t> permutation;
};
struct Reshape {};
struct Broadcast {};
struct Slice {
  std::vector<int64_t> offsets;
  std::vector<int64_t> steps;
};

enum class Combiner {
  Sum,
  Product,
  Min,
  Max,
  ArgMin,
  ArgMax,
  /// Gives the maximum m and, as its second result, the sum of exp(x - m).
  MaxAndExpSum,
};
/// Works in its operand's dtype, and drops the axes, which ascend.
struct Reduce {
  Combiner combiner;
  std::vector<int64_t> axes;
};
struct ResultOf {
  int64_t index;
};
/// The number of elements along the axes, which ascend, as an i64.
struct Count {
  std::vector<int64_t> axes;
};

struct Cumsum {
  int64_t axis;
};

struct Variable {};
struct Detach {};
/// Its operands are the outputs, the variables and the seeds. Only a ResultOf
/// uses it.
struct Derivative {
  bool isForward;
  int64_t outputs, variables;
};

using Operation =
    std::variant<Input, ScalarInput, Literal, Cast, NamedOp, Contraction,
                 Transpose, Reshape, Broadcast, Slice, Reduce, ResultOf,
                 Variable, Detach, Derivative, Count, Cumsum>;

struct Node {
  static const Node &of(const Expr &expr) { return *expr.node; }
  static Expr create(Node node);

  template <typename Kind>
  const Kind *as() const {
    return std::get_if<Kind>(&operation);
  }

  Operation operation;
  std::vector<Expr> operands;
  /// A scalar has the widest type of its kind.
  DType dtype = DType::F32;
  Shape shape;
  /// Those that an output should have. Empty if no input has a say in that.
  std::vector<int64_t> strides;
  bool isScalar = false;
  /// If this is an error, the other members mean nothing.
  Status status;

private:
  static void destroy(Node *node);
};

/// The first of `operands` that has failed, or else what `build` gives. Its
/// error is prefixed with `name`.
Expr checked(std::string_view name, const std::vector<Expr> &operands,
             llvm::function_ref<Result<Expr>()> build);

/// `x`, or for a scalar, a tensor with no axes of the type that it has alone.
Expr asTensor(const Expr &x);

/// The cast that ends a reduction. An output of another type skips it.
Expr roundResult(const Expr &x, DType dtype);

/// "2x3xf32" or "a real scalar", for messages.
std::string spell(const Expr &x);
std::string spellAll(const std::vector<Expr> &operands);

Status checkDType(DType dtype);
/// The axis counted from the front.
Result<int64_t> resolveAxis(int64_t axis, const Expr &x);
/// Fails unless `x` can be broadcast to exactly `shape`.
Status checkBroadcast(const Expr &x, const Shape &shape);

/// The type in which a NamedOp takes one of its operands. It is real where a
/// real number scales a complex one.
DType operandTypeOf(const Node &node, unsigned operand);

} // namespace tensorc::expr

#endif // TENSORC_LIB_FRONTEND_NODE_H
