//===- Inputs.cpp - What the command line names for reading ---------------===//

#include "tools/tensorc/Inputs.h"

#include "runtime/Errors.h"
#include "runtime/Files.h"
#include "runtime/InputLimits.h"
#include "tools/Reference/Random.h"
#include "tools/tensorc/Matrices.h"
#include "tools/tensorc/Memory.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace tensorc;
using namespace tensorc::cli;
using reference::Array;
using runtime::kMaxOperandFileBytes;

/// A regular file is mapped, so that only what is used is read.
static Result<std::unique_ptr<llvm::MemoryBuffer>>
openNpy(const std::string &path) {
  if (bool isStream = false;
      !llvm::sys::fs::is_other(path, isStream) && isStream) {
    TC_TRY_LET(bytes, runtime::readFile(path, kMaxOperandFileBytes, kNpyMagic));
    return llvm::MemoryBuffer::getMemBufferCopy(bytes);
  }
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!file)
    return invalidArgument(
        "cannot read ", path, ": ", file.getError().message(),
        "; an operand is a .npy file or a type such as 128x64xf32");
  return std::move(*file);
}

/// Refuses a file that is too large, or that memory cannot hold if it `isRead`
/// whole.
static Status checkFileSize(const std::string &path, bool isRead) {
  uint64_t bytes = 0;
  if (llvm::sys::fs::file_size(path, bytes))
    return {};
  TC_TRY(runtime::checkLimit(path, bytes, "bytes", kMaxOperandFileBytes));
  return isRead ? checkMemory(bytes, path) : Status();
}

static std::optional<TensorType> parseType(llvm::StringRef text) {
  TensorType type;
  while (!text.empty() && llvm::isDigit(text.front()))
    if (text.consumeInteger(10, type.shape.emplace_back()) ||
        !text.consume_front("x"))
      return std::nullopt;
  std::optional<DType> dtype = parseDType(text);
  if (!dtype)
    return std::nullopt;
  type.dtype = *dtype;
  return type;
}

Result<Operand> Operand::open(const std::string &name) {
  Operand operand;
  operand.spelling = name;
  if (std::optional<TensorType> type = parseType(name)) {
    TC_TRY(runtime::checkRank("an operand", type->shape.size()));
    operand.contents.type = *type;
    return operand;
  }
  TC_TRY(checkFileSize(name, /*isRead=*/namesMatrixMarket(name)));
  if (namesMatrixMarket(name)) {
    TC_TRY_LET(text, runtime::readText(name, kMaxOperandFileBytes));
    Result<sparse::MarketFile> market = sparse::readMatrixMarket(text);
    if (!market.ok())
      return makeError(market.status().code(), name, ": ",
                       market.status().message());
    const sparse::View &view = market->matrix.view();
    operand.contents.type = {view.dtype, {view.shape[0], view.shape[1]}};
    operand.market = *market;
    return operand;
  }
  TC_TRY_LET(file, openNpy(name));
  operand.file = std::move(file);
  Result<NpyContents> contents = parseNpy(operand.file->getBuffer());
  if (!contents.ok())
    return invalidArgument(name, " ", contents.status().message());
  operand.contents = *contents;
  return operand;
}

Result<std::vector<Operand>> Operand::open(std::span<const std::string> names) {
  std::vector<Operand> operands;
  for (const std::string &name : names) {
    TC_TRY_LET(operand, open(name));
    operands.push_back(std::move(operand));
  }
  return operands;
}

Result<Array> Operand::generate(uint64_t seed) const {
  TC_TRY_LET(array, Array::allocate(type()));
  reference::fillRandom(array.view(), seed);
  return std::move(array);
}

Result<Array> cli::copyTo(const TensorType &layout, const TensorView &view) {
  TC_TRY(checkMemory(reference::footprint(layout),
                     "a copy of " + toString(layout)));
  TC_TRY_LET(copy, Array::allocate(layout));
  reference::copy(view, copy.view());
  return std::move(copy);
}

Result<Array> Operand::read(const TensorType &layout, uint64_t seed) const {
  TC_TRY(checkMemory(reference::footprint(type()), name()));
  TC_TRY_LET(array, market ? makeDense(matrix())
                    : file ? readElements(contents)
                           : generate(seed));
  if (reference::stridesOf(layout) == reference::stridesOf(type()))
    return std::move(array);
  TC_TRY_LET(copy, copyTo(layout, array.view()));
  if ((file || market) && !reference::sameElements(array.view(), copy.view()))
    return invalidArgument(name(),
                           " has different values where the program's layout, ",
                           toString(layout), ", has one element");
  return std::move(copy);
}

std::vector<TensorType> cli::typesOf(std::span<const Operand> operands) {
  std::vector<TensorType> types;
  for (const Operand &operand : operands)
    types.push_back(operand.type());
  return types;
}
