//===- Call.h - Where a function was called, and its refusals ---*- C++ -*-===//

#ifndef TENSORC_LIB_FRONTEND_TILE_CALL_H
#define TENSORC_LIB_FRONTEND_TILE_CALL_H

#include "runtime/Errors.h"
#include "tensorc/Tile.h"

namespace tensorc::tl {

/// Lives while a public function runs. The ops and the errors of all that it
/// calls in turn have the location of the outermost, which is the user's.
class Call {
public:
  /// By default, the location stays as it is.
  explicit Call(Where where = {});
  explicit Call(const Operand &first) : Call(first.where) {}
  Call(const Call &) = delete;
  ~Call();

  /// Runs a function of this one's caller, whose own calls are as far out as
  /// this one is.
  void callBack(const std::function<void()> &function) const;

private:
  State &state;
  Where where;
};

/// Makes `error` the kernel's, with the current location, unless it has one.
Value fail(const Status &error);

/// In a message, a value stands for its type.
template <typename Part>
auto show(const Part &part) {
  if constexpr (std::is_base_of_v<Value, Part>)
    return toString(part.type());
  else if constexpr (std::is_same_v<Part, Type> || std::is_same_v<Part, DType>)
    return toString(part);
  else if constexpr (std::is_same_v<Part, Shape>)
    return formatList(part);
  else
    return part;
}

template <typename... Parts>
Value refuse(const Parts &...parts) {
  return fail(invalidArgument(show(parts)...));
}

template <typename... Parts>
Value refuseType(const Parts &...parts) {
  return fail(makeError(ErrorCode::InvalidType, show(parts)...));
}

} // namespace tensorc::tl

#endif // TENSORC_LIB_FRONTEND_TILE_CALL_H
