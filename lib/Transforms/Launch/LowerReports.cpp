//===- LowerReports.cpp - Prints and assertions as plain tile ops ---------===//
//
// runtime/Reports.h has the layout of the buffer that these ops write.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Launch/EarlyExit.h"
#include "lib/Transforms/Launch/KernelRecord.h"
#include "lib/Transforms/Launch/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace tensorc {
#define GEN_PASS_DEF_LOWERREPORTS
#include "lib/Transforms/Launch/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tile;
using runtime::Reports;
using runtime::ReportSite;

static_assert(kMaxTileElements <= 1 << Reports::kElementBits);

/// Each assertion nests the rest of the kernel one level deeper.
static constexpr int kMaxAssertions = 256;
static constexpr size_t kMaxSites = 1 << Reports::kSiteBits;

namespace {
class Reporter {
public:
  /// Adds the buffer to the kernel's parameters.
  explicit Reporter(KernelOp kernel);

  void lower(PrintOp op);
  /// Leaves an assertion of a scalar, which only has to end the program.
  void lower(AssertOp op);

  SetVector<Attribute> sites;

private:
  Value word(int64_t number) {
    return arith::ConstantOp::create(b, b.getI64IntegerAttr(number));
  }
  Value widen(Value value);
  Value spread(Value scalar, Type like);
  Value numberElements(Type like);
  Value toBits(Value value);
  Value findLeast(Value indices);
  Value stamp(ReportSite site);
  Value update(AtomicKind kind, int64_t position, Value value, Value mask);
  void append(Value positions, Value words);
  void print(const ReportSite &site, Value value);

  ImplicitLocOpBuilder b;
  Value buffer;
};

struct LowerReports : tensorc::impl::LowerReportsBase<LowerReports> {
  void runOnOperation() override;
};
} // namespace

Reporter::Reporter(KernelOp kernel) : b(kernel.getLoc(), kernel.getContext()) {
  unsigned last = kernel.getNumArguments();
  (void)kernel.insertArgument(last, PointerType::get(b.getI64Type()), {},
                              kernel.getLoc());
  buffer = kernel.getArgument(last);
}

Value Reporter::widen(Value value) {
  Type wide = withElement(value.getType(), b.getI64Type());
  return value.getType() == wide ? value
                                 : arith::ExtUIOp::create(b, wide, value);
}

Value Reporter::spread(Value scalar, Type like) {
  if (getShape(like).empty())
    return scalar;
  return SplatOp::create(b, withElement(like, scalar.getType()), scalar);
}

/// The row-major position of each element, as an i32.
Value Reporter::numberElements(Type like) {
  if (getShape(like).empty())
    return arith::ConstantOp::create(b, b.getI32IntegerAttr(0));
  Value row = ArangeOp::create(
      b, RankedTensorType::get({countElements(like)}, b.getI32Type()), 0);
  if (getShape(like).size() == 1)
    return row;
  return ReshapeOp::create(b, withElement(like, b.getI32Type()), row,
                           /*reorder=*/false);
}

Value Reporter::toBits(Value value) {
  Type type = value.getType();
  Type element = getElementTypeOrSelf(type);
  if (isa<PointerType>(element))
    return CastPtrOp::create(b, withElement(type, b.getI64Type()), value);
  if (isa<FloatType>(element))
    value = arith::BitcastOp::create(
        b, withElement(type, b.getIntegerType(element.getIntOrFloatBitWidth())),
        value);
  return widen(value);
}

Value Reporter::findLeast(Value indices) {
  Type i32 = b.getI32Type();
  while (!getShape(indices.getType()).empty()) {
    ArrayRef<int64_t> kept = getShape(indices.getType()).drop_back();
    Type result = kept.empty() ? i32 : RankedTensorType::get(kept, i32);
    auto reduce = ReduceOp::create(b, result, indices, kept.size());
    OpBuilder::InsertionGuard guard(b);
    Block *pair = b.createBlock(&reduce.getCombine(), {}, {i32, i32},
                                {b.getLoc(), b.getLoc()});
    YieldOp::create(b, Value(arith::MinSIOp::create(b, pair->getArgument(0),
                                                    pair->getArgument(1))));
    indices = reduce.getResult(0);
  }
  return indices;
}

/// That of this program and the first element.
Value Reporter::stamp(ReportSite site) {
  if (auto at = b.getLoc()->findInstanceOf<FileLineColLoc>())
    site.location = llvm::formatv("{0}:{1}:{2}", at.getFilename().getValue(),
                                  at.getLine(), at.getColumn());
  Attribute attribute = toAttribute(b, site);
  sites.insert(attribute);
  int64_t number = llvm::find(sites, attribute) - sites.begin();

  Value program = ProgramIdOp::create(b, b.getI32Type(), 2);
  for (uint64_t axis : {1, 0}) {
    Value before = arith::MulIOp::create(
        b, program, NumProgramsOp::create(b, b.getI32Type(), axis));
    program = arith::AddIOp::create(
        b, before, ProgramIdOp::create(b, b.getI32Type(), axis));
  }
  Value shift = word(Reports::kSiteBits + Reports::kElementBits);
  Value high = arith::ShLIOp::create(b, widen(program), shift);
  return arith::OrIOp::create(b, high, word(number << Reports::kElementBits));
}

