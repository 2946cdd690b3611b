//===- NestOp.cpp - The syntax and the verifier of plan.nest --------------===//

#include "dialects/Plan/Buffers.h"
#include "dialects/Plan/PlanOps.h"

using namespace mlir;
using namespace tensorc::plan;

//===----------------------------------------------------------------------===//
// Syntax
//===----------------------------------------------------------------------===//

static ParseResult parseExtents(OpAsmParser &parser,
                                DenseI64ArrayAttr &extents) {
  extents = dyn_cast_if_present<DenseI64ArrayAttr>(
      DenseI64ArrayAttr::parse(parser, {}));
  return success(extents != nullptr);
}

/// Parses any number of `role %buffer <access> : type`.
static ParseResult parseBuffers(OpAsmParser &parser, StringRef role,
                                OperationState &state,
                                SmallVectorImpl<Attribute> &accesses,
                                int32_t &count) {
  for (count = 0; succeeded(parser.parseOptionalKeyword(role)); ++count) {
    OpAsmParser::UnresolvedOperand buffer;
    AccessAttr access;
    Type type;
    if (parser.parseOperand(buffer) ||
        parser.parseCustomAttributeWithFallback(access) ||
        parser.parseColonType(type) ||
        parser.resolveOperand(buffer, type, state.operands))
      return failure();
    accesses.push_back(access);
  }
  return success();
}

static ParseResult parseIdentity(OpAsmParser &parser, OperationState &state,
                                 int32_t &count) {
  count = succeeded(parser.parseOptionalKeyword("identity"));
  if (count == 0)
    return success();
  OpAsmParser::UnresolvedOperand identity;
  Type type;
  return failure(parser.parseOperand(identity) || parser.parseColonType(type) ||
                 parser.resolveOperand(identity, type, state.operands));
}

/// Parses `name (arguments) { ... }`, or leaves the region empty.
static ParseResult parseNamedRegion(OpAsmParser &parser, StringRef name,
                                    OperationState &state) {
  Region &region = *state.addRegion();
  if (failed(parser.parseOptionalKeyword(name)))
    return success();
  SmallVector<OpAsmParser::Argument> arguments;
  return failure(parser.parseArgumentList(arguments,
                                          OpAsmParser::Delimiter::Paren,
                                          /*allowType=*/true) ||
                 parser.parseRegion(region, arguments));
}

ParseResult NestOp::parse(OpAsmParser &parser, OperationState &result) {
  auto &properties = result.getOrAddProperties<Properties>();
  properties.reduced = parser.getBuilder().getDenseI64ArrayAttr({});
  if (parser.parseKeyword("parallel") ||
      parseExtents(parser, properties.parallel) ||
      (succeeded(parser.parseOptionalKeyword("reduced")) &&
       parseExtents(parser, properties.reduced)))
    return failure();

  auto &[factors, extras, outputs, identities] = properties.operandSegmentSizes;
  SmallVector<Attribute> accesses;
  if (parseBuffers(parser, "factor", result, accesses, factors) ||
      parseBuffers(parser, "extra", result, accesses, extras) ||
      parseBuffers(parser, "output", result, accesses, outputs) ||
      parseIdentity(parser, result, identities))
    return failure();
  properties.accesses = parser.getBuilder().getArrayAttr(accesses);

  if (succeeded(parser.parseOptionalKeyword("schedule")) &&
      parser.parseAttribute(properties.schedule,
                            NoneType::get(result.getContext())))
    return failure();
  return failure(parser.parseOptionalAttrDictWithKeyword(result.attributes) ||
                 parseNamedRegion(parser, "term", result) ||
                 parseNamedRegion(parser, "combine", result) ||
                 parseNamedRegion(parser, "finish", result));
}

static StringRef getRole(NestOp nest, unsigned buffer) {
  if (buffer < nest.getFactors().size())
    return "factor";
  if (buffer < nest.getFactors().size() + nest.getExtras().size())
    return "extra";
  return "output";
}

static void printNamedRegion(OpAsmPrinter &printer, StringRef name,
                             Region &region) {
  printer << name << " (";
  llvm::interleaveComma(
      region.getArguments(), printer,
      [&](BlockArgument argument) { printer.printRegionArgument(argument); });
  printer << ") ";
  printer.printRegion(region, /*printEntryBlockArgs=*/false);
}

void NestOp::print(OpAsmPrinter &printer) {
  printer << " parallel ";
  getParallelAttr().print(printer);
  if (!getReduced().empty()) {
    printer << " reduced ";
    getReducedAttr().print(printer);
  }

  printer.increaseIndent();
  for (auto [index, buffer] : llvm::enumerate(getBuffers())) {
    printer.printNewline();
    printer << "  " << getRole(*this, index) << ' ' << buffer << ' ';
    getAccess(index).print(printer);
    printer << " : " << buffer.getType();
  }
  if (Value identity = getIdentity()) {
    printer.printNewline();
    printer << "  identity " << identity << " : " << identity.getType();
  }
  if (StringAttr schedule = getScheduleAttr()) {
    printer.printNewline();
    printer << "  schedule " << schedule;
  }
  printer.printOptionalAttrDictWithKeyword(
      (*this)->getDiscardableAttrDictionary().getValue());

  printer.printNewline();
  if (!isPointwise()) {
    printNamedRegion(printer, "term", getTerm());
    printNamedRegion(printer, " combine", getCombine());
    printer << ' ';
  }
  printNamedRegion(printer, "finish", getFinish());
  printer.decreaseIndent();
}

