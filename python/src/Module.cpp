//===- Module.cpp - The extension module tensorc._native ------------------===//

#include "python/src/Builder.h"
#include "python/src/Convert.h"
#include "python/src/Launcher.h"
#include "python/src/Operation.h"
#include "python/src/Sparse.h"
#include "python/src/TileBuilder.h"
#include "python/src/Torch.h"
#include "tensorc/Slices.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

using namespace tensorc;
using namespace tensorc::python;
using namespace nb::literals;

static void bindPlans(nb::module_ &module) {
  nb::class_<TensorType>(module, "TensorType")
      .def("__init__",
           [](TensorType *self, const std::string &dtype,
              std::vector<int64_t> shape) {
             new (self) TensorType{dtypeNamed(dtype), std::move(shape)};
           })
      .def_prop_ro("dtype",
                   [](const TensorType &type) { return toString(type.dtype); })
      .def_ro("shape", &TensorType::shape)
      .def_ro("strides", &TensorType::strides);

  module.def("compile_count", compileCount);
  nb::class_<Plan>(module, "Plan")
      .def_prop_ro("outputs", &Plan::outputs, nb::rv_policy::copy)
      .def_prop_ro("workspace_bytes", &Plan::workspaceBytes)
      .def_prop_ro("launches",
                   [](const Plan &plan) { return plan.kernels().size(); })
      .def_prop_ro("slices", countSlices)
      .def("select_slices",
           [](const Plan &plan, int64_t first, int64_t end) {
             return unwrap(selectSlices(plan, {first, end}));
           })
      .def("explain", &Plan::explain)
      .def(
          "load",
          [](const Plan &plan, std::optional<int> gpu) {
            Device device = gpu ? Device{Device::Cuda, *gpu} : Device();
            check(withoutGil([&] { return plan.load(device); }));
          },
          "gpu"_a.none());
}

static void bindEinsum(nb::module_ &module) {
  nb::class_<EinsumSummary>(module, "EinsumSummary")
      .def_ro("result", &EinsumSummary::result)
      .def_ro("path", &EinsumSummary::path)
      .def_prop_ro("steps", [](const EinsumSummary &summary) {
        nb::list steps;
        for (const EinsumSummary::Step &step : summary.steps)
          steps.append(nb::make_tuple(step.expression, step.multiplyAdds,
                                      step.resultElements));
        return steps;
      });

  module.def(
      "summarize_einsum",
      [](const Subscripts &subscripts, const std::vector<TensorType> &operands,
         const std::optional<std::string> &dtype, const Order &order,
         std::optional<double> timeLimit, uint64_t seed, unsigned threads) {
        EinsumOptions options = toOptions(dtype, order);
        options.search.timeLimit = timeLimit;
        options.search.seed = seed;
        options.search.threads = threads;
        return unwrap(withoutGil([&] {
          return summarizeEinsum(toExpression(subscripts), operands, options);
        }));
      },
      "expression"_a, "operands"_a, "dtype"_a.none(), "order"_a,
      "time_limit"_a = nb::none(), "seed"_a = 0, "threads"_a = 0);

  module.def(
      "prepare_einsum",
      [](const Subscripts &subscripts, const std::vector<TensorType> &operands,
         const std::optional<TensorType> &output,
         const std::optional<std::string> &dtype, const Order &order,
         const std::string &target, const Settings &settings) {
        EinsumOptions options = toOptions(dtype, order);
        options.compile = toCompileOptions(target, settings);
        return unwrap(withoutGil([&] {
          return prepareEinsum(toExpression(subscripts), operands, output,
                               options);
        }));
      },
      "expression"_a, "operands"_a, "output"_a.none(), "dtype"_a.none(),
      "order"_a, "target"_a, "settings"_a = Settings());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param,readability-identifier-naming)
NB_MODULE(_native, module) {
  // Operations are globals that refer to their own module, and so never die.
  nb::set_leak_warnings(false);
  module.attr("__version__") = TENSORC_VERSION;
  bindPlans(module);
  bindEinsum(module);
  bindBuilder(module);
  bindSparse(module);
  bindTileBuilder(module);
  bindLauncher(module);
  nb::class_<Operation>(module, "Operation")
      .def(nb::init<std::string, nb::object, nb::object, nb::object, nb::object,
                    nb::dict>())
      .def("run", &Operation::run, "spec"_a.none(), "operands"_a,
           "out"_a.none())
      .def("call", &Operation::call, "spec"_a.none(), "arguments"_a,
           "out"_a.none())
      .def("plan", &Operation::plan, "spec"_a.none(), "arguments"_a,
           "out"_a.none());
  module.def("use_torch_exchange", useTorchExchange);
}
