//===- Sparse.cpp - Sparse matrices, for tensorc.sparse -------------------===//
//
// The package has already given all operands one library and one dtype. All
// memory comes from that library, so results are its own arrays.
//
//===----------------------------------------------------------------------===//

#include "python/src/Sparse.h"

#include "python/src/Arrays.h"
#include "python/src/Convert.h"
#include "tensorc/SparseEinsum.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <unordered_map>

using namespace tensorc;
using namespace tensorc::python;
using namespace nb::literals;
using sparse::Matrix;
using Number = std::complex<double>;

/// The arrays that have been allocated and not freed. The GIL guards them.
static std::unordered_map<void *, nb::object> &allocated() {
  static auto &arrays = *new std::unordered_map<void *, nb::object>;
  return arrays;
}

static void *allocate(void *family, size_t bytes, int gpu, void *) {
  nb::gil_scoped_acquire gil;
  try {
    nb::object made =
        nb::handle(static_cast<PyObject *>(family))
            .attr("allocate")(bytes, gpu == Allocator::kHost ? nb::none()
                                                             : nb::cast(gpu));
    void *address = reinterpret_cast<void *>(nb::cast<uintptr_t>(made[1]));
    allocated()[address] = made[0];
    return address;
  } catch (const nb::python_error &) {
    // The caller may do with less, and otherwise reports the lack.
    return nullptr;
  }
}

static void release(void *, void *memory, size_t, int, void *) {
  nb::gil_scoped_acquire gil;
  // Freeing can run Python code, so the array outlives its place in the map.
  auto node = allocated().extract(memory);
}

/// What the package makes a matrix of. An array of no bytes is None.
static nb::tuple toParts(const Matrix &matrix) {
  auto arrayAt = [](void *address) {
    return address ? allocated().at(address) : nb::none();
  };
  const sparse::View &view = matrix.view();
  return nb::make_tuple(static_cast<int>(view.format), view.shape,
                        static_cast<int>(matrix.order()),
                        toString(view.indexType).data(),
                        toString(view.dtype).data(), arrayAt(view.indices[0]),
                        arrayAt(view.indices[1]), arrayAt(view.values));
}

namespace {
/// One call. A family is a tensorc.sparse._families.Family, and never dies.
class Call {
public:
  explicit Call(nb::handle family)
      : arrays(family.attr("library")), describe(family.attr("describe")) {
    options.allocator = {allocate, release, family.ptr()};
  }

  TensorView view(nb::handle array);
  /// The work goes to the stream that is current for the array's device.
  TensorView follow(nb::handle array) {
    TensorView found = view(array);
    follow(array, found.device);
    return found;
  }
  void follow(nb::handle array, Device device) {
    if (device.kind == Device::Cuda)
      options.stream = arrays.stream(array, device.ordinal);
  }

  Arrays arrays;
  nb::object describe;
  RunOptions options;
};

/// A matrix, and the arrays that it borrows.
struct Operand {
  Call startCall() const {
    Call call(family);
    call.follow(values, matrix.view().device);
    return call;
  }
  template <typename Work>
  nb::tuple derive(Work work) const {
    Call call = startCall();
    return toParts(unwrap(withoutGil([&] { return work(call.options); })));
  }

  Matrix matrix;
  nb::handle family;
  nb::object values;
  Arrays exports;
};

struct Prepared {
  sparse::Prepared prepared;
  Operand operand;
};
} // namespace

/// A family may describe a GPU's contiguous array faster than DLPack does.
TensorView Call::view(nb::handle array) {
  if (describe.is_none())
    return arrays.view(array);
  auto [address, dtype, shape, isRowMajor, gpu] = nb::cast<
      std::tuple<uintptr_t, const char *, std::vector<int64_t>, bool, int>>(
      describe(array));
  TensorView view{reinterpret_cast<void *>(address),
                  *parseDType(dtype),
                  std::move(shape),
                  {},
                  {Device::Cuda, gpu}};
  if (!isRowMajor)
    view.strides = {1, view.shape[0]};
  return view;
}

