//===- Builder.cpp - A kernel's start, parameters and finish --------------===//

#include "lib/Frontend/Promotion.h"
#include "lib/Frontend/Tile/State.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"

#include <atomic>

using namespace tensorc;
using namespace tensorc::tl;

/// The latest is last. A Builder may be destroyed on any thread, as a garbage
/// collector would, so each thread forgets those that have ended by itself.
static thread_local std::vector<std::weak_ptr<State>> startedKernels;

uint64_t OpenRegion::nextId() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

State::State() : b(mlir::UnknownLoc::get(&context), &context) {
  context.loadDialect<tile::TileDialect>();
  context.printOpOnDiagnostic(false);
}

State &State::current() {
  for (; !startedKernels.empty(); startedKernels.pop_back())
    if (auto state = startedKernels.back().lock(); state && !state->isFinished)
      return *state;
  static thread_local State none;
  none.isFinished = true;
  return none;
}

static void locate(State &state, Where where) {
  if (state.depth == 0 && !state.hasExplicitLocation && where.line() != 0)
    state.b.setLoc(mlir::FileLineColLoc::get(&state.context, where.file_name(),
                                             where.line(), where.column()));
}

Call::Call(Where where) : state(State::current()), where(where) {
  locate(state, where);
  ++state.depth;
}

Call::~Call() { --state.depth; }

void Call::callBack(const std::function<void()> &function) const {
  if (!function || !state.isBuilding())
    return;
  --state.depth;
  function();
  locate(state, where);
  ++state.depth;
}

static void failAt(State &state, mlir::Location location, const Status &error) {
  if (!state.isBuilding())
    return;
  auto place = location->findInstanceOf<mlir::FileLineColLoc>();
  state.status =
      makeError(error.code(), place.getFilename().str(), ":", place.getLine(),
                ":", place.getColumn(), ": ", error.message());
}

Value tl::fail(const Status &error) {
  State &state = State::current();
  failAt(state, state.b.getLoc(), error);
  return {};
}

bool tl::checkCurrent(State &state) {
  if (&state != &State::current())
    failAt(state, state.b.getLoc(),
           invalidArgument("a Builder was used on another thread than its own, "
                           "or while a later one was unfinished"));
  return state.isBuilding();
}

Builder::Builder(std::string_view name, const BuilderOptions &options,
                 Where where)
    : state(std::make_shared<State>()) {
  startedKernels.push_back(state);
  Call call(where);
  auto kernel = tile::KernelOp::create(state->b, llvm::StringRef(name),
                                       mlir::TypeRange());
  kernel.setNumWarps(options.numWarps);
  kernel.setNumStages(options.numStages);
  state->kernel = kernel;
  state->b.setInsertionPointToEnd(&kernel.getBody().emplaceBlock());
  state->regions.push_back({OpenRegion::Kernel, kernel});
  if (name.empty())
    refuse("a kernel needs a name");
}

Builder::~Builder() = default;

const Status &Builder::status() const { return state->status; }

void Builder::setLocation(std::string_view file, unsigned line,
                          unsigned column) {
  state->b.setLoc(
      mlir::FileLineColLoc::get(&state->context, file, line, column));
  if (!std::exchange(state->hasExplicitLocation, true))
    state->kernel.get()->setLoc(state->b.getLoc());
}

Value Builder::parameter(std::string_view name, const Type &type,
                         int64_t multipleOf, Where where) {
  Call call(where);
  if (!checkCurrent(*state) || !checkType(type))
    return {};
  if (!type.shape.empty())
    return refuseType("parameter '", name, "' must be a scalar, but is ", type);
  if (multipleOf <= 0 || !llvm::isPowerOf2_64(multipleOf))
    return refuse("parameter '", name,
                  "' can be promised a multiple of a power of two, not of ",
                  multipleOf);
  if (multipleOf > 1 && type.kind == Type::Number && isFloat(type.dtype))
    return refuseType("parameter '", name, "' is ", type,
                      ", but only integers and pointers are multiples");

  mlir::ImplicitLocOpBuilder &b = state->b;
  mlir::NamedAttrList attributes;
  if (multipleOf > 1)
    attributes.set(tile::kMultipleOfAttr, b.getI64IntegerAttr(multipleOf));
  if (frontend::isUnsigned(type.dtype))
    attributes.set(tile::kUnsignedAttr, b.getUnitAttr());
  state->parameterAttributes.push_back(
      attributes.getDictionary(b.getContext()));
  mlir::Value argument = state->kernel->getBody().addArgument(
      toMlirType(type), mlir::NameLoc::get(b.getStringAttr(name), b.getLoc()));
  return Definition::share(
      {type, std::nullopt, {argument}, state->regions.front().id});
}

/// What no function could see by itself, such as a store in a combiner.
static void verify(State &state) {
  mlir::ScopedDiagnosticHandler handler(
      &state.context, [&](mlir::Diagnostic &diagnostic) {
        failAt(state, diagnostic.getLocation(),
               invalidArgument(diagnostic.str()));
      });
  (void)mlir::verify(state.kernel.get());
}

Result<std::string> Builder::finish() {
  if (state->isFinished && state->status.ok())
    return invalidArgument("the kernel is finished already");
  if (state->regions.size() > 1)
    failAt(*state, state->regions.back().op->getLoc(),
           invalidArgument("the region that begins here never ends"));
  tile::KernelOp kernel = state->kernel.get();
  if (state->isBuilding()) {
    tile::ReturnOp::create(state->b, kernel.getLoc());
    kernel.setType(
        state->b.getFunctionType(kernel.getBody().getArgumentTypes(), {}));
    kernel.setAllArgAttrs(state->parameterAttributes);
    verify(*state);
  }
  state->isFinished = true;
  TC_TRY(state->status);

  std::string text;
  llvm::raw_string_ostream stream(text);
  kernel->print(stream,
                mlir::OpPrintingFlags().enableDebugInfo().assumeVerified());
  return text;
}

template <typename Op>
static Value readGrid(int64_t axis, Where where) {
  Call call(where);
  if (axis < 0 || axis > 2)
    return refuse("the grid has the axes 0, 1 and 2, but not ", axis);
  return create<Op>({DType::I32}, static_cast<uint64_t>(axis));
}

Value tl::programId(int64_t axis, Where where) {
  return readGrid<tile::ProgramIdOp>(axis, where);
}

Value tl::numPrograms(int64_t axis, Where where) {
  return readGrid<tile::NumProgramsOp>(axis, where);
}

void tl::debugBarrier(Where where) {
  Call call(where);
  if (isBuilding())
    tile::BarrierOp::create(builder());
}

void tl::devicePrint(std::string_view prefix, const Values &values, bool hex,
                     Where where) {
  Call call(where);
  llvm::SmallVector<mlir::Value> operands;
  llvm::SmallVector<int64_t> unsignedOnes;
  for (auto [index, value] : llvm::enumerate(values)) {
    operands.push_back(use(value));
    if (isNumber(value) && frontend::isUnsigned(value.dtype()))
      unsignedOnes.push_back(index);
  }
  if (isBuilding())
    tile::PrintOp::create(builder(), llvm::StringRef(prefix), operands, hex,
                          unsignedOnes);
}

void tl::deviceAssert(const Operand &condition, std::string_view message) {
  Call call(condition);
  mlir::Value holds = use(cast(condition, DType::Bool));
  if (isBuilding())
    tile::AssertOp::create(builder(), holds, llvm::StringRef(message));
}
