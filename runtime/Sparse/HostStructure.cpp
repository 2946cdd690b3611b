//===- HostStructure.cpp - Making sparse matrices on the host -------------===//
//
// These compute in Number whatever the dtype, and round each result once.
//
//===----------------------------------------------------------------------===//

#include "runtime/Sparse/Host.h"

#include <algorithm>
#include <numeric>

using namespace tensorc;
using namespace tensorc::sparse;

// A complex product would make NaN of a real infinity's imaginary part.
static Number times(Number a, Number b) {
  return a.imag() == 0 && b.imag() == 0 ? a.real() * b.real() : a * b;
}

static Number over(Number a, Number b) {
  return a.imag() == 0 && b.imag() == 0 ? a.real() / b.real() : a / b;
}

namespace {
/// Like a vector, but running out of memory is an error.
template <typename T>
struct Table : std::span<T> {
  static Result<Table> filled(const Context &context, int64_t size, T value) {
    TC_TRY_LET(block, context.allocateOnHost(size * sizeof(T)));
    Table table{{static_cast<T *>(block.get()), static_cast<size_t>(size)},
                block};
    std::ranges::fill(table, value);
    return table;
  }

  Block block;
};

/// Receives a matrix's entries in order, twice: to count, and to store them.
class Writer {
public:
  explicit Writer(const Stored &like) : result(like) {}

  void add(int64_t row, int64_t column, Number value) {
    if (isStoring) {
      put(0, row);
      put(1, column);
      store(result.dtype, result.values, count, value);
    }
    ++count;
  }

  template <typename Produce>
  Result<Stored> build(const Context &context, Produce produce) {
    produce();
    TC_TRY(allocate(context));
    produce();
    if (result.format != Format::Coo)
      put(result.major(), result.shape[result.major()]);
    return std::move(result);
  }

private:
  void put(int axis, int64_t index) {
    if (!result.isCompressed(axis))
      return result.setIndex(axis, count, index);
    for (; linesStarted <= index; ++linesStarted)
      result.setIndex(axis, linesStarted, count);
  }
  Status allocate(const Context &context);

  Stored result;
  bool isStoring = false;
  int64_t count = 0;
  int64_t linesStarted = 0;
};

struct Entry {
  int64_t major, minor, position;

  auto operator<=>(const Entry &) const = default;
};
} // namespace

Status Writer::allocate(const Context &context) {
  if (result.indexType == DType::I32 &&
      std::max({count, result.shape[0], result.shape[1]}) > INT32_MAX)
    return invalidArgument("a matrix of the shape ", formatList(result.shape),
                           " with ", count,
                           " entries overflows i32 indices; use i64");
  result.entries = std::exchange(count, 0);
  isStoring = true;
  for (int array = 0; array < Stored::kArrays; ++array) {
    TC_TRY_LET(block, context.allocateOnHost(result.bytes(array)));
    result.hold(array, std::move(block));
  }
  return {};
}

static Stored sortedCsr(DType dtype, DType indexType, int64_t rows,
                        int64_t columns) {
  return {{Format::Csr, dtype, indexType, {rows, columns}}, Order::ByRows};
}

static Status checkOffsets(const Stored &a) {
  int axis = a.major();
  if (a.format == Format::Coo || !a.indices[axis])
    return {};
  const char *name = axis == 0 ? "row" : "column";
  if (a.index(axis, 0) != 0)
    return invalidArgument("the first ", name, " offset must be 0, but is ",
                           a.index(axis, 0));
  for (int64_t line = 0; line < a.shape[axis]; ++line)
    if (a.index(axis, line + 1) < a.index(axis, line))
      return invalidArgument("the offsets must not fall, but ", name, " ", line,
                             " runs from ", a.index(axis, line), " to ",
                             a.index(axis, line + 1));
  if (int64_t last = a.index(axis, a.shape[axis]); last != a.entries)
    return invalidArgument("the last ", name,
                           " offset must be the count of entries, ", a.entries,
                           ", but is ", last);
  return {};
}

