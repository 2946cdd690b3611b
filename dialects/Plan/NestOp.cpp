//===- NestOp.cpp - The syntax and the verifier of plan.nest --------------===//

#include "dialects/Plan/Buffers.h"
#include "dialects/Plan/PlanOps.h"
#include "dialects/Plan/Regions.h"

#include "llvm/ADT/DenseSet.h"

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

static ParseResult parseIdentities(OpAsmParser &parser, OperationState &state,
                                   int32_t &count) {
  for (count = 0; succeeded(parser.parseOptionalKeyword("identity")); ++count) {
    OpAsmParser::UnresolvedOperand identity;
    Type type;
    if (parser.parseOperand(identity) || parser.parseColonType(type) ||
        parser.resolveOperand(identity, type, state.operands))
      return failure();
  }
  return success();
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
      parseIdentities(parser, result, identities))
    return failure();
  properties.accesses = parser.getBuilder().getArrayAttr(accesses);

  if (succeeded(parser.parseOptionalKeyword("schedule")) &&
      parser.parseAttribute(properties.schedule,
                            NoneType::get(result.getContext())))
    return failure();
  return failure(parser.parseOptionalAttrDictWithKeyword(result.attributes) ||
                 parseNamedRegion(parser, "term", *result.addRegion()) ||
                 parseNamedRegion(parser, "combine", *result.addRegion()) ||
                 parseNamedRegion(parser, "finish", *result.addRegion()));
}

static StringRef getRole(NestOp nest, unsigned buffer) {
  if (buffer < nest.getFactors().size())
    return "factor";
  if (buffer < nest.getFactors().size() + nest.getExtras().size())
    return "extra";
  return "output";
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
  for (Value identity : getIdentities()) {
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
  if (isReduction()) {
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

/// Constraints 2, 3 and 7.
static LogicalResult verifyParts(NestOp nest) {
  if (nest.getOutputs().empty())
    return nest.emitOpError("needs an output");
  size_t buffers = nest.getNumOperands() - nest.getIdentities().size();
  if (nest.getAccesses().size() != buffers)
    return nest.emitOpError("needs one access for each of its ")
           << buffers << " buffers, but has " << nest.getAccesses().size();

  std::array<bool, 3> present = {!nest.getFactors().empty(),
                                 !nest.getTerm().empty(),
                                 !nest.getCombine().empty()};
  if (nest.isReduction() && llvm::is_contained(present, false))
    return nest.emitOpError(
        "has an identity, so it needs a factor, 'term' and 'combine'");
  if (!nest.isReduction() && llvm::is_contained(present, true))
    return nest.emitOpError(
        "has no identity, so it cannot have factors, 'term' or 'combine'");
  for (Value output : nest.getOutputs())
    if (output.getDefiningOp<IotaOp>())
      return nest.emitOpError("cannot write to a 'plan.iota'");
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

  if (nest.isReduction() && buffer >= nest.getFactors().size()) {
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
  // The numbers of a dynamic function are merely typical.
  if (nest->getParentOp() && nest->getParentOp()->hasAttr("tc.typical"))
    return success();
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

/// `sources`, and the values of `block` that are computed from them other than
/// through a plan.reduce.
static DenseSet<Value> findDependents(Block &block, DenseSet<Value> sources) {
  for (Operation &op : block) {
    WalkResult walk = op.walk([&](Operation *nested) {
      bool depends = llvm::any_of(nested->getOperands(), [&](Value operand) {
        return sources.contains(operand);
      });
      return depends ? WalkResult::interrupt() : WalkResult::advance();
    });
    if (walk.wasInterrupted() && !isa<ReduceOp>(op))
      sources.insert_range(op.getResults());
  }
  return sources;
}

/// Constraints 8 and 9.
static LogicalResult verifyRows(NestOp nest) {
  Block &finish = nest.getFinish().front();
  DenseSet<Value> varying;
  for (auto scan : finish.getOps<ScanOp>())
    varying.insert_range(scan.getResults());
  if (!varying.empty() && nest.getReduced().size() != 1)
    return nest.emitOpError(
               "has a scan, so it needs one reduced mode, but has ")
           << nest.getReduced().size();
  DenseSet<Value> scanned = findDependents(finish, varying);
  for (Operation &op : finish)
    if (isa<ReduceOp, ScanOp>(op) &&
        llvm::any_of(op.getOperands(),
                     [&](Value value) { return scanned.contains(value); }))
      return op.emitOpError("cannot depend on a scan");

  auto moves = [&](unsigned buffer) {
    ArrayRef<int64_t> strides = nest.getAccess(buffer).getStrides();
    return llvm::any_of(strides.take_back(nest.getReduced().size()),
                        [](int64_t stride) { return stride != 0; });
  };
  if (llvm::is_contained(nest.getReduced(), 0) ||
      *countPoints(nest.getReduced()) == 1)
    return success();
  for (BlockArgument extra : finish.getArguments())
    if (moves(extra.getArgNumber()))
      varying.insert(extra);
  varying = findDependents(finish, std::move(varying));
  for (auto [index, value] : llvm::enumerate(finish.back().getOperands()))
    if (!moves(finish.getNumArguments() + index) && varying.contains(value))
      return nest.emitOpError("output ")
             << index << " does not move along the row, but its value varies";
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

  SmallVector<Type> finishing(getIdentities().getTypes());
  if (isReduction() &&
      (failed(verifyCombine(*this, getCombine(), finishing)) ||
       failed(verifySignature(*this, "term", getTerm(), factors, finishing))))
    return failure();
  llvm::append_range(finishing, all.slice(factors.size(), getExtras().size()));
  if (failed(verifySignature(*this, "finish", getFinish(), finishing, outputs)))
    return failure();
  return isRowwise() ? verifyRows(*this) : success();
}

bool NestOp::hasScan() { return !getFinish().getOps<ScanOp>().empty(); }
