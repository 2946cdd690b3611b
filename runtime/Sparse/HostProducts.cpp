//===- HostProducts.cpp - Sparse with dense on the host -------------------===//

#include "runtime/Sparse/Host.h"
#include "runtime/ThreadPool.h"

using namespace tensorc;
using namespace tensorc::sparse;

/// The multiply-adds that make it worth waking a thread.
static constexpr double kWorkPerBlock = 1 << 16;

template <typename T>
static T conjugateIf(bool conjugate, T value) {
  if constexpr (std::is_floating_point_v<T>)
    return value;
  else
    return conjugate ? std::conj(value) : value;
}

template <typename T>
static T &at(const Dense &x, int64_t row, int64_t column) {
  return static_cast<T *>(x.data)[x.offset(row, column)];
}

void host::scale(Number beta, const Dense &y) {
  if (beta == 1.0 || y.isEmpty())
    return;
  Dense lines = y.rowMajor ? y.transposed() : y;
  withType(y.dtype, [&]<typename T>(T zero) {
    T factor = narrow<T>(beta);
    for (int64_t column = 0; column < lines.columns; ++column)
      for (T &element : std::span(&at<T>(lines, 0, column), lines.rows))
        element = factor == zero ? zero : factor * element;
  });
}

namespace {
/// Adds alpha A X to Y.
template <typename T>
struct Product {
  T entry(int64_t position) const {
    return conjugateIf(options.conjugateMatrix,
                       static_cast<T *>(a.values)[position]);
  }
  T dense(int64_t row, int64_t column) const {
    return conjugateIf(options.conjugateDense, at<T>(x, row, column));
  }

  void addEntry(int64_t row, int64_t inner, int64_t position) const {
    T factor = alpha * entry(position);
    for (int64_t column = 0; column < y.columns; ++column)
      at<T>(y, row, column) += factor * dense(inner, column);
  }

  void addRows(int64_t first, int64_t end) const {
    if (x.rowMajor && x.columns > 1) {
      for (int64_t row = first; row < end; ++row)
        for (int64_t i = a.start(row); i < a.start(row + 1); ++i)
          addEntry(row, a.index(1, i), i);
      return;
    }
    for (int64_t column = 0; column < y.columns; ++column)
      for (int64_t row = first; row < end; ++row) {
        T sum = 0;
        for (int64_t i = a.start(row), stop = a.start(row + 1); i < stop; ++i)
          sum += entry(i) * dense(a.index(1, i), column);
        at<T>(y, row, column) += alpha * sum;
      }
  }

  /// Only Csr's rows can be shared among threads.
  Status run() {
    if (a.format != Format::Csr) {
      a.forEach([&](int64_t row, int64_t inner, int64_t position) {
        addEntry(row, inner, position);
      });
      return {};
    }
    double workPerRow = static_cast<double>(a.entries) * y.columns / y.rows;
    rowsPerBlock = 1 + static_cast<int64_t>(kWorkPerBlock / (1 + workPerRow));
    int64_t blocks = (y.rows + rowsPerBlock - 1) / rowsPerBlock;
    void *self = this;
    return runtime::runBlocks(runBlock, {.blocks = blocks, .threads = blocks},
                              &self);
  }

  static void runBlock(void **self, int64_t block, void *) {
    auto &product = *static_cast<Product *>(*self);
    int64_t first = block * product.rowsPerBlock;
    product.addRows(first,
                    std::min(first + product.rowsPerBlock, product.y.rows));
  }

  T alpha;
  const Stored &a;
  const Dense &x;
  const Dense &y;
  ProductOptions options;
  int64_t rowsPerBlock = 0;
};
} // namespace

Status host::multiply(Number alpha, const Stored &a, const Dense &x,
                      Number beta, const Dense &y,
                      const ProductOptions &options) {
  scale(beta, y);
  if (a.entries == 0)
    return {};
  return withType(a.dtype, [&]<typename T>(T) {
    return Product<T>{narrow<T>(alpha), a, x, y, options}.run();
  });
}

void host::solve(Number alpha, const Stored &a, const Dense &x, const Dense &y,
                 const SolveOptions &options) {
  withType(a.dtype, [&]<typename T>(T) {
    for (int64_t column = 0; column < y.columns; ++column)
      for (int64_t step = 0; step < y.rows; ++step) {
        int64_t row = options.lower ? step : y.rows - 1 - step;
        T rest = narrow<T>(alpha) * at<T>(x, row, column);
        T pivot = 1;
        for (int64_t i = a.start(row); i < a.start(row + 1); ++i) {
          T value = conjugateIf(options.conjugateMatrix,
                                static_cast<T *>(a.values)[i]);
          int64_t inner = a.index(1, i);
          if (inner == row)
            pivot = value;
          else if ((inner < row) == options.lower)
            rest -= value * at<T>(y, inner, column);
        }
        at<T>(y, row, column) = options.unitDiagonal ? rest : rest / pivot;
      }
  });
}

void host::addSamples(Number alpha, const Dense &x, const Dense &y,
                      const Stored &c) {
  withType(c.dtype, [&]<typename T>(T zero) {
    c.forEach([&](int64_t row, int64_t column, int64_t position) {
      T sum = zero;
      for (int64_t inner = 0; inner < x.columns; ++inner)
        sum += at<T>(x, row, inner) * at<T>(y, inner, column);
      static_cast<T *>(c.values)[position] += narrow<T>(alpha) * sum;
    });
  });
}