Result<Order> host::inspect(const Stored &a) {
  TC_TRY(checkOffsets(a));
  bool byRows = a.format != Format::Csc;
  bool byColumns = a.format != Format::Csr;
  int64_t lastRow = -1, lastColumn = -1;
  std::optional<Entry> stray;
  a.forEach([&](int64_t row, int64_t column, int64_t position) {
    if ((row < 0 || row >= a.shape[0] || column < 0 || column >= a.shape[1]) &&
        !stray)
      stray = {row, column, position};
    byRows &= std::pair(lastRow, lastColumn) < std::pair(row, column);
    byColumns &= std::pair(lastColumn, lastRow) < std::pair(column, row);
    lastRow = row;
    lastColumn = column;
  });
  if (stray)
    return invalidArgument("entry ", stray->position, " is at row ",
                           stray->major, " and column ", stray->minor,
                           ", outside the shape ", formatList(a.shape));
  return byRows ? Order::ByRows : byColumns ? Order::ByColumns : Order::Any;
}

/// By rows. They are first dealt into buckets of rows, no more than there are
/// entries, so that a vast and nearly empty matrix takes little memory.
static Result<Table<Entry>> sortEntries(const Context &context,
                                        const Stored &a) {
  int shift = 0;
  while (a.shape[0] >> shift > a.entries)
    ++shift;
  TC_TRY_LET(ends,
             Table<int64_t>::filled(context, (a.shape[0] >> shift) + 1, 0));
  TC_TRY_LET(entries, Table<Entry>::filled(context, a.entries, {}));
  a.forEach([&](int64_t row, int64_t, int64_t) { ++ends[row >> shift]; });
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), int64_t(0));
  a.forEach([&](int64_t row, int64_t column, int64_t position) {
    entries[ends[row >> shift]++] = {row, column, position};
  });
  int64_t begin = 0;
  for (int64_t end : ends)
    std::sort(entries.begin() + std::exchange(begin, end),
              entries.begin() + end);
  return entries;
}

Result<Stored> host::arrange(const Context &context, const Stored &a,
                             Format format, Order order, bool sumDuplicates) {
  if (order == Order::ByColumns) {
    TC_TRY_LET(flipped, arrange(context, a.transposed(),
                                format == Format::Coo ? format : Format::Csr,
                                Order::ByRows, sumDuplicates));
    return flipped.transposed();
  }
  TC_TRY_LET(entries, sortEntries(context, a));
  bool isUnique = sumDuplicates || a.order != Order::Any;
  Writer writer(
      {{format, a.dtype, a.indexType, a.shape}, isUnique ? order : Order::Any});
  return writer.build(context, [&] {
    for (auto next = entries.begin(); next != entries.end();) {
      Entry first = *next++;
      Number sum = a.value(first.position);
      for (; sumDuplicates && next != entries.end() &&
             next->major == first.major && next->minor == first.minor;
           ++next)
        sum += a.value(next->position);
      writer.add(first.major, first.minor, sum);
    }
  });
}

Result<Stored> host::retype(const Context &context, const Stored &a,
                            DType dtype, DType indexType) {
  Writer writer({{a.format, dtype, indexType, a.shape}, a.order});
  return writer.build(context, [&] {
    a.forEach([&](int64_t row, int64_t column, int64_t position) {
      writer.add(row, column, a.value(position));
    });
  });
}

Result<Stored> host::dropSmall(const Context &context, const Stored &a,
                               double tolerance) {
  Writer writer(a);
  return writer.build(context, [&] {
    a.forEach([&](int64_t row, int64_t column, int64_t position) {
      // NaN is not small.
      if (Number value = a.value(position); !(std::abs(value) <= tolerance))
        writer.add(row, column, value);
    });
  });
}

Result<Stored> host::fromDense(const Context &context, const Dense &x) {
  Writer writer(sortedCsr(x.dtype, indexTypeFor(x), x.rows, x.columns));
  return writer.build(context, [&] {
    for (int64_t row = 0; row < x.rows; ++row)
      for (int64_t column = 0; column < x.columns; ++column)
        if (Number value = load(x.dtype, x.data, x.offset(row, column));
            value != 0.0)
          writer.add(row, column, value);
  });
}

void host::toDense(const Stored &a, const Dense &y) {
  scale(0, y);
  a.forEach([&](int64_t row, int64_t column, int64_t position) {
    int64_t offset = y.offset(row, column);
    store(y.dtype, y.data, offset,
          load(y.dtype, y.data, offset) + a.value(position));
  });
}

Result<Stored> host::identity(const Context &context, DType dtype,
                              int64_t size) {
  Writer writer(sortedCsr(dtype, indexTypeFor(size), size, size));
  return writer.build(context, [&] {
    for (int64_t row = 0; row < size; ++row)
      writer.add(row, row, 1);
  });
}

