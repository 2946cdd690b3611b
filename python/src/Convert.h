//===- Convert.h - Python's spellings of the C++ API's values ---*- C++ -*-===//

#ifndef TENSORC_PYTHON_CONVERT_H
#define TENSORC_PYTHON_CONVERT_H

#include "python/src/Errors.h"
#include "tensorc/Einsum.h"

namespace tensorc::python {

using Labels = std::vector<int64_t>;
using Lists = std::pair<std::vector<Labels>, std::optional<Labels>>;
using Subscripts = std::variant<std::string, Lists>;
using Order = std::variant<std::string, ContractionPath>;
/// The number of a Precision, whether to tune, and the memory limit.
using Settings = std::tuple<int, bool, std::optional<size_t>>;

DType dtypeNamed(const std::string &name);
CompileOptions toCompileOptions(const std::string &target,
                                const Settings &settings);

Expression toExpression(const Subscripts &subscripts);
EinsumOptions toOptions(const std::optional<std::string> &dtype,
                        const Order &order);

/// The value of a bool, an int, a float or a complex. NumPy's scalars have
/// dtypes of their own, and so count as arrays.
Result<std::optional<Scalar>> toScalar(nb::handle object);

/// The widest dtype of the number's kind.
DType kindOf(const Scalar &number);

} // namespace tensorc::python

#endif // TENSORC_PYTHON_CONVERT_H
