//===- Header.cpp - The C header for an object file -----------------------===//

#include "tools/tensorc-opt/Header.h"

#include "runtime/Binding.h"
#include "runtime/Errors.h"
#include "runtime/Layout.h"
#include "runtime/ModuleCall.h"
#include "runtime/ModuleChoice.h"
#include "runtime/Sparse/Program.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include <regex>

using namespace tensorc;
using namespace tensorc::runtime;
using llvm::formatv;
using llvm::StringRef;

/// The keywords of C and C++, and the names that they or the header take.
static constexpr llvm::StringLiteral kReserved =
    "^(alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|"
    "char|class|co_await|co_return|co_yield|compl|concept|const|const_cast|"
    "consteval|constexpr|constinit|continue|decltype|default|delete|do|double|"
    "dynamic_cast|else|enum|explicit|export|extern|false|float|for|friend|goto|"
    "if|inline|int|long|mutable|namespace|new|noexcept|not|not_eq|nullptr|"
    "operator|or|or_eq|private|protected|public|register|reinterpret_cast|"
    "requires|restrict|return|short|signed|sizeof|static|static_assert|"
    "static_cast|struct|switch|template|this|thread_local|throw|true|try|"
    "typedef|typeid|typename|typeof|typeof_unqual|union|unsigned|using|virtual|"
    "void|volatile|while|xor|xor_eq|"
    "main|std|NULL|offsetof|"
    "(u?int(_least|_fast|ptr|max)?|w?char|size|ptrdiff|max_align)[0-9]*_t|"
    "(U?INT(_LEAST|_FAST|PTR|MAX)?|WCHAR|WINT|SIZE|PTRDIFF|SIG_ATOMIC)[0-9]*_"
    "(MIN|MAX|WIDTH|C)|"
    "_[_A-Z].*|(tensorc|TENSORC)(_.*)?)$";

static Status checkNames(std::span<const LaunchPlan> entries) {
  llvm::Regex identifier("^[A-Za-z_][A-Za-z_0-9]*$"), reserved(kReserved);
  llvm::StringMap<std::string> macros;
  for (const LaunchPlan &entry : entries) {
    if (runtime::SparseProgram::isIn(entry))
      return invalidArgument("'", entry.name,
                             "' has sparse tensors, so it needs --emit=module");
    if (!identifier.match(entry.name))
      return invalidArgument("the function name '", entry.name,
                             "' is not a C identifier");
    if (reserved.match(entry.name))
      return invalidArgument("the function name '", entry.name,
                             "' is reserved in C, C++ or tensorc.h");
    auto [other, isNew] =
        macros.try_emplace(StringRef(entry.name).upper(), entry.name);
    if (!isNew)
      return invalidArgument("the functions '", other->second, "' and '",
                             entry.name,
                             "' differ only in case, so their macros clash");
  }
  return {};
}

static bool isComplex(DType dtype) {
  return dtype == DType::C64 || dtype == DType::C128;
}

/// Of a complex number, that of one part.
static std::string cTypeOf(DType dtype) {
  switch (dtype) {
  case DType::Bool:
    return "bool";
  case DType::F32:
  case DType::C64:
    return "float";
  case DType::F64:
  case DType::C128:
    return "double";
  default:
    return formatv("{0}int{1}_t", toString(dtype).starts_with("i") ? "" : "u",
                   8 * byteWidth(dtype));
  }
}

namespace {
/// One entry's part of the header.
class Declaration {
public:
  explicit Declaration(const LaunchPlan &entry);
  std::string print(const Size &workspaceBytes);

private:
  void addTensor(const std::string &name, const TensorType &type,
                 const OperandSizes &sizes, StringRef qualifier);
  void addScalar(const std::string &name, DType dtype);
  void define(const std::string &suffix, const std::string &value);
  void defineSizes(const std::string &suffix, llvm::ArrayRef<Size> sizes,
                   bool isList);

  std::string function;
  std::string macros;
  std::string comment;
  std::vector<std::string> parameters;
  /// "s0" and so on.
  std::vector<std::string> symbols;
};
} // namespace

Declaration::Declaration(const LaunchPlan &entry) : function(entry.name) {
  symbols.resize(entry.formulas ? entry.formulas->symbols : 0);
  for (auto [index, symbol] : llvm::enumerate(symbols))
    symbol = Size::symbol(index).toString();
  std::vector<OperandSizes> sizes = operandSizes(entry);
  for (auto [index, type] : llvm::enumerate(entry.inputs))
    addTensor(formatv("input{0}", index), type, sizes[index], "const ");
  for (auto [index, dtype] : llvm::enumerate(entry.scalars))
    addScalar(formatv("scalar{0}", index), dtype);
  for (auto [index, type] : llvm::enumerate(entry.outputs))
    addTensor(formatv("output{0}", index), type,
              sizes[entry.inputs.size() + index], "");
  for (const std::string &symbol : symbols)
    parameters.push_back("int64_t " + symbol);
  for (int64_t output : entry.hiddenInputs)
    comment += formatv(" * output{0} is read before it is written.\n", output);
  parameters.emplace_back("const tensorc_run_options *options");
}

void Declaration::define(const std::string &suffix, const std::string &value) {
  macros += formatv("#define {0}_{1} {2}\n", StringRef(function).upper(),
                    StringRef(suffix).upper(), value);
}

