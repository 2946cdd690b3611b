//===- Fingerprint.cpp - What else decides a program's code ---------------===//

#include "lib/Jit/Fingerprint.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/TargetParser/Host.h"

#include <link.h>

using namespace tensorc;

/// The linker defines this as the header of the file that holds this code.
extern "C" const ElfW(Ehdr) ownHeader asm("__ehdr_start")
    __attribute__((visibility("hidden")));

/// The linker's hash of the library, with the LLVM and libdevice inside it.
static std::string_view buildId() {
  const char *base = reinterpret_cast<const char *>(&ownHeader);
  std::span segments(
      reinterpret_cast<const ElfW(Phdr) *>(base + ownHeader.e_phoff),
      ownHeader.e_phnum);
  for (const auto &segment : segments) {
    if (segment.p_type != PT_NOTE)
      continue;
    // A shared library's addresses count from its header.
    const char *notes = base + segment.p_vaddr;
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

static std::string describeProcessor() {
  std::vector<std::string> names = {llvm::sys::getHostCPUName().str()};
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    if (feature.second)
      names.push_back(feature.first().str());
  llvm::sort(names);
  return llvm::join(names, ",");
}

std::optional<std::string> jit::fingerprint(Target target) {
  std::string text(buildId());
  if (text.empty())
    return std::nullopt;
  return target == Target::Cuda ? text : text + describeProcessor();
}