//===----------------------------------------------------------------------===//
// Verifier; the numbers are those of the constraints in PlanOps.td
//===----------------------------------------------------------------------===//

/// Constraint 1.
static LogicalResult verifyExtents(NestOp nest, ArrayRef<int64_t> extents) {
  for (int64_t extent : extents)
    if (extent < 0)
      return nest.emitOpError("has the negative extent ") << extent;
  if (!countPoints(extents))
    return nest.emitOpError("has more points than fit in 63 bits");
  return success();
}

/// Constraints 2 and 3.
static LogicalResult verifyParts(NestOp nest) {
  if (nest.getOutputs().empty())
    return nest.emitOpError("needs an output");
  size_t buffers = nest.getNumOperands() - (nest.isPointwise() ? 0 : 1);
  if (nest.getAccesses().size() != buffers)
    return nest.emitOpError("needs one access for each of its ")
           << buffers << " buffers, but has " << nest.getAccesses().size();

  std::array<bool, 3> present = {!nest.getFactors().empty(),
                                 !nest.getTerm().empty(),
                                 !nest.getCombine().empty()};
  if (!nest.isPointwise() && llvm::is_contained(present, false))
    return nest.emitOpError(
        "has an identity, so it needs a factor, 'term' and 'combine'");
  if (nest.isPointwise() &&
      (llvm::is_contained(present, true) || !nest.getReduced().empty()))
    return nest.emitOpError("has no identity, so it cannot have reduced modes, "
                            "factors, 'term' or 'combine'");
  return success();
}

/// Constraints 4 and 5.
static LogicalResult verifyAccess(NestOp nest, unsigned buffer,
                                  ArrayRef<int64_t> extents) {
  auto error = [&] { return nest.emitOpError("access ") << buffer << " "; };
  AccessAttr access = nest.getAccess(buffer);
  ArrayRef<int64_t> strides = access.getStrides();
  if (!isStorable(access.getElement()))
    return error() << "has the unsupported element " << access.getElement();
  if (!llvm::isPowerOf2_32(access.getAlignment()))
    return error() << "needs a power of two as its alignment, but has "
                   << access.getAlignment();
  if (strides.size() != extents.size())
    return error() << "needs one stride for each of " << extents.size()
                   << " modes, but has " << strides.size();

  if (buffer >= nest.getFactors().size()) {
    size_t parallel = nest.getParallel().size();
    if (llvm::any_of(strides.drop_front(parallel),
                     [](int64_t stride) { return stride != 0; }))
      return error() << "moves along a reduced mode, which only a factor may";
    extents = extents.take_front(parallel);
    strides = strides.take_front(parallel);
  }

  auto type = cast<MemRefType>(nest.getBuffers()[buffer].getType());
  std::optional<ByteRange> owned = getByteRange(type);
  if (!owned)
    return error() << "needs a buffer of storable elements with a static "
                      "shape and strides, under 2^63 bytes, but has "
                   << type;
  std::optional<ByteRange> touched =
      getByteRange(access.getElement(), extents, strides, access.getOffset());
  if (!touched)
    return error() << "has offsets that overflow 64 bits";
  if (!owned->contains(*touched))
    return error() << "touches bytes [" << touched->begin << ", "
                   << touched->end << "), but its buffer spans ["
                   << owned->begin << ", " << owned->end << ")";
  return success();
}

LogicalResult NestOp::verify() {
  SmallVector<int64_t> extents(getParallel());
  llvm::append_range(extents, getReduced());
  if (failed(verifyExtents(*this, extents)) || failed(verifyParts(*this)))
    return failure();
  for (unsigned buffer = 0; buffer < getAccesses().size(); ++buffer)
    if (failed(verifyAccess(*this, buffer, extents)))
      return failure();
  return success();
}

static LogicalResult verifySignature(NestOp nest, StringRef name,
                                     Region &region, TypeRange arguments,
                                     TypeRange results) {
  auto yield = dyn_cast<YieldOp>(region.front().back());
  if (!yield)
    return nest.emitOpError("'") << name << "' must end with 'plan.yield'";
  auto expected = FunctionType::get(nest.getContext(), arguments, results);
  auto actual = FunctionType::get(nest.getContext(), region.getArgumentTypes(),
                                  yield.getOperandTypes());
  if (actual != expected)
    return nest.emitOpError("'") << name << "' must have the signature "
                                 << expected << ", but has " << actual;
  return success();
}

/// Constraint 6.
LogicalResult NestOp::verifyRegions() {
  SmallVector<Type> elements;
  for (AccessAttr access : getAccesses().getAsRange<AccessAttr>())
    elements.push_back(access.getElement());
  ArrayRef<Type> all = elements;
  ArrayRef<Type> factors = all.take_front(getFactors().size());
  ArrayRef<Type> outputs = all.take_back(getOutputs().size());
  SmallVector<Type> finishing(all.slice(factors.size(), getExtras().size()));

  if (!isPointwise()) {
    Type sum = getIdentity().getType();
    if (!isStorable(sum))
      return emitOpError("cannot accumulate in ") << sum;
    if (failed(verifySignature(*this, "term", getTerm(), factors, sum)) ||
        failed(
            verifySignature(*this, "combine", getCombine(), {sum, sum}, sum)))
      return failure();
    finishing.insert(finishing.begin(), sum);
  }
  return verifySignature(*this, "finish", getFinish(), finishing, outputs);
}