/// `order` is the caller's word for the indices.
static Operand makeOperand(nb::handle family, int format,
                           std::array<int64_t, 2> shape, nb::handle rows,
                           nb::handle columns, nb::handle values,
                           std::optional<int> order) {
  Call call(family);
  std::array indices = {call.view(rows), call.view(columns)};
  TensorView numbers = call.follow(values);
  sparse::View view{static_cast<sparse::Format>(format),
                    numbers.dtype,
                    indices[0].dtype,
                    shape,
                    numbers.shape.at(0),
                    {indices[0].data, indices[1].data},
                    numbers.data,
                    numbers.device};
  for (int axis : {0, 1}) {
    // Csr and Csc have the numbers of the axes that they compress.
    int64_t length = format == axis ? shape[axis] + 1 : view.entries;
    if (indices[axis].shape.at(0) != length)
      check({ErrorCode::InvalidArgument,
             std::string("the matrix must have ") + std::to_string(length) +
                 (axis == 0 ? " row" : " column") +
                 (format == axis ? " offsets" : " indices") + ", but has " +
                 std::to_string(indices[axis].shape[0])});
    if (indices[axis].device != view.device)
      throw nb::value_error("a matrix's arrays are on different devices");
  }
  Matrix matrix = unwrap(
      order ? Matrix::vouchFor(view, static_cast<sparse::Order>(*order))
            : withoutGil([&] { return Matrix::check(view, call.options); }));
  return {matrix, family, nb::borrow(values), std::move(call.arrays)};
}

/// Takes what the family's `locate` gives.
static void runOnVectors(
    const Prepared &self, Number alpha, Number beta,
    std::tuple<uintptr_t, int64_t, uintptr_t, int64_t, uintptr_t> vectors) {
  auto [input, inputSize, output, outputSize, stream] = vectors;
  const sparse::View &a = self.operand.matrix.view();
  TensorView x{
      reinterpret_cast<void *>(input), a.dtype, {inputSize}, {}, a.device};
  TensorView y{
      reinterpret_cast<void *>(output), a.dtype, {outputSize}, {}, a.device};
  RunOptions options{
      .stream = reinterpret_cast<void *>(stream),
      .allocator = {allocate, release, self.operand.family.ptr()}};
  check(withoutGil(
      [&] { return self.prepared.run(alpha, x, beta, y, options); }));
}

/// Gives the dense result, or the parts of the sparse one.
static nb::object runEinsum(const Subscripts &subscripts,
                            const nb::list &operands, nb::object out,
                            const std::string &dtype, const Order &order,
                            const std::string &target,
                            const Settings &settings) {
  std::vector<Matrix> matrices;
  const Operand *first = nullptr;
  for (nb::handle operand : operands)
    if (nb::isinstance<Operand>(operand)) {
      first = first ? first : nb::cast<const Operand *>(operand);
      matrices.push_back(nb::cast<const Operand &>(operand).matrix);
    }
  if (!first)
    throw nb::value_error("no operand is sparse");
  Call call = first->startCall();
  std::vector<sparse::OperandType> types;
  std::vector<TensorView> inputs, outputs;
  for (nb::handle operand : operands) {
    if (nb::isinstance<Operand>(operand)) {
      const sparse::View &a = matrices[types.size() - inputs.size()].view();
      types.push_back({{a.dtype, {a.shape[0], a.shape[1]}}, true});
    } else {
      types.push_back({inputs.emplace_back(call.arrays.view(operand)).type()});
    }
  }
  std::optional<TensorType> output;
  if (!out.is_none())
    output = outputs.emplace_back(call.arrays.view(out)).type();
  EinsumOptions options = toOptions(dtype, order);
  options.compile = toCompileOptions(target, settings);
  Plan plan = unwrap(withoutGil([&] {
    return sparse::prepareEinsum(toExpression(subscripts), types, output,
                                 options);
  }));

  Device device = first->matrix.view().device;
  if (outputs.size() < plan.outputs().size()) {
    out = first->family.attr("empty")(
        plan.outputs()[0].shape, dtype,
        device.kind == Device::Cuda ? nb::cast(device.ordinal) : nb::none());
    outputs.push_back(call.arrays.view(out));
  }
  // A library on the host has no memory to give a GPU.
  bool isStaged = plan.target() == Target::Cuda && device.kind == Device::Host;
  std::vector<Matrix> results = unwrap(withoutGil([&] {
    return sparse::run(plan, matrices, inputs, {}, outputs,
                       isStaged ? RunOptions() : call.options);
  }));
  if (results.empty())
    return out;
  const sparse::View &c = results[0].view();
  return toParts(isStaged ? unwrap(copy(results[0], device, c.dtype,
                                        c.indexType, call.options))
                          : results[0]);
}

