//===- Operands.h - Sparse and dense matrices, as operations se -*- C++ -*-===//

#ifndef TENSORC_RUNTIME_SPARSE_OPERANDS_H
#define TENSORC_RUNTIME_SPARSE_OPERANDS_H

#include "runtime/Errors.h"
#include "tensorc/Sparse.h"

#include <algorithm>
#include <utility>

namespace tensorc::sparse {

using Block = std::shared_ptr<void>;
/// Holds a value of any dtype exactly.
using Number = std::complex<double>;

inline bool isComplex(DType dtype) {
  return dtype == DType::C64 || dtype == DType::C128;
}

/// Calls `body` with a zero of the C++ type for `dtype`.
template <typename Body>
auto withType(DType dtype, Body body) {
  switch (dtype) {
  case DType::F32:
    return body(0.0F);
  case DType::F64:
    return body(0.0);
  case DType::C64:
    return body(std::complex<float>());
  default:
    return body(Number());
  }
}

template <typename T>
T narrow(Number number) {
  if constexpr (std::is_floating_point_v<T>)
    return static_cast<T>(number.real());
  else
    return T(number);
}

inline Number load(DType dtype, const void *values, int64_t position) {
  return withType(dtype, [&]<typename T>(T) {
    return Number(static_cast<const T *>(values)[position]);
  });
}

inline void store(DType dtype, void *values, int64_t position, Number number) {
  withType(dtype, [&]<typename T>(T) {
    static_cast<T *>(values)[position] = narrow<T>(number);
  });
}

/// A matrix, with what is known of it and whichever arrays it owns. Its arrays
/// are numbered: those of the two axes, and then the values.
struct Stored : View {
  static constexpr int kValues = 2;
  static constexpr int kArrays = 3;

  static const Stored &of(const Matrix &matrix) { return *matrix.stored; }

  /// The axis that is compressed, or by which Coo is sorted.
  int major() const {
    return format == Format::Csc || order == Order::ByColumns;
  }
  bool isCompressed(int axis) const {
    return format != Format::Coo && axis == major();
  }
  Stored transposed() const;
  /// This matrix or its transpose, whichever has rows as its major axis.
  Stored byRows() const { return major() == 0 ? *this : transposed(); }

  void *array(int number) const {
    return number == kValues ? values : indices[number];
  }
  size_t bytes(int number) const;
  void hold(int number, Block block);

  // The rest is for host memory.
  int64_t index(int axis, int64_t position) const {
    return indexType == DType::I64
               ? static_cast<int64_t *>(indices[axis])[position]
               : static_cast<int32_t *>(indices[axis])[position];
  }
  void setIndex(int axis, int64_t position, int64_t index) {
    if (indexType == DType::I64)
      static_cast<int64_t *>(indices[axis])[position] = index;
    else
      static_cast<int32_t *>(indices[axis])[position] = index;
  }
  Number value(int64_t position) const { return load(dtype, values, position); }
  /// Where a row of Csr or a column of Csc starts, and the one before it ends.
  int64_t start(int64_t line) const {
    return entries == 0 ? 0 : index(major(), line);
  }

  /// Calls `visit(row, column, position)` for each entry, as they are stored.
  template <typename Visit>
  void forEach(Visit visit) const {
    int64_t line = 0;
    for (int64_t position = 0; position < entries; ++position) {
      while (format != Format::Coo && start(line + 1) <= position)
        ++line;
      visit(format == Format::Csr ? line : index(0, position),
            format == Format::Csc ? line : index(1, position), position);
    }
  }

  Order order = Order::Any;
  std::array<Block, kArrays> blocks;
};

/// The order in which a format keeps its entries when they are sorted.
inline Order naturalOrder(Format format) {
  return format == Format::Csc ? Order::ByColumns : Order::ByRows;
}

/// I32 if it can hold `count`.
inline DType indexTypeFor(int64_t count) {
  return count <= INT32_MAX ? DType::I32 : DType::I64;
}

struct DenseLayout {
  DType dtype = DType::F32;
  int64_t rows = 0;
  int64_t columns = 1;
  bool rowMajor = false;
  /// The elements from one row to the next if it is row-major, else from one
  /// column to the next.
  int64_t pitch = rowMajor ? columns : rows;

  bool operator==(const DenseLayout &) const = default;
};

/// A dense matrix. A vector is one column.
struct Dense : DenseLayout {
  /// Messages call the view `name`.
  static Result<Dense> of(const TensorView &view, std::string_view name);

  int64_t rowStride() const { return rowMajor ? pitch : 1; }
  int64_t columnStride() const { return rowMajor ? 1 : pitch; }
  int64_t offset(int64_t row, int64_t column) const {
    return row * rowStride() + column * columnStride();
  }
  bool isEmpty() const { return rows == 0 || columns == 0; }
  bool isVector() const { return columns == 1 && rowStride() == 1; }
  bool hasGaps() const { return bytes() != rows * columns * byteWidth(dtype); }
  /// From the first element to the end of the last.
  size_t bytes() const;

  Dense transposed() const;
  Dense sliceRows(int64_t first, int64_t count) const;
  Dense sliceColumns(int64_t first, int64_t count) const {
    return transposed().sliceRows(first, count).transposed();
  }

  void *data = nullptr;
  Block block;
};

/// For a sparse matrix that may hold all of `x`.
inline DType indexTypeFor(const Dense &x) {
  return indexTypeFor(std::max({x.rows, x.columns, x.rows * x.columns}));
}

/// The values of a matrix, as a vector.
inline Dense valuesOf(const Stored &a) {
  return {{a.dtype, a.entries}, a.values, a.blocks[Stored::kValues]};
}

inline bool overlap(const void *first, size_t firstBytes, const void *second,
                    size_t secondBytes) {
  auto a = reinterpret_cast<uintptr_t>(first),
       b = reinterpret_cast<uintptr_t>(second);
  return first && second && a < b + secondBytes && b < a + firstBytes;
}

/// All that can be told without reading the arrays.
Status checkHeader(const View &view, Order order);

} // namespace tensorc::sparse

#endif // TENSORC_RUNTIME_SPARSE_OPERANDS_H
