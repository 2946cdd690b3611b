//===- Inputs.cpp - What the command line names for reading ---------------===//

#include "tools/tensorc/Inputs.h"

#include "runtime/Errors.h"
#include "tools/Reference/Random.h"
#include "tools/tensorc/Matrices.h"
#include "tools/tensorc/Memory.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace tensorc;
using namespace tensorc::cli;
using reference::Array;

Result<std::string> cli::readText(const std::string &path) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return invalidArgument("cannot read ", path, ": ",
                           file.getError().message());
  llvm::StringRef text = (*file)->getBuffer();
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
    return invalidArgument(path, " is in UTF-16; save it as UTF-8");
  text.consume_front("\xef\xbb\xbf");
  return text.str();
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
    operand.contents.type = *type;
    return operand;
  }
  if (namesMatrixMarket(name)) {
    TC_TRY_LET(text, readText(name));
    Result<sparse::MarketFile> market = sparse::readMatrixMarket(text);
    if (!market.ok())
      return makeError(market.status().code(), name, ": ",
                       market.status().message());
    const sparse::View &view = market->matrix.view();
    operand.contents.type = {view.dtype, {view.shape[0], view.shape[1]}};
    operand.market = *market;
    return operand;
  }
  auto file = llvm::MemoryBuffer::getFile(name, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!file)
    return invalidArgument(
        "cannot read ", name, ": ", file.getError().message(),
        "; an operand is a .npy file or a type such as 128x64xf32");
  operand.file = std::move(*file);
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
