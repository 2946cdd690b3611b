//===- ModuleChoice.cpp - Which of a module's images to run ---------------===//

#include "runtime/ModuleChoice.h"

#include "runtime/Errors.h"
#include "runtime/Processor.h"

#include <charconv>

using namespace tensorc;
using namespace tensorc::runtime;

namespace {
/// "sm_90a" is 90 and "a".
struct GpuArch {
  int capability = 0;
  std::string_view suffix;
};
} // namespace

static std::optional<GpuArch> gpuArchOf(const CompiledModule &image) {
  constexpr std::string_view kPrefix = "sm_";
  if (image.target != Target::Cuda || !image.arch.starts_with(kPrefix))
    return std::nullopt;
  GpuArch arch;
  const char *end = image.arch.data() + image.arch.size();
  auto [rest, error] =
      std::from_chars(image.arch.data() + kPrefix.size(), end, arch.capability);
  arch.suffix = {rest, end};
  return error == std::errc() ? std::optional(arch) : std::nullopt;
}

static bool sameFamily(GpuArch arch, int capability) {
  return arch.capability / 10 == capability / 10;
}

static bool runsOn(GpuArch arch, int capability) {
  if (arch.capability >= capability)
    return arch.capability == capability;
  return arch.suffix.empty() ||
         (arch.suffix == "f" && sameFamily(arch, capability));
}

std::optional<GpuImage>
runtime::chooseGpuImage(std::span<const CompiledModule> images,
                        int capability) {
  std::optional<GpuImage> best;
  std::tuple<bool, int, bool, bool> bestRank;
  for (const CompiledModule &image : images) {
    std::optional<GpuArch> arch = gpuArchOf(image);
    if (!arch || !runsOn(*arch, capability))
      continue;
    bool cubinFits = !image.cubin.empty() && sameFamily(*arch, capability);
    std::tuple rank(cubinFits, arch->capability, arch->suffix == "a",
                    arch->suffix == "f");
    if (!best || rank > bestRank) {
      best = {&image, cubinFits};
      bestRank = rank;
    }
  }
  return best;
}

static std::string missingFeatures(const CompiledModule &image) {
  std::string missing;
  for (const std::string &feature : image.cpuFeatures)
    if (!hasCpuFeature(feature))
      missing += (missing.empty() ? "" : ", ") + feature;
  return missing;
}

Result<const CompiledModule *>
runtime::chooseHostImage(std::span<const CompiledModule> images) {
  const CompiledModule *best = nullptr;
  std::string reasons;
  for (const CompiledModule &image : images) {
    if (image.target != Target::Cpu)
      continue;
    if (std::string missing = missingFeatures(image); !missing.empty())
      reasons += "; for " + image.arch + " this processor lacks " + missing;
    else if (!best || image.cpuFeatures.size() > best->cpuFeatures.size())
      best = &image;
  }
  if (best)
    return best;
  return makeError(ErrorCode::Unavailable,
                   "the module has no code for this processor: it holds ",
                   describeImages(images), reasons);
}

std::string runtime::describeImages(std::span<const CompiledModule> images) {
  std::string text;
  for (const CompiledModule &image : images) {
    if (!text.empty())
      text += ", ";
    if (image.target != Target::Cuda)
      text.append(toString(image.target)).append(" ");
    text += image.arch;
  }
  return text;
}
