//===- TileDialect.cpp - The tile dialect's generated code ----------------===//

#include "dialects/Tile/TileOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tensorc::tile;

// MLIR 22 prints an optional dense array as `[1, 2]`, but then parses that as
// an ArrayAttr.
static ParseResult parseList(OpAsmParser &parser, DenseI64ArrayAttr &list) {
  return parser.parseCustomAttributeWithFallback(list);
}

static void printList(OpAsmPrinter &printer, Operation *,
                      DenseI64ArrayAttr list) {
  printer.printStrippedAttrOrType(list);
}

#include "dialects/Tile/TileDialect.cpp.inc"
#include "dialects/Tile/TileEnums.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/Tile/TileTypes.cpp.inc"

#define GET_OP_CLASSES
#include "dialects/Tile/TileOps.cpp.inc"

void TileDialect::initialize() {
  addTypes<PointerType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/Tile/TileOps.cpp.inc"
      >();
}

Operation *TileDialect::materializeConstant(OpBuilder &b, Attribute value,
                                            Type type, Location location) {
  return arith::ConstantOp::materialize(b, value, type, location);
}
