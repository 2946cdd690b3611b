//===- Operands.cpp - Sparse and dense matrices ---------------------------===//

#include "runtime/Sparse/Operands.h"

using namespace tensorc;
using namespace tensorc::sparse;

/// Below this, no count of bytes overflows.
static constexpr int64_t kLargestCount = int64_t(1) << 56;

Stored Stored::transposed() const {
  Stored result = *this;
  std::swap(result.shape[0], result.shape[1]);
  std::swap(result.indices[0], result.indices[1]);
  std::swap(result.blocks[0], result.blocks[1]);
  if (format != Format::Coo)
    result.format = format == Format::Csr ? Format::Csc : Format::Csr;
  if (order != Order::Any)
    result.order = order == Order::ByRows ? Order::ByColumns : Order::ByRows;
  return result;
}

size_t Stored::bytes(int number) const {
  if (number == kValues)
    return entries * byteWidth(dtype);
  return (isCompressed(number) ? shape[number] + 1 : entries) *
         byteWidth(indexType);
}

void Stored::hold(int number, Block block) {
  (number == kValues ? values : indices[number]) = block.get();
  blocks[number] = std::move(block);
}

static Status checkValueType(DType dtype, std::string_view name) {
  if (dtype == DType::F32 || dtype == DType::F64 || isComplex(dtype))
    return {};
  return makeError(ErrorCode::InvalidType, name, " is ", toString(dtype),
                   ", but sparse operations take f32, f64, c64 or c128");
}

static Status checkAddress(const void *address, DType dtype,
                           std::string_view name) {
  if (!address)
    return invalidArgument("the address of ", name, " is null");
  if (reinterpret_cast<uintptr_t>(address) % byteWidth(dtype) != 0)
    return invalidArgument("the address of ", name, " must be a multiple of ",
                           byteWidth(dtype));
  return {};
}

Status sparse::checkHeader(const View &view, Order order) {
  if (view.format > Format::Coo)
    return invalidArgument("there is no sparse format with the number ",
                           static_cast<int>(view.format));
  if (order > Order::ByColumns)
    return invalidArgument("there is no order with the number ",
                           static_cast<int>(order));
  if (order != Order::Any && view.format != Format::Coo &&
      order != naturalOrder(view.format))
    return invalidArgument("a CSR matrix is ordered by rows and a CSC matrix "
                           "by columns, not the other way");
  TC_TRY(checkValueType(view.dtype, "the matrix"));
  if (view.indexType != DType::I32 && view.indexType != DType::I64)
    return makeError(ErrorCode::InvalidType, "the indices are ",
                     toString(view.indexType), ", but must be i32 or i64");

  int64_t largest = view.indexType == DType::I32 ? INT32_MAX : kLargestCount;
  for (int64_t count : {view.shape[0], view.shape[1], view.entries})
    if (count < 0 || count > largest)
      return invalidArgument("the matrix has the shape ",
                             formatList(view.shape), " and ", view.entries,
                             " entries, but with ", toString(view.indexType),
                             " indices each must be from 0 to ", largest);
  if (view.entries == 0)
    return {};
  TC_TRY(checkAddress(view.indices[0], view.indexType, "the row indices"));
  TC_TRY(checkAddress(view.indices[1], view.indexType, "the column indices"));
  return checkAddress(view.values, view.dtype, "the values");
}

Result<Dense> Dense::of(const TensorView &view, std::string_view name) {
  TC_TRY(checkValueType(view.dtype, name));
  size_t rank = view.shape.size();
  if (rank != 1 && rank != 2)
    return invalidArgument(name, " must have 1 or 2 axes, but has ", rank);
  if (!view.strides.empty() && view.strides.size() != rank)
    return invalidArgument(name, " has ", rank, " axes, but ",
                           view.strides.size(), " strides");
  int64_t rows = view.shape[0];
  int64_t columns = rank == 2 ? view.shape[1] : 1;
  if (rows < 0 || columns < 0 || std::max(rows, columns) > kLargestCount)
    return invalidArgument(name, " has the impossible shape ",
                           formatList(view.shape));
  if (rows == 0 || columns == 0)
    return Dense{{view.dtype, rows, columns}};
  TC_TRY(checkAddress(view.data, view.dtype, name));

  // The stride along an extent of 1 means nothing.
  int64_t down = view.strides.empty() ? columns : view.strides[0];
  int64_t across = view.strides.size() == 2 ? view.strides[1] : 1;
  bool rowMajor = rows == 1 ? across == 1 && columns > 1 : down != 1;
  auto [lines, length] =
      rowMajor ? std::pair(rows, columns) : std::pair(columns, rows);
  auto [pitch, step] =
      rowMajor ? std::pair(down, across) : std::pair(across, down);
  if (lines == 1)
    pitch = length;
  if ((step != 1 && length > 1) || pitch < length ||
      pitch > kLargestCount / lines)
    return invalidArgument(
        name, " must be row-major or column-major, but has the shape ",
        formatList(view.shape), " and the strides ", formatList(view.strides));
  return Dense{{view.dtype, rows, columns, rowMajor, pitch}, view.data};
}

size_t Dense::bytes() const {
  return isEmpty() ? 0 : (offset(rows - 1, columns - 1) + 1) * byteWidth(dtype);
}

Dense Dense::transposed() const {
  return {{dtype, columns, rows, !rowMajor, pitch}, data, block};
}

Dense Dense::sliceRows(int64_t first, int64_t count) const {
  return {{dtype, count, columns, rowMajor, pitch},
          static_cast<std::byte *>(data) + offset(first, 0) * byteWidth(dtype),
          block};
}
