//===- TileBuilder.cpp - The tile builder, for Python ---------------------===//

#include "python/src/TileBuilder.h"

#include "python/src/Convert.h"
#include "tensorc/Tile.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

using namespace tensorc;
using namespace tensorc::python;
using namespace tensorc::tl;

using Axes = std::vector<int64_t>;
using MaybeValue = std::optional<Value>;
using MaybeInt = std::optional<int64_t>;

template <typename Enum>
static std::optional<Enum> toEnum(MaybeInt number) {
  return number ? std::optional(static_cast<Enum>(*number)) : std::nullopt;
}

static void bindValues(nb::module_ &tile) {
  nb::class_<Type>(tile, "Type")
      .def("__init__",
           [](Type *self, const std::string &dtype, bool isPointer,
              bool isConst) {
             new (self) Type{dtypeNamed(dtype),
                             {},
                             isPointer ? Type::Pointer : Type::Number,
                             isConst};
           })
      .def_prop_ro("dtype",
                   [](const Type &type) { return toString(type.dtype); })
      .def_prop_ro("kind", [](const Type &type) { return +type.kind; })
      .def_ro("shape", &Type::shape)
      .def_ro("is_const", &Type::isConst)
      .def("__str__", [](const Type &type) { return toString(type); });
  nb::class_<Value>(tile, "Value")
      .def_prop_ro("type", &Value::type, nb::rv_policy::copy);
  nb::class_<Operand>(tile, "Operand").def(nb::init_implicit<const Value &>());
  tile.def("literal", [](nb::handle number) {
    return Value(unwrap(toScalar(number)).value_or(Scalar()));
  });
}

static void bindRegions(nb::module_ &tile) {
  nb::class_<Builder>(tile, "Builder")
      .def("__init__",
           [](Builder *self, std::string_view name, int64_t warps,
              int64_t stages) { new (self) Builder(name, {warps, stages}); })
      .def("parameter",
           [](Builder &self, std::string_view name, const Type &type,
              int64_t multipleOf) {
             return self.parameter(name, type, multipleOf);
           })
      .def_prop_ro("error",
                   [](const Builder &self) { return self.status().message(); })
      .def("finish", [](Builder &self) { return unwrap(self.finish()); })
      .def("set_location", &Builder::setLocation)
      .def("begin_for",
           [](Builder &self, const Value &start, const Value &stop,
              const Value &step, MaybeInt stages, const Values &carried) {
             return self.beginFor({start, stop, step, stages}, carried);
           })
      .def("begin_while", &Builder::beginWhile)
      .def("begin_while_body", &Builder::beginWhileBody)
      .def("begin_reduce", &Builder::beginReduce)
      .def("begin_scan", &Builder::beginScan)
      .def("end", &Builder::end)
      .def("begin_if", &Builder::beginIf)
      .def("begin_else", &Builder::beginElse)
      .def("end_if", &Builder::endIf);
  tile.def("program_id", [](int64_t axis) { return programId(axis); });
  tile.def("num_programs", [](int64_t axis) { return numPrograms(axis); });
}

static void bindArithmetic(nb::module_ &tile) {
  using Unary = Value (*)(const Operand &);
  using Binary = Value (*)(const Operand &, const Operand &);
  static constexpr std::pair<const char *, Unary> kUnary[] = {
      {"pos", tl::operator+ },
       {"neg", tl::operator- },
        {"invert", tl::operator~},
         {"logical_not", tl::operator!},
          {"abs", tl::abs},
          {"sigmoid", sigmoid}};
  static constexpr std::pair<const char *, Binary> kBinary[] = {
      {"add", tl::operator+ },
       {"sub", tl::operator- },
        {"mul", tl::operator* },
         {"truediv", tl::operator/ }, {"floordiv", intDiv},
          {"mod", tl::operator% },
           {"and", tl::operator& },
            {"or", tl::operator| },
             {"xor", tl::operator^ },
              {"lshift", tl::operator<< },
               {"rshift", tl::operator>> },
                {"eq", tl::operator== },
                 {"ne", tl::operator!= },
                  {"lt", tl::operator<},
                   {"le", tl::operator<= },
                    {"gt", tl::operator> },
                     {"ge", tl::operator>= },
                      {"logical_and", tl::operator&& },
                       {"logical_or", tl::operator|| },
                        {"umulhi", umulhi},
                        {"cdiv", cdiv}};
  for (auto [name, function] : kUnary)
    tile.def(name, function);
  for (auto [name, function] : kBinary)
    tile.def(name, function);
  tile.def("minimum", minimum);
  tile.def("maximum", maximum);
  tile.def("clamp", clamp);
  tile.def("where", where);
  tile.def("fdiv", tl::fdiv);
  tile.def("swizzle2d", swizzle2d);
  tile.def("math", [](std::string_view name, const Values &operands,
                      bool precise) { return math(name, operands, precise); });
  tile.def("list_math_functions", listMathFunctions);
  tile.def("cast", [](const Value &x, const Type &type, MaybeInt rounding) {
    return tl::cast(x, type, toEnum<Rounding>(rounding));
  });
  tile.def("bitcast",
           [](const Value &x, const Type &type) { return bitcast(x, type); });
}

