//===- Execute.cpp - The einsum and run subcommands -----------------------===//

#include "runtime/Errors.h"
#include "runtime/Files.h"
#include "runtime/InputLimits.h"
#include "runtime/ModuleFormat.h"
#include "runtime/OptionText.h"
#include "tensorc/Module.h"
#include "tools/tensorc/Commands.h"
#include "tools/tensorc/Inputs.h"
#include "tools/tensorc/Matrices.h"
#include "tools/tensorc/Memory.h"
#include "tools/tensorc/Numbers.h"
#include "tools/tensorc/Outputs.h"
#include "tools/tensorc/Progress.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

using namespace tensorc;
using namespace tensorc::cli;
using reference::Array;

static Status checkSignature(const Plan &plan,
                             std::span<const Operand> operands, size_t scalars,
                             size_t outputs) {
  if (scalars != plan.scalars().size())
    return invalidArgument("the program takes ", plan.scalars().size(),
                           " number(s), but got ", scalars);
  if (operands.size() != plan.inputs().size())
    return invalidArgument("the program takes ", plan.inputs().size(),
                           " operand(s), but got ", operands.size());
  for (auto [i, operand, wanted] : llvm::enumerate(operands, plan.inputs())) {
    TensorType given{operand.type().dtype, operand.type().shape};
    auto admits = [](int64_t pattern, int64_t extent) {
      return pattern == kDynamic || pattern == extent;
    };
    if (given.dtype != wanted.dtype ||
        !std::ranges::equal(wanted.shape, given.shape, admits))
      return invalidArgument("operand ", i, " must be ",
                             toString(TensorType{wanted.dtype, wanted.shape}),
                             ", but ", operand.name(), " is ", toString(given));
  }
  size_t results = plan.outputs().size() + sparse::resultsOf(plan).size();
  if (outputs != 0 && outputs != results)
    return invalidArgument("expected one -o for each of ", results,
                           " result(s), but got ", outputs);
  return {};
}

static std::vector<TensorView> viewsOf(std::span<const Array> arrays) {
  std::vector<TensorView> views;
  for (const Array &array : arrays)
    views.push_back(array.view());
  return views;
}

/// An array whose element at index zero is aligned, as plans expect. With a
/// negative stride, that is not its lowest element.
static Result<Array> allocateAligned(const TensorType &layout) {
  uint64_t lowest = 0;
  for (auto [extent, stride] : llvm::zip(layout.shape, layout.strides))
    if (stride < 0)
      lowest += static_cast<uint64_t>(extent - 1) * stride;
  return Array::allocate(layout,
                         static_cast<int64_t>(lowest % layout.alignment));
}

static Result<Array> readAligned(const Operand &operand,
                                 const TensorType &layout, size_t seed) {
  TC_TRY_LET(input, operand.read(layout, seed));
  if (reinterpret_cast<uintptr_t>(input.view().data) % layout.alignment == 0)
    return std::move(input);
  TC_TRY_LET(aligned, allocateAligned(layout));
  reference::copy(input.view(), aligned.view());
  return std::move(aligned);
}

/// Runs a plan; its results have the layouts that it gives them. Its sparse
/// results replace its sparse arguments in `matrices`.
static Result<std::vector<Array>> compute(const Plan &plan,
                                          std::span<const Operand> operands,
                                          std::span<const Scalar> scalars,
                                          std::vector<sparse::Matrix> &matrices,
                                          Progress &progress) {
  TC_TRY(
      checkMemory(hostBytes(plan), "the operands, intermediates and results"));
  TC_TRY(plan.load());
  std::vector<Array> inputs, results;
  for (auto [i, operand, layout] : llvm::enumerate(operands, plan.inputs())) {
    progress.show("reading " + operand.name());
    TC_TRY_LET(input, readAligned(operand, layout, /*seed=*/i));
    inputs.push_back(std::move(input));
  }
  for (const TensorType &layout : plan.outputs()) {
    TC_TRY_LET(result, allocateAligned(layout));
    // A program may read what a result held before.
    std::memset(result.storage().data, 0,
                result.storage().shape[0] * byteWidth(layout.dtype));
    results.push_back(std::move(result));
  }
  progress.show("computing");
  TC_TRY_LET(made, sparse::run(plan, matrices, viewsOf(inputs), scalars,
                               viewsOf(results)));
  matrices = std::move(made);
  return results;
}

