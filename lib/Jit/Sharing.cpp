//===- Sharing.cpp - One version of a program for many sizes --------------===//

#include "lib/Jit/Sharing.h"

#include "dialects/Tc/Formulas.h"
#include "dialects/Tc/TcOps.h"
#include "lib/Jit/Loosen.h"
#include "runtime/Executable.h"

#include "llvm/ADT/StringMap.h"

#include <mutex>

using namespace mlir;
using namespace tensorc;
using namespace tensorc::jit;

/// A family's first members get static code: most never have more.
static constexpr size_t kStaticMembers = 2;
/// Which request for one size gets static code. Products gain the most by it.
static constexpr int kRequestsForProducts = 4, kRequestsForOthers = 16;
/// A table that reaches this size starts afresh.
static constexpr size_t kMaxEntries = 4096, kMaxMembers = 16;

namespace {

using Sizes = std::vector<int64_t>;

struct Version {
  std::vector<Size> formulas;
  Plan plan;
};

struct Family {
  /// The latest members that no version served.
  std::vector<Sizes> members;
  std::vector<Version> versions;
};

struct Loan {
  Plan plan;
  int requestsLeft = 0;
};

struct Tables {
  /// Never destroyed, since another thread may be compiling at exit.
  static Tables &get() {
    static auto *tables = new Tables();
    return *tables;
  }

  std::mutex mutex;
  llvm::StringMap<Family> families;
  llvm::StringMap<Loan> loans;
};

/// A copy of a program, with some of its sizes dynamic.
struct Loosened {
  Loosened(ModuleOp program, function_ref<bool(int64_t)> isDynamic)
      : module(program.clone()) {
    loosen(function(), isDynamic);
  }

  func::FuncOp function() { return *module->getOps<func::FuncOp>().begin(); }

  ProgramKey key(const CompileOptions &resolved) {
    std::string text;
    llvm::raw_string_ostream out(text);
    module->print(out, OpPrintingFlags().printGenericOpForm());
    return {text, /*entry=*/"", resolved};
  }

  OwningOpRef<ModuleOp> module;
};

} // namespace

std::optional<Plan> jit::findShared(const ProgramKey &key) {
  Tables &tables = Tables::get();
  std::lock_guard lock(tables.mutex);
  auto found = tables.loans.find(key.bytes());
  if (found == tables.loans.end() || found->second.requestsLeft == 0)
    return std::nullopt;
  --found->second.requestsLeft;
  return found->second.plan;
}

/// Which sizes differ among `sizes` and the members that broadcast as it does.
/// Nothing while those are few.
static std::optional<std::vector<bool>> findChanges(const Family &family,
                                                    const Sizes &sizes) {
  std::vector<bool> changes(sizes.size());
  size_t relatives = 0;
  for (const Sizes &member : family.members) {
    if (!llvm::equal(member, sizes,
                     [](int64_t a, int64_t b) { return (a == 1) == (b == 1); }))
      continue;
    ++relatives;
    for (size_t position = 0; position < sizes.size(); ++position)
      changes[position] =
          changes[position] || member[position] != sizes[position];
  }
  if (relatives < kStaticMembers)
    return std::nullopt;
  return changes;
}

static std::optional<Version> compileVersion(ModuleOp program,
                                             const Sizes &sizes,
                                             const std::vector<bool> &changes,
                                             const CompileOptions &resolved,
                                             Compiler compile) {
  size_t position = 0;
  Loosened loosened(program, [&](int64_t) { return changes[position++]; });
  std::optional<std::vector<Size>> formulas = inferSizes(loosened.function());
  if (!formulas || !admits(*formulas, sizes))
    return std::nullopt;
  Result<Plan> plan = compile(loosened.key(resolved), *loosened.module);
  if (!plan.ok())
    return std::nullopt;
  return Version{*std::move(formulas), *plan};
}

/// `pattern` with the shape of `type`, and the strides in `attributes`, if any.
static tensorc::TensorType describe(tensorc::TensorType pattern, Type type,
                                    DictionaryAttr attributes) {
  pattern.shape = cast<ShapedType>(type).getShape();
  pattern.strides.clear();
  if (Attribute strides =
          attributes ? attributes.get(tc::TcDialect::kStrides) : nullptr)
    pattern.strides = *tc::getDeclaredStrides(strides);
  return pattern;
}

static Result<Plan> specializeFor(func::FuncOp function, const Plan &plan) {
  std::vector<tensorc::TensorType> inputs, outputs;
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (isa<ShapedType>(type) &&
        !function.getArgAttr(index, tc::TcDialect::kOldResult))
      inputs.push_back(describe(plan.inputs()[inputs.size()], type,
                                function.getArgAttrDict(index)));
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    outputs.push_back(describe(plan.outputs()[index], type,
                               function.getResultAttrDict(index)));
  return plan.specialize(inputs, outputs);
}

static func::FuncOp findOnlyFunction(ModuleOp program) {
  if (!llvm::hasSingleElement(program.getOps()))
    return nullptr;
  auto function = dyn_cast<func::FuncOp>(program.front());
  return function && function.getBody().hasOneBlock() ? function : nullptr;
}

/// The version that serves `sizes`, which is compiled if it is due.
static std::optional<Plan> findVersion(StringRef familyKey, ModuleOp program,
                                       const Sizes &sizes,
                                       const CompileOptions &resolved,
                                       Compiler compile) {
  Tables &tables = Tables::get();
  std::unique_lock lock(tables.mutex);
  if (tables.families.size() >= kMaxEntries)
    tables.families.clear();
  Family &family = tables.families[familyKey];
  for (const Version &version : family.versions)
    if (admits(version.formulas, sizes))
      return version.plan;
  if (llvm::is_contained(family.members, sizes))
    return std::nullopt;
  std::optional<std::vector<bool>> changes = findChanges(family, sizes);
  if (family.members.size() == kMaxMembers)
    family.members.erase(family.members.begin() + kStaticMembers);
  family.members.push_back(sizes);
  lock.unlock();

  std::optional<Version> version;
  if (changes)
    version = compileVersion(program, sizes, *changes, resolved, compile);
  if (!version)
    return std::nullopt;
  lock.lock();
  tables.families[familyKey].versions.push_back(*version);
  return version->plan;
}

std::optional<Plan> jit::share(const ProgramKey &key, ModuleOp program,
                               const CompileOptions &resolved,
                               Compiler compile) {
  Tables &tables = Tables::get();
  func::FuncOp function = findOnlyFunction(program);
  if (std::lock_guard lock(tables.mutex);
      !function || tables.loans.contains(key.bytes()))
    return std::nullopt;

  Sizes sizes;
  Loosened outline(program, [&](int64_t size) {
    sizes.push_back(size);
    return true;
  });
  if (llvm::is_contained(sizes, kDynamic))
    return std::nullopt;
  std::optional<Plan> version = findVersion(outline.key(resolved).bytes(),
                                            program, sizes, resolved, compile);
  if (!version)
    return std::nullopt;
  Result<Plan> plan = specializeFor(function, *version);
  if (!plan.ok())
    return std::nullopt;

  bool hasProducts = !runtime::Executable::of(*plan).plan.steps.empty();
  // This request was the first, and the last will not be served from here.
  int requestsLeft =
      (hasProducts ? kRequestsForProducts : kRequestsForOthers) - 2;
  std::lock_guard lock(tables.mutex);
  if (tables.loans.size() >= kMaxEntries)
    tables.loans.clear();
  tables.loans.try_emplace(key.bytes(), Loan{*plan, requestsLeft});
  return *plan;
}