static void bindShapes(nb::module_ &tile) {
  tile.def("arange",
           [](int64_t start, int64_t end) { return arange(start, end); });
  tile.def("full",
           [](const Shape &shape, const Value &value, const Type &type) {
             return full(shape, value, type.dtype);
           });
  tile.def("zeros_like", zerosLike);
  tile.def("reshape", reshape);
  tile.def("expand_dims", expandDims);
  tile.def("broadcast_to", broadcastTo);
  tile.def("broadcast", broadcast);
  tile.def("permute", permute);
  tile.def("trans", trans);
  tile.def("ravel", ravel);
  tile.def("flip", flip);
  tile.def("cat", cat);
  tile.def("join", join);
  tile.def("split", split);
  tile.def("interleave", interleave);
  tile.def("multiple_of", multipleOf);
  tile.def("max_contiguous", maxContiguous);
  tile.def("max_constancy", maxConstancy);
}

static void bindMemory(nb::module_ &tile) {
  tile.def("load", [](const Value &pointer, const MaybeValue &mask,
                      const MaybeValue &other, const Axes &checked,
                      MaybeInt padding, int cache, int eviction,
                      bool isVolatile) {
    return load(pointer, {mask, other, checked, toEnum<Padding>(padding),
                          static_cast<Cache>(cache),
                          static_cast<Eviction>(eviction), isVolatile});
  });
  tile.def("store",
           [](const Value &pointer, const Value &value, const MaybeValue &mask,
              const Axes &checked, int cache, int eviction) {
             store(pointer, value,
                   {mask, checked, static_cast<Cache>(cache),
                    static_cast<Eviction>(eviction)});
           });
  tile.def("make_block_ptr", makeBlockPtr);
  tile.def("advance", tl::advance);
  tile.def("make_descriptor", makeDescriptor);
  tile.def("load_descriptor", loadDescriptor);
  tile.def("store_descriptor", storeDescriptor);
  tile.def("atomic", [](int kind, const Value &pointer, const Value &value,
                        const MaybeValue &mask, int ordering, int scope) {
    return atomic(
        static_cast<Atomic>(kind), pointer, value,
        {mask, static_cast<Ordering>(ordering), static_cast<Scope>(scope)});
  });
  tile.def("atomic_cas", [](const Value &pointer, const Value &expected,
                            const Value &value, int ordering, int scope) {
    return atomicCas(pointer, expected, value, static_cast<Ordering>(ordering),
                     static_cast<Scope>(scope));
  });
  tile.def("debug_barrier", [] { debugBarrier(); });
  tile.def("device_print", [](std::string_view prefix, const Values &values,
                              bool hex) { devicePrint(prefix, values, hex); });
  tile.def("device_assert", deviceAssert);
}

static void bindReductions(nb::module_ &tile) {
  tile.def("dot", [](const Value &x, const Value &y, const MaybeValue &acc,
                     int precision, const Type &result, MaybeInt imprecise) {
    return dot(
        x, y,
        {acc, static_cast<InputPrecision>(precision), result.dtype, imprecise});
  });
  tile.def("sum", [](const Value &x, MaybeInt axis, bool keepDims,
                     const std::optional<Type> &type) {
    return sum(x, axis, keepDims,
               type ? std::optional(type->dtype) : std::nullopt);
  });
  tile.def("xor_sum", xorSum);
  tile.def("max", tl::max);
  tile.def("min", tl::min);
  tile.def("max_with_index", maxWithIndex);
  tile.def("min_with_index", minWithIndex);
  tile.def("cumsum", cumsum);
  tile.def("cumprod", cumprod);
  tile.def("softmax", softmax);
  tile.def("histogram", histogram);
}

void python::bindTileBuilder(nb::module_ &module) {
  nb::module_ tile = module.def_submodule("tile");
  bindValues(tile);
  bindRegions(tile);
  bindArithmetic(tile);
  bindShapes(tile);
  bindMemory(tile);
  bindReductions(tile);
}