static void bindStructure(nb::class_<Operand> &matrix) {
  matrix
      .def_static("make", makeOperand, "family"_a, "format"_a, "shape"_a,
                  "rows"_a, "columns"_a, "values"_a, "order"_a.none())
      .def_prop_ro(
          "order",
          [](const Operand &a) { return static_cast<int>(a.matrix.order()); })
      .def("transposed",
           [](Operand a) {
             a.matrix = a.matrix.transposed();
             return a;
           })
      .def("convert",
           [](const Operand &a, int format) {
             return a.derive([&](const RunOptions &run) {
               return convert(a.matrix, static_cast<sparse::Format>(format),
                              run);
             });
           })
      .def("sort",
           [](const Operand &a, int order) {
             return a.derive([&](const RunOptions &run) {
               return sort(a.matrix, static_cast<sparse::Order>(order), run);
             });
           })
      .def("drop_small",
           [](const Operand &a, double tolerance) {
             return a.derive([&](const RunOptions &run) {
               return dropSmall(a.matrix, tolerance, run);
             });
           })
      .def_static("from_dense",
                  [](nb::handle family, nb::handle x, int format) {
                    Call call(family);
                    TensorView dense = call.follow(x);
                    return toParts(unwrap(withoutGil([&] {
                      return fromDense(dense,
                                       static_cast<sparse::Format>(format),
                                       call.options);
                    })));
                  })
      .def("to_dense", [](const Operand &a, nb::handle y) {
        Call call(a.family);
        TensorView output = call.follow(y);
        check(withoutGil(
            [&] { return toDense(a.matrix, output, call.options); }));
      });
}

static void bindArithmetic(nb::class_<Operand> &matrix) {
  matrix
      .def("add",
           [](const Operand &a, Number alpha, const Operand &b, Number beta) {
             return a.derive([&](const RunOptions &run) {
               return add(alpha, a.matrix, beta, b.matrix, run);
             });
           })
      .def(
          "multiply",
          [](const Operand &a, Number alpha, const Operand &b, Number beta,
             const Operand *d) {
            return a.derive([&](const RunOptions &run) {
              return d ? multiply(alpha, a.matrix, b.matrix, beta, d->matrix,
                                  run)
                       : multiply(alpha, a.matrix, b.matrix, run);
            });
          },
          "alpha"_a, "b"_a, "beta"_a, "d"_a.none())
      .def("sample",
           [](const Operand &c, Number alpha, nb::handle x, nb::handle y,
              Number beta, std::array<bool, 2> conjugate) {
             Call call(c.family);
             TensorView left = call.view(x), right = call.view(y);
             return c.derive([&](const RunOptions &run) {
               return sample(alpha, left, right, beta, c.matrix,
                             {conjugate[0], conjugate[1]}, run);
             });
           })
      .def("incomplete_lu",
           [](const Operand &a) {
             return a.derive([&](const RunOptions &run) {
               return incompleteLu(a.matrix, run);
             });
           })
      .def("multiply_dense",
           [](const Operand &a, std::array<bool, 3> how, Number alpha,
              nb::handle x, Number beta, nb::handle y) {
             Call call(a.family);
             TensorView input = call.view(x), output = call.follow(y);
             check(withoutGil([&] {
               return multiply(alpha, a.matrix, input, beta, output,
                               {how[0], how[1], how[2]}, call.options);
             }));
           })
      .def("prepare", [](const Operand &a, bool isSolve,
                         std::array<bool, 3> how) {
        Call call = a.startCall();
        return Prepared{
            unwrap(withoutGil([&] {
              return isSolve
                         ? sparse::Prepared::solve(
                               a.matrix, {how[0], how[1], how[2]}, call.options)
                         : sparse::Prepared::product(a.matrix,
                                                     {how[0], how[1], how[2]},
                                                     call.options);
            })),
            a};
      });
}

void python::bindSparse(nb::module_ &module) {
  nb::class_<Operand> matrix(module, "SparseMatrix");
  nb::class_<Prepared>(module, "SparsePrepared")
      .def("run_on_vectors", runOnVectors)
      .def("run", [](const Prepared &self, Number alpha, nb::handle x,
                     Number beta, nb::handle y) {
        Call call(self.operand.family);
        TensorView input = call.view(x), output = call.follow(y);
        check(withoutGil([&] {
          return self.prepared.run(alpha, input, beta, output, call.options);
        }));
      });
  bindStructure(matrix);
  bindArithmetic(matrix);
  module.def("sparse_einsum", runEinsum, "expression"_a, "operands"_a,
             "out"_a.none(), "dtype"_a, "order"_a, "target"_a, "settings"_a);
  module.def("cusparse_version",
             [] { return unwrap(sparse::libraryVersion()); });
}