Result<Stored> host::add(const Context &context, Number alpha, const Stored &a,
                         Number beta, const Stored &b) {
  Writer writer(a);
  return writer.build(context, [&] {
    for (int64_t row = 0; row < a.shape[0]; ++row) {
      int64_t i = a.start(row), j = b.start(row);
      while (true) {
        int64_t inA = i < a.start(row + 1) ? a.index(1, i) : INT64_MAX;
        int64_t inB = j < b.start(row + 1) ? b.index(1, j) : INT64_MAX;
        if (std::min(inA, inB) == INT64_MAX)
          break;
        Number sum = inA <= inB ? times(alpha, a.value(i++)) : 0;
        sum += inB <= inA ? times(beta, b.value(j++)) : 0;
        writer.add(row, std::min(inA, inB), sum);
      }
    }
  });
}

/// Gustavson's method: a row of the result is a sum of rows of B.
Result<Stored> host::multiply(const Context &context, Number alpha,
                              const Stored &a, const Stored &b) {
  TC_TRY_LET(sums,
             Table<std::optional<Number>>::filled(context, b.shape[1], {}));
  TC_TRY_LET(touched, Table<int64_t>::filled(context, b.shape[1], 0));
  Writer writer(sortedCsr(a.dtype, a.indexType, a.shape[0], b.shape[1]));
  return writer.build(context, [&] {
    for (int64_t row = 0; row < a.shape[0]; ++row) {
      int64_t count = 0;
      for (int64_t i = a.start(row); i < a.start(row + 1); ++i) {
        Number factor = a.value(i);
        int64_t end = b.start(a.index(1, i) + 1);
        for (int64_t j = b.start(a.index(1, i)); j < end; ++j) {
          std::optional<Number> &sum = sums[b.index(1, j)];
          if (!sum)
            touched[count++] = b.index(1, j);
          sum = sum.value_or(0) + times(factor, b.value(j));
        }
      }
      std::sort(touched.begin(), touched.begin() + count);
      for (int64_t column : touched.first(count))
        writer.add(row, column, times(alpha, *std::exchange(sums[column], {})));
    }
  });
}

Status host::missingPivot(int64_t row) {
  return invalidArgument("the pivot in row ", row,
                         " is zero: the matrix has no entry there");
}

Status host::zeroPivot(int64_t row) {
  return invalidArgument("the pivot in row ", row, " is zero");
}

/// Its position, or -1.
static int64_t findDiagonal(const Stored &a, int64_t line) {
  for (int64_t i = a.start(line); i < a.start(line + 1); ++i)
    if (a.index(1 - a.major(), i) == line)
      return i;
  return -1;
}

Status host::checkPivots(const Stored &a) {
  for (int64_t row = 0; row < a.shape[0]; ++row) {
    int64_t diagonal = findDiagonal(a, row);
    if (diagonal < 0)
      return missingPivot(row);
    if (a.value(diagonal) == 0.0)
      return zeroPivot(row);
  }
  return {};
}

Result<Stored> host::incompleteLu(const Context &context, const Stored &a) {
  int64_t size = a.shape[0];
  TC_TRY_LET(diagonals, Table<int64_t>::filled(context, size, 0));
  for (int64_t row = 0; row < size; ++row) {
    diagonals[row] = findDiagonal(a, row);
    if (diagonals[row] < 0)
      return missingPivot(row);
  }

  TC_TRY_LET(lu, retype(context, a, a.dtype, a.indexType));
  // Where each column was last seen. Those before a row's start are stale.
  TC_TRY_LET(positions, Table<int64_t>::filled(context, size, -1));
  for (int64_t row = 0; row < size; ++row) {
    for (int64_t i = lu.start(row); i < lu.start(row + 1); ++i)
      positions[lu.index(1, i)] = i;
    for (int64_t i = lu.start(row); i < diagonals[row]; ++i) {
      int64_t above = lu.index(1, i);
      Number factor = over(lu.value(i), lu.value(diagonals[above]));
      store(lu.dtype, lu.values, i, factor);
      for (int64_t j = diagonals[above] + 1; j < lu.start(above + 1); ++j)
        if (int64_t k = positions[lu.index(1, j)]; k >= lu.start(row))
          store(lu.dtype, lu.values, k,
                lu.value(k) - times(factor, lu.value(j)));
    }
    if (lu.value(diagonals[row]) == 0.0)
      return zeroPivot(row);
  }
  return std::move(lu);
}