Value Reporter::update(AtomicKind kind, int64_t position, Value value,
                       Value mask) {
  Value place = AddPtrOp::create(b, buffer.getType(), buffer, word(position));
  return AtomicRmwOp::create(b, value.getType(), kind, place, value, mask,
                             Ordering::Relaxed, Scope::Gpu);
}

/// Stores those `words` whose positions among the records fit the buffer.
void Reporter::append(Value positions, Value words) {
  Type like = words.getType();
  Value fits = arith::CmpIOp::create(b, arith::CmpIPredicate::ult, positions,
                                     spread(word(Reports::kRecordWords), like));
  Value records = spread(AddPtrOp::create(b, buffer.getType(), buffer,
                                          word(Reports::kHeaderWords)),
                         like);
  Value places = AddPtrOp::create(b, records.getType(), records, positions);
  StoreOp::create(b, places, words, fits, Cache::Default, Eviction::Normal);
}

/// A null `value` prints the site's text alone.
void Reporter::print(const ReportSite &site, Value value) {
  int64_t words = 1 + (value ? countElements(value.getType()) : 0);
  Value start = update(AtomicKind::Add, Reports::kCountWord, word(words),
                       /*mask=*/nullptr);
  append(start, stamp(site));
  if (!value)
    return;
  Value first =
      spread(arith::AddIOp::create(b, start, word(1)), value.getType());
  Value positions =
      arith::AddIOp::create(b, first, widen(numberElements(value.getType())));
  append(positions, toBits(value));
}

void Reporter::lower(PrintOp op) {
  b.setInsertionPoint(op);
  b.setLoc(op.getLoc());
  if (op.getValues().empty())
    print({ReportSite::Text, op.getPrefix().trim(' ').str()}, nullptr);
  StringRef name = op.getPrefix().ltrim(' ').rtrim(": ");
  for (auto [index, value] : llvm::enumerate(op.getValues())) {
    Type type = value.getType();
    std::string text = name.empty() ? "" : name.str() + ": ";
    if (op.getValues().size() > 1)
      text += llvm::formatv("(operand {0}) ", index).str();
    bool isHex = op.getHex() || isa<PointerType>(getElementTypeOrSelf(type));
    print({.kind = isHex ? ReportSite::Hexadecimal : ReportSite::Decimal,
           .text = text,
           .dtype = toDType(
               type, llvm::is_contained(op.getIsUnsigned(), int64_t(index))),
           .shape = getShape(type).vec()},
          value);
  }
  op.erase();
}

void Reporter::lower(AssertOp op) {
  b.setInsertionPoint(op);
  b.setLoc(op.getLoc());
  Type type = op.getCondition().getType();
  Value none =
      arith::ConstantOp::create(b, b.getI32IntegerAttr(countElements(type)));
  Value indices = numberElements(type);
  Value first = findLeast(arith::SelectOp::create(b, op.getCondition(),
                                                  spread(none, type), indices));

  Value where =
      stamp({.text = op.getMessage().str(), .shape = getShape(type).vec()});
  where = arith::OrIOp::create(b, where, widen(first));
  Value complement = arith::XOrIOp::create(b, where, word(-1));
  update(AtomicKind::UMax, Reports::kFailureWord, complement,
         arith::CmpIOp::create(b, arith::CmpIPredicate::ne, first, none));
  op.getConditionMutable().assign(
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, first, none));
}

static LogicalResult checkPlace(Operation *op) {
  Operation *parent = op->getParentOp();
  while (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(parent))
    parent = parent->getParentOp();
  if (isa<KernelOp>(parent))
    return success();
  return op->emitOpError("cannot stand in a ") << parent->getName();
}

static LogicalResult lowerReports(KernelOp kernel) {
  SmallVector<Operation *> ops;
  kernel.walk([&](Operation *op) {
    if (isa<PrintOp, AssertOp>(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return success();

  Reporter reporter(kernel);
  int assertions = 0;
  for (Operation *op : ops) {
    if (failed(checkPlace(op)))
      return failure();
    if (auto print = dyn_cast<PrintOp>(op))
      reporter.lower(print);
    else if (++assertions <= kMaxAssertions)
      reporter.lower(cast<AssertOp>(op));
    else
      return emitError(op->getLoc(), "a kernel may have at most ")
             << kMaxAssertions << " assertions";
    if (reporter.sites.size() > kMaxSites)
      return emitError(kernel.getLoc(), "a kernel may print or assert at most ")
             << kMaxSites << " different values";
  }
  if (assertions > 0)
    exitAtAssertions(kernel);
  kernel->setAttr(kReportsAttr, ArrayAttr::get(kernel.getContext(),
                                               reporter.sites.getArrayRef()));
  return success();
}

void LowerReports::runOnOperation() {
  for (auto kernel : getOperation().getOps<KernelOp>())
    if (failed(lowerReports(kernel)))
      return signalPassFailure();
}
