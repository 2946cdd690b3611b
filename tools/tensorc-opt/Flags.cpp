//===- Flags.cpp - What tensorc-opt adds to mlir-opt's flags --------------===//

#include "tools/tensorc-opt/Flags.h"

#include "lib/Schedule/DeviceInfo.h"
#include "runtime/Errors.h"
#include "runtime/OptionText.h"

#include "llvm/Support/Path.h"

#include <filesystem>

using namespace tensorc;
using namespace tensorc::aot;

static Status checkTargets(const Flags &flags, llvm::ArrayRef<Target> targets) {
  auto has = [&](Target target) { return llvm::is_contained(targets, target); };
  if (targets.size() > 1 && flags.format != Format::Module)
    return invalidArgument("several targets need --emit=module");
  if (!has(Target::Cuda) &&
      (flags.format == Format::Ptx || flags.format == Format::Cubin))
    return invalidArgument("PTX and cubins need --target=cuda; for other "
                           "targets use --emit=llvm");
  if (has(Target::Sim) && flags.makesModule())
    return invalidArgument("the simulator is part of the JIT: modules and "
                           "objects need --target=cuda or --target=cpu");
  if (flags.cpus.getNumOccurrences() &&
      !(has(Target::Cpu) && flags.makesModule()))
    return invalidArgument(
        "--cpu needs --target=cpu, and --emit=module or --emit=object");
  return {};
}

template <typename T, typename Range>
static llvm::SmallVector<T> withoutRepeats(const Range &range) {
  llvm::SmallVector<T> values;
  for (T value : range)
    if (!llvm::is_contained(values, value))
      values.push_back(value);
  return values;
}

static llvm::SmallVector<llvm::StringRef> splitList(const std::string &list) {
  llvm::SmallVector<llvm::StringRef> names;
  llvm::StringRef(list).split(names, ',');
  return withoutRepeats<llvm::StringRef>(names);
}

Result<std::vector<Variant>> Flags::variants() const {
  llvm::SmallVector<Target> chosen = withoutRepeats<Target>(targets);
  if (chosen.empty())
    chosen.push_back(Target::Cuda);
  TC_TRY(checkTargets(*this, chosen));
  if (header.getNumOccurrences() && format != Format::Object)
    return invalidArgument("--header needs --emit=object");

  llvm::SmallVector<llvm::StringRef> gpus = splitList(archs);
  for (llvm::StringRef arch : gpus)
    TC_TRY(schedule::describeArch(arch).status());
  if (gpus.size() > 1 && !makesModule())
    return invalidArgument(
        "several architectures need --emit=module or --emit=object");

  TC_TRY_LET(how, runtime::parsePrecision(precision, "--precision"));
  CompileOptions options{.schedule = schedule, .precision = how};
  if (memoryLimit.getNumOccurrences()) {
    TC_TRY_LET(bytes, runtime::parseBytes(memoryLimit, "--memory-limit"));
    options.memoryLimit = bytes;
  }
  auto optionsFor = [&](Target target, llvm::StringRef arch) {
    options.target = target;
    options.arch = arch;
    return options;
  };

  std::vector<Variant> variants;
  for (Target target : chosen) {
    if (target != Target::Cpu) {
      for (llvm::StringRef arch : gpus)
        variants.push_back({optionsFor(target, arch)});
      continue;
    }
    for (llvm::StringRef name : splitList(cpus)) {
      TC_TRY_LET(processor, target::describeProcessor(name));
      variants.push_back({optionsFor(Target::Cpu, ""), processor});
    }
  }
  return variants;
}

static std::filesystem::path resolve(std::string_view path) {
  std::error_code ignored;
  auto absolute = std::filesystem::absolute(path, ignored);
  auto resolved = std::filesystem::weakly_canonical(absolute, ignored);
  return resolved.empty() ? absolute : resolved;
}

Result<std::string> Flags::headerPath(llvm::StringRef objectPath) const {
  llvm::SmallString<128> path(header);
  if (path.empty()) {
    if (objectPath == "-")
      return invalidArgument("--emit=object writes two files, so it needs -o "
                             "or --header");
    path = objectPath;
    llvm::sys::path::replace_extension(path, "h");
  }
  if (resolve(path.str()) == resolve(objectPath))
    return invalidArgument("'", objectPath.str(),
                           "' is named for both the object and its header");
  return std::string(path);
}
