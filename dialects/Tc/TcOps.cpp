//===- TcOps.cpp - The syntax of the tc ops -------------------------------===//

#include "dialects/Tc/TcOps.h"
#include "runtime/Errors.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tc;

static ParseResult parseSubscripts(OpAsmParser &parser,
                                   StringAttr &subscripts) {
  std::string text;
  if (parser.parseString(&text))
    return failure();
  subscripts = parser.getBuilder().getStringAttr(text);
  return success();
}

/// MLIR would print each byte of a label such as 'α' as an escape.
static void printSubscripts(OpAsmPrinter &printer, Operation *,
                            StringAttr subscripts) {
  raw_ostream &os = printer.getStream();
  os << '"';
  for (char byte : subscripts.getValue()) {
    if (llvm::isASCII(byte))
      llvm::printEscapedString({&byte, 1}, os);
    else
      os << byte;
  }
  os << '"';
}

/// `[2, ?]`
static ParseResult parseSizes(OpAsmParser &parser, DenseI64ArrayAttr &sizes) {
  SmallVector<int64_t> numbers;
  if (parser.parseCommaSeparatedList(
          OpAsmParser::Delimiter::Square, [&]() -> ParseResult {
            numbers.push_back(kDynamic);
            if (succeeded(parser.parseOptionalQuestion()))
              return success();
            return parser.parseInteger(numbers.back());
          }))
    return failure();
  sizes = parser.getBuilder().getDenseI64ArrayAttr(numbers);
  return success();
}

static void printSizes(OpAsmPrinter &printer, Operation *,
                       DenseI64ArrayAttr sizes) {
  printer << formatList(sizes.asArrayRef());
}

/// `keyword (%a: f32, %b: f32) { ... }`
static ParseResult parseScalarRegion(OpAsmParser &parser, StringRef keyword,
                                     Region &region) {
  SmallVector<OpAsmParser::Argument> arguments;
  return failure(parser.parseKeyword(keyword) ||
                 parser.parseArgumentList(arguments,
                                          OpAsmParser::Delimiter::Paren,
                                          /*allowType=*/true) ||
                 parser.parseRegion(region, arguments));
}

static void printScalarRegion(OpAsmPrinter &printer, Operation *,
                              StringRef keyword, Region &region) {
  printer.increaseIndent();
  printer.printNewline();
  printer << keyword << " (";
  llvm::interleaveComma(
      region.getArguments(), printer,
      [&](BlockArgument argument) { printer.printRegionArgument(argument); });
  printer << ") ";
  printer.printRegion(region, /*printEntryBlockArgs=*/false);
  printer.decreaseIndent();
}

#include "dialects/Tc/TcEnums.cpp.inc"

#define GET_OP_CLASSES
#include "dialects/Tc/TcOps.cpp.inc"

ArrayRef<int64_t> tc::shapeOf(Value value) {
  auto tensor = dyn_cast<RankedTensorType>(value.getType());
  return tensor ? tensor.getShape() : ArrayRef<int64_t>();
}

std::optional<ArrayRef<int64_t>> tc::getDeclaredStrides(Attribute strides) {
  if (auto array = dyn_cast<DenseI64ArrayAttr>(strides))
    return array.asArrayRef();
  if (auto layout = dyn_cast<StridedLayoutAttr>(strides);
      layout && layout.getOffset() == 0)
    return layout.getStrides();
  return std::nullopt;
}
