//===- Regions.cpp - What the regions of the plan ops share ---------------===//

#include "dialects/Plan/Regions.h"

#include "dialects/Plan/Buffers.h"
#include "dialects/Plan/PlanOps.h"

using namespace mlir;

namespace tensorc::plan {

ParseResult parseNamedRegion(OpAsmParser &parser, StringRef name,
                             Region &region) {
  if (failed(parser.parseOptionalKeyword(name)))
    return success();
  SmallVector<OpAsmParser::Argument> arguments;
  return failure(parser.parseArgumentList(arguments,
                                          OpAsmParser::Delimiter::Paren,
                                          /*allowType=*/true) ||
                 parser.parseRegion(region, arguments));
}

void printNamedRegion(OpAsmPrinter &printer, StringRef name, Region &region) {
  printer << name << " (";
  llvm::interleaveComma(
      region.getArguments(), printer,
      [&](BlockArgument argument) { printer.printRegionArgument(argument); });
  printer << ") ";
  printer.printRegion(region, /*printEntryBlockArgs=*/false);
}

LogicalResult verifySignature(Operation *op, StringRef name, Region &region,
                              TypeRange arguments, TypeRange results) {
  auto yield = dyn_cast<YieldOp>(region.front().back());
  if (!yield)
    return op->emitOpError("'") << name << "' must end with 'plan.yield'";
  auto expected = FunctionType::get(op->getContext(), arguments, results);
  auto actual = FunctionType::get(op->getContext(), region.getArgumentTypes(),
                                  yield.getOperandTypes());
  if (actual != expected)
    return op->emitOpError("'") << name << "' must have the signature "
                                << expected << ", but has " << actual;
  return success();
}

LogicalResult verifyCombine(Operation *op, Region &combine, TypeRange sums) {
  for (Type sum : sums)
    if (!isStorable(sum))
      return op->emitOpError("cannot accumulate in ") << sum;
  SmallVector<Type> arguments(sums);
  llvm::append_range(arguments, sums);
  return verifySignature(op, "combine", combine, arguments, sums);
}

} // namespace tensorc::plan
