//===- Fingerprint.cpp - What else decides a program's code ---------------===//

#include "lib/Jit/Fingerprint.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/TargetParser/Host.h"

#include <link.h>

using namespace tensorc;

static std::string_view findBuildId(const dl_phdr_info &file) {
  for (const auto &segment : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE)
      continue;
    const auto *notes =
        reinterpret_cast<const char *>(file.dlpi_addr + segment.p_vaddr);
    for (size_t at = 0; at < segment.p_filesz;) {
      const auto *note = reinterpret_cast<const ElfW(Nhdr) *>(notes + at);
      at = llvm::alignTo(at + sizeof(*note) + note->n_namesz, segment.p_align);
      if (note->n_type == NT_GNU_BUILD_ID)
        return {notes + at, note->n_descsz};
      at = llvm::alignTo(at + note->n_descsz, segment.p_align);
    }
  }
  return {};
}

std::string_view jit::buildIdOf(const void *code) {
  struct Search {
    uintptr_t address;
    std::string_view found;
  } search = {reinterpret_cast<uintptr_t>(code)};
  auto visit = [](dl_phdr_info *file, size_t, void *context) -> int {
    auto &[address, found] = *static_cast<Search *>(context);
    for (const auto &segment : std::span(file->dlpi_phdr, file->dlpi_phnum))
      if (address - (file->dlpi_addr + segment.p_vaddr) < segment.p_memsz)
        found = findBuildId(*file);
    return !found.empty();
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

static std::string describeProcessor() {
  std::vector<std::string> names = {llvm::sys::getHostCPUName().str()};
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    if (feature.second)
      names.push_back(feature.first().str());
  llvm::sort(names);
  return llvm::join(names, ",");
}

std::optional<std::string> jit::fingerprint(Target target) {
  // This file has the LLVM and the libdevice in use inside it.
  std::string text(buildIdOf(reinterpret_cast<void *>(&findBuildId)));
  if (text.empty())
    return std::nullopt;
  return target == Target::Cuda ? text : text + describeProcessor();
}
