//===- PlanOps.cpp - The plan dialect -------------------------------------===//

#include "dialects/Plan/PlanOps.h"

#include "dialects/Plan/ChainOp.h"
#include "dialects/Plan/Regions.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tensorc::plan;

static ParseResult parseSharedTypes(OpAsmParser &parser,
                                    SmallVectorImpl<Type> &values,
                                    SmallVectorImpl<Type> &identities,
                                    SmallVectorImpl<Type> &results) {
  if (parser.parseTypeList(values))
    return failure();
  identities = results = values;
  return success();
}

static void printSharedTypes(OpAsmPrinter &printer, Operation *,
                             TypeRange values, TypeRange, TypeRange) {
  llvm::interleaveComma(values, printer);
}

static ParseResult parseCombine(OpAsmParser &parser, Region &region) {
  return parseNamedRegion(parser, "combine", region);
}

static void printCombine(OpAsmPrinter &printer, Operation *, Region &region) {
  printNamedRegion(printer, "combine", region);
}

template <typename RowOp>
static LogicalResult verifyRowOp(RowOp op) {
  if (!cast<NestOp>(op->getParentOp()).isRowwise())
    return op.emitOpError("must stand in the 'finish' of a rowwise nest");
  TypeRange types = op.getResultTypes();
  if (types.empty() || op->getNumOperands() != 2 * types.size() ||
      !llvm::equal(op.getValues().getTypes(), types) ||
      !llvm::equal(op.getIdentities().getTypes(), types))
    return op.emitOpError(
        "needs values, identities and results of the same types");
  for (Value identity : op.getIdentities())
    if (!matchPattern(identity, m_Constant()))
      return op.emitOpError("needs constants as its identities");
  return verifyCombine(op, op.getCombine(), types);
}

LogicalResult ReduceOp::verifyRegions() { return verifyRowOp(*this); }
LogicalResult ScanOp::verifyRegions() { return verifyRowOp(*this); }

#include "dialects/Plan/PlanDialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "dialects/Plan/PlanAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "dialects/Plan/PlanOps.cpp.inc"

void PlanDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dialects/Plan/PlanAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "dialects/Plan/PlanOps.cpp.inc"
      >();
  addOperations<ChainOp>();
}
