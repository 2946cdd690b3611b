//===- Builder.cpp - The expression builder, for Python -------------------===//

#include "python/src/Builder.h"

#include "python/src/Convert.h"
#include "tensorc/Gradients.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <map>

using namespace tensorc;
using namespace tensorc::python;

using Exprs = std::vector<Expr>;
using AxisList = std::optional<std::vector<int64_t>>;
using Rule = std::pair<std::string, std::vector<size_t>>;

static Expr checked(Expr value) {
  check(value.status());
  return value;
}

static Exprs allChecked(Exprs values) {
  for (const Expr &value : values)
    check(value.status());
  return values;
}

template <typename... Parameters>
static auto raising(Expr (*function)(Parameters...)) {
  return [function](Parameters... arguments) {
    return checked(function(arguments...));
  };
}

static expr::Axes toAxes(const AxisList &axes) {
  return axes ? expr::Axes(*axes) : expr::Axes::all();
}

static nb::list namedOps() {
  nb::list ops;
  for (const OpInfo &op : allOps()) {
    nb::list parameters;
    for (const OpParameter &parameter : op.parameters)
      parameters.append(nb::make_tuple(parameter.name, parameter.fallback));
    ops.append(nb::make_tuple(op.name, op.arity, parameters));
  }
  return ops;
}

static Promotion promotionNamed(const std::string &name) {
  static const std::map<std::string, Promotion> kinds = {
      {"DEFAULT", Promotion::Default},
      {"NO_OPMATH", Promotion::NoOpmath},
      {"INT_TO_FLOAT", Promotion::IntToFloat},
      {"ALWAYS_BOOL", Promotion::AlwaysBool},
      {"COMPLEX_TO_FLOAT", Promotion::ComplexToFloat},
      {"BOOL_TO_LONG", Promotion::BoolToLong}};
  return kinds.at(name);
}

static Exprs applyBody(const Exprs &operands, const std::vector<Rule> &named,
                       const nb::callable &body) {
  std::vector<expr::PromotionRule> rules;
  rules.reserve(named.size());
  for (const auto &[kind, positions] : named)
    rules.push_back({promotionNamed(kind), positions});
  // The builder takes no exceptions, so the body's waits here.
  std::exception_ptr error;
  Exprs results = expr::pointwise(operands, rules, [&](const Exprs &promoted) {
    try {
      return nb::cast<Exprs>(body(Exprs(promoted)));
    } catch (...) {
      error = std::current_exception();
      return Exprs();
    }
  });
  if (error)
    std::rethrow_exception(error);
  return allChecked(std::move(results));
}

static Expr reduce(const std::string &name, const Expr &x, const AxisList &axes,
                   bool keepDims) {
  using Reduction = Expr (*)(const Expr &, const expr::Axes &, bool);
  static const std::map<std::string, Reduction> reductions = {
      {"sum", expr::sum},       {"prod", expr::prod},
      {"min", expr::min},       {"max", expr::max},
      {"argmin", expr::argmin}, {"argmax", expr::argmax},
      {"any", expr::any},       {"all", expr::all},
      {"mean", expr::mean},     {"logsumexp", expr::logsumexp}};
  return checked(reductions.at(name)(x, toAxes(axes), keepDims));
}

static Plan prepareProgram(
    const Exprs &inputs,
    const std::vector<std::pair<Expr, std::optional<TensorType>>> &results,
    const std::string &target, const Settings &settings) {
  std::vector<expr::Output> outputs;
  outputs.reserve(results.size());
  for (const auto &[value, type] : results)
    outputs.push_back(type ? expr::Output(value, *type) : expr::Output(value));
  CompileOptions options = toCompileOptions(target, settings);
  return unwrap(
      withoutGil([&] { return expr::prepare(inputs, outputs, options); }));
}

static void bindPointwise(nb::module_ &module) {
  module.def("named_ops", namedOps);
  module.def("apply", [](size_t op, const Exprs &operands) {
    return checked(expr::apply(static_cast<Op>(op), operands));
  });
  module.def("cast", [](const Expr &x, const std::string &dtype) {
    return checked(expr::cast(x, dtypeNamed(dtype)));
  });
  module.def("pointwise", applyBody);
}

static void bindViews(nb::module_ &module) {
  module.def("transpose", raising(expr::transpose));
  module.def("reshape", raising(expr::reshape));
  module.def("broadcast", raising(expr::broadcast));
  module.def("slice", raising(expr::slice));
}

static void bindReductions(nb::module_ &module) {
  module.def("einsum",
             [](const Subscripts &subscripts, const Exprs &operands,
                const std::optional<std::string> &dtype, const Order &order) {
               return checked(expr::einsum(toExpression(subscripts), operands,
                                           toOptions(dtype, order)));
             });
  module.def("reduce", reduce);
  module.def("var", [](const Expr &x, const AxisList &axes, bool keepDims,
                       double correction) {
    return checked(expr::var(x, toAxes(axes), keepDims, correction));
  });
  module.def("cumsum", raising(expr::cumsum));
  module.def("softmax", [](const Expr &x, const AxisList &axes) {
    return checked(expr::softmax(x, toAxes(axes)));
  });
  module.def("layer_norm", [](const Expr &x, const AxisList &axes,
                              const std::optional<Expr> &weight,
                              const std::optional<Expr> &bias,
                              const Expr &epsilon) {
    return checked(expr::layer_norm(x, toAxes(axes), weight, bias, epsilon));
  });
  module.def("rms_norm", [](const Expr &x, const AxisList &axes,
                            const std::optional<Expr> &weight,
                            const std::optional<Expr> &epsilon) {
    return checked(expr::rms_norm(x, toAxes(axes), weight, epsilon));
  });
}

static void bindComposed(nb::module_ &module) {
  nb::enum_<expr::LossReduction>(module, "LossReduction")
      .value("none", expr::LossReduction::None)
      .value("mean", expr::LossReduction::Mean)
      .value("sum", expr::LossReduction::Sum);
  module.def("glu", raising(expr::glu));
  module.def("mse_loss", raising(expr::mse_loss));
  module.def("binary_cross_entropy", raising(expr::binary_cross_entropy));
  module.def("binary_cross_entropy_with_logits",
             raising(expr::binary_cross_entropy_with_logits));
}

static void bindGradients(nb::module_ &module) {
  module.def("variable", raising(expr::variable));
  module.def("detach", raising(expr::detach));
  for (auto [name, derive] :
       {std::pair("jvp", &expr::jvp), std::pair("vjp", &expr::vjp)})
    module.def(name,
               [derive = derive](const Exprs &outputs, const Exprs &variables,
                                 const Exprs &seeds) {
                 return allChecked(derive(outputs, variables, seeds));
               });
}

void python::bindBuilder(nb::module_ &module) {
  nb::class_<Expr>(module, "Expr")
      .def(nb::init<const Expr &>())
      .def_prop_ro("_dtype", [](const Expr &x) { return toString(x.dtype()); })
      .def_prop_ro("_shape", &Expr::shape);
  module.def("literal", [](nb::handle number) {
    return Expr(unwrap(toScalar(number)).value());
  });
  module.def("input", raising(Expr::input));
  module.def("scalar", [](const std::string &kind) {
    return Expr::scalar(dtypeNamed(kind));
  });
  module.def("prepare", prepareProgram);
  bindPointwise(module);
  bindViews(module);
  bindReductions(module);
  bindComposed(module);
  bindGradients(module);
}
