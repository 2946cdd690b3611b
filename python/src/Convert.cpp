//===- Convert.cpp - Python's spellings of the C++ API's values -----------===//

#include "python/src/Convert.h"

#include <array>
#include <unordered_map>

using namespace tensorc;
using namespace tensorc::python;

DType python::dtypeNamed(const std::string &name) {
  if (std::optional<DType> dtype = parseDType(name))
    return *dtype;
  nb::raise_type_error("there is no element type '%s'", name.c_str());
}

static Target targetNamed(const std::string &name) {
  if (std::optional<Target> target = parseTarget(name))
    return *target;
  throw nb::value_error(
      ("the target is '" + name + "', but it must be auto, cuda, cpu or sim")
          .c_str());
}

CompileOptions python::toCompileOptions(const std::string &target,
                                        const Settings &settings) {
  auto [precision, tune, memoryLimit] = settings;
  return {.target = targetNamed(target),
          .precision = static_cast<Precision>(precision),
          .tune = tune,
          .memoryLimit = memoryLimit,
          .shareAcrossSizes = true};
}

Expression python::toExpression(const Subscripts &subscripts) {
  if (const auto *lists = std::get_if<Lists>(&subscripts))
    return LabelLists{lists->first, lists->second};
  return std::get<std::string>(subscripts);
}

EinsumOptions python::toOptions(const std::optional<std::string> &dtype,
                                const Order &order) {
  static const std::unordered_map<std::string, Optimize> strategies = {
      {"auto", Optimize::Auto},
      {"left-to-right", Optimize::LeftToRight},
      {"greedy", Optimize::Greedy},
      {"optimal", Optimize::Optimal},
      {"search", Optimize::Search}};
  EinsumOptions options;
  options.search.cancelled = isInterrupted;
  if (dtype)
    options.dtype = dtypeNamed(*dtype);
  if (const auto *path = std::get_if<ContractionPath>(&order))
    options.optimize = *path;
  else
    options.optimize = strategies.at(std::get<std::string>(order));
  return options;
}

using Number = std::optional<Scalar>;

static Result<Number> toInteger(nb::handle integer) {
  if (int64_t value = 0; nb::try_cast(integer, value))
    return Number(value);
  if (uint64_t value = 0; nb::try_cast(integer, value))
    return Number(value);
  return Status(
      ErrorCode::InvalidArgument,
      nb::repr(integer).c_str() +
          std::string(" does not fit in 64 bits; give it as a float"));
}

Result<Number> python::toScalar(nb::handle object) {
  PyObject *number = object.ptr();
  if (PyFloat_CheckExact(number))
    return Number(PyFloat_AS_DOUBLE(number));
  if (PyBool_Check(number))
    return Number(number == Py_True);
  if (PyLong_CheckExact(number))
    return toInteger(object);
  if (PyComplex_CheckExact(number))
    return Number(std::complex(PyComplex_RealAsDouble(number),
                               PyComplex_ImagAsDouble(number)));
  return Number();
}

DType python::kindOf(const Scalar &number) {
  static constexpr std::array kKinds = {DType::Bool, DType::I64, DType::U64,
                                        DType::F64, DType::C128};
  return kKinds[number.value().index()];
}