static std::string join(llvm::ArrayRef<Size> sizes) {
  return llvm::join(llvm::map_range(sizes, std::mem_fn(&Size::toString)), ", ");
}

/// The macros of a dynamic entry take its symbols.
void Declaration::defineSizes(const std::string &suffix,
                              llvm::ArrayRef<Size> sizes, bool isList) {
  std::string value = isList ? "{" + join(sizes) + "}" : join(sizes);
  if (symbols.empty())
    return define(suffix, value);
  value = std::regex_replace(value, std::regex("s[0-9]+"), "(int64_t)($&)");
  value = std::regex_replace(value, std::regex("div|max"), "tensorc_size_$&");
  macros += formatv("#define {0}_{1}({2}) {3}\n", StringRef(function).upper(),
                    StringRef(suffix).upper(), llvm::join(symbols, ", "),
                    isList ? value : "(" + value + ")");
}

void Declaration::addTensor(const std::string &name, const TensorType &type,
                            const OperandSizes &sizes, StringRef qualifier) {
  parameters.push_back(
      formatv("{0}{1} *{2}", qualifier, cTypeOf(type.dtype), name));
  comment += formatv(" * {0}: {1}, aligned to {2} bytes\n", name,
                     toString(type), type.alignment);
  Size elements = 1;
  std::vector<Size> rowMajor(sizes.shape.size());
  for (size_t axis = rowMajor.size(); axis-- > 0;)
    rowMajor[axis] = std::exchange(elements, elements * sizes.shape[axis]);
  const std::vector<Size> &strides =
      sizes.strides.empty() ? rowMajor : sizes.strides;
  if (isDynamic(type))
    comment += formatv(" *   with the shape [{0}] and the strides [{1}]\n",
                       join(sizes.shape), join(strides));

  define(name + "_rank", std::to_string(type.shape.size()));
  // C has no empty initialiser.
  if (!type.shape.empty()) {
    defineSizes(name + "_shape", sizes.shape, /*isList=*/true);
    defineSizes(name + "_strides", strides, /*isList=*/true);
  }
  defineSizes(name + "_elements", elements, /*isList=*/false);
  define(name + "_alignment", std::to_string(type.alignment));
}

void Declaration::addScalar(const std::string &name, DType dtype) {
  std::string parameter = cTypeOf(passedAs(dtype)) + " " + name;
  if (isComplex(dtype)) {
    parameters.push_back(parameter + "_real");
    parameters.push_back(parameter + "_imag");
  } else {
    parameters.push_back(parameter);
  }
  comment += formatv(" * {0}: {1}\n", name, toString(dtype));
}

std::string Declaration::print(const Size &workspaceBytes) {
  defineSizes("workspace_bytes", workspaceBytes, /*isList=*/false);
  return formatv("{0}\n/**\n{1} */\ntensorc_status {2}(\n    {3});\n\n", macros,
                 comment, function, llvm::join(parameters, ",\n    "));
}

static constexpr const char *kHeader =
    R"(/* Written by tensorc-opt, with code for {0}.
 *
 * Link its object file and libtensorc_runtime.
 * {1}
 *
 * A pointer is to the element whose indices are all zero, and strides count
 * elements. A float of 8 or 16 bits is those bits, and a complex number is its
 * real and then its imaginary part. `options`, which may be null, gives the
 * stream and the workspace. After a failure, tensorc_last_error() names the
 * cause. Any thread may call these functions.
 */

#ifndef TENSORC_GENERATED_{2}_H
#define TENSORC_GENERATED_{2}_H

#include <stdbool.h>
#include <tensorc/tensorc.h>

#ifdef __cplusplus
extern "C" {{
#endif

{3}#ifdef __cplusplus
}
#endif

#endif
)";

/// What the macros of dynamic entries call.
static constexpr const char *kSizeFunctions = R"(#ifndef TENSORC_SIZE_FUNCTIONS
#define TENSORC_SIZE_FUNCTIONS
static inline int64_t tensorc_size_div(int64_t a, int64_t b) {
  return b <= 0 ? 0 : a / b - (a % b < 0);
}
static inline int64_t tensorc_size_max(int64_t a, int64_t b) {
  return a < b ? b : a;
}
#endif

)";

Result<std::string>
aot::generateHeader(std::span<const CompiledModule> images) {
  const std::vector<LaunchPlan> &entries = images.front().entries;
  TC_TRY(checkNames(entries));
  std::string declarations;
  if (llvm::any_of(entries,
                   [](const LaunchPlan &entry) { return entry.formulas; }))
    declarations = kSizeFunctions;
  for (auto [index, entry] : llvm::enumerate(entries)) {
    Size workspaceBytes = workspaceSize(entry);
    for (const CompiledModule &image : images)
      workspaceBytes =
          workspaceBytes.atLeast(workspaceSize(image.entries[index]));
    declarations += Declaration(entry).print(workspaceBytes);
  }
  const char *memory =
      images.front().target == Target::Cuda
          ? "Operands are on the calling thread's current GPU, and calls are "
            "asynchronous."
          : "Operands are in host memory.";
  return formatv(kHeader, describeImages(images), memory, entries.front().name,
                 declarations)
      .str();
}