static Status execute(const Plan &plan, std::vector<Operand> &operands,
                      std::span<const Scalar> scalars,
                      const std::vector<std::string> &outputs,
                      Progress &progress) {
  TC_TRY_LET(matrices, takeMatrices(operands, plan));
  TC_TRY(checkSignature(plan, operands, scalars.size(), outputs.size()));
  std::vector<TensorType> shapes = typesOf(operands);
  for (TensorType &type : shapes)
    type.strides.clear();
  TC_TRY_LET(sized, plan.isDynamic() ? plan.specialize(shapes) : plan);
  OutputFiles files;
  for (const std::string &path : outputs)
    TC_TRY(files.add(path));
  TC_TRY_LET(results, compute(sized, operands, scalars, matrices, progress));

  progress.show("writing");
  for (Array &result : results) {
    TensorType rowMajor{result.view().dtype, result.view().shape};
    if (reference::stridesOf(result.view()) == reference::stridesOf(rowMajor))
      continue;
    TC_TRY_LET(copy, copyTo(rowMajor, result.view()));
    result = std::move(copy);
  }
  if (outputs.empty())
    progress.hide();
  return deliver(std::move(results), matrices, outputs, files);
}

Status cli::runEinsum(const EinsumRequest &request,
                      const std::vector<std::string> &outputs) {
  Progress progress;
  progress.show("reading");
  TC_TRY_LET(operands, Operand::open(request.operands));
  progress.show("compiling");
  TC_TRY_LET(plan, hasSparse(operands)
                       ? prepareSparse(request, operands)
                       : prepareEinsum(request.expression, typesOf(operands),
                                       std::nullopt, request.options));
  return execute(plan, operands, {}, outputs, progress);
}

static Result<Plan> openModule(const std::string &path, std::string_view bytes,
                               const std::string &entry,
                               const CompileOptions &options) {
  if (!options.arch.empty() || !options.schedule.empty())
    return invalidArgument(path, " is compiled already, so --arch and "
                                 "--schedule do not apply");
  if (options.tune || options.precision != Precision::Ieee)
    return invalidArgument(
        path, " is compiled already, so --tune and --precision do not apply");
  Result<Module> module = Module::fromBytes(bytes);
  if (!module.ok())
    return invalidArgument(path, ": ", module.status().message());
  TC_TRY_LET(plan, module->plan(entry, options.target));
  TC_TRY(runtime::checkMemoryLimit(
      plan.isDynamic() ? kDynamic : plan.workspaceBytes(), options));
  return plan;
}

Status cli::runProgram(const std::string &path, const std::string &entry,
                       const std::vector<std::string> &operands,
                       const std::vector<std::string> &outputs,
                       const CompileOptions &options) {
  bool namesModule = path.ends_with(".tcm");
  TC_TRY_LET(text,
             runtime::readText(path, namesModule ? runtime::kMaxModuleBytes
                                                 : runtime::kMaxTextBytes));
  std::vector<std::string> tensors;
  std::vector<Scalar> scalars;
  for (const std::string &operand : operands) {
    if (std::optional<Scalar> number =
            parseNumber(llvm::StringRef(operand).ltrim(' ')))
      scalars.push_back(*number);
    else
      tensors.push_back(operand);
  }
  TC_TRY_LET(opened, Operand::open(tensors));
  Progress progress;
  progress.show("compiling");
  bool isModule = namesModule || text.starts_with(runtime::kModuleMagic);
  TC_TRY_LET(plan, isModule ? openModule(path, text, entry, options)
                            : compile(text, entry, options, path));
  return execute(plan, opened, scalars, outputs, progress);
}
