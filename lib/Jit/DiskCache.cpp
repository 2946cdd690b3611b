//===- DiskCache.cpp - Programs that outlive their process ----------------===//

#include "lib/Jit/DiskCache.h"

#include "runtime/ModuleFormat.h"
#include "runtime/Sparse/Program.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <cstdlib>
#include <fstream>
#include <unistd.h>

using namespace tensorc;
using namespace tensorc::jit;
namespace fs = std::filesystem;

static constexpr unsigned kFolders = 64;
/// Ends the names of entries and of unfinished ones; no other file is removed.
static constexpr std::string_view kExtension = ".tcache";

std::optional<DiskCache> DiskCache::forUser() {
  std::error_code error;
  if (const char *named = std::getenv("TENSORC_CACHE_DIR"); named && *named)
    return DiskCache(fs::absolute(named, error));
  llvm::SmallString<128> userCache;
  if (!llvm::sys::path::cache_directory(userCache))
    return std::nullopt;
  return DiskCache(fs::path(userCache.c_str()) / "tensorc");
}

DiskCache::Entry DiskCache::entry(std::string_view key) const {
  auto hash = llvm::BLAKE3::hash<20>(llvm::arrayRefFromStringRef(key));
  std::string folder =
      llvm::utohexstr(hash[0] % kFolders, /*LowerCase=*/true, 2);
  std::string name = llvm::toHex(hash, /*LowerCase=*/true).append(kExtension);
  return {root / folder / name, limitBytes / kFolders};
}

std::optional<runtime::CompiledModule> DiskCache::Entry::read() const {
  // Volatile: a mapped file that somebody truncates would be a bus error.
  auto file = llvm::MemoryBuffer::getFile(path.native(), /*IsText=*/false,
                                          /*RequiresNullTerminator=*/true,
                                          /*IsVolatile=*/true);
  if (!file)
    return std::nullopt;
  auto modules = runtime::readModules((*file)->getBuffer());
  if (!modules.ok() || modules->size() != 1)
    return std::nullopt;
  auto isEntry = [&](const runtime::LaunchPlan &plan) {
    return !runtime::isStage(plan, modules->front());
  };
  if (std::ranges::count_if(modules->front().entries, isEntry) != 1)
    return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return std::move(modules->front());
}

void DiskCache::Entry::write(const runtime::CompiledModule &module) const {
  std::string bytes = runtime::writeModules({&module, 1});
  if (bytes.size() > folderLimitBytes)
    return;
  std::error_code error;
  fs::create_directories(path.parent_path(), error);

  // llvm::writeToOutput would install signal handlers in the host program.
  std::string draft =
      (path.parent_path() / "XXXXXX").native() + std::string(kExtension);
  int descriptor = mkstemps(draft.data(), kExtension.size());
  if (descriptor < 0)
    return;
  close(descriptor);
  std::ofstream out(draft, std::ios::binary);
  out << bytes;
  out.close();
  if (out)
    fs::rename(draft, path, error);
  if (!out || error)
    fs::remove(draft, error);
  trimFolder();
}

/// Keeps the most recently used entries that fit the limit.
void DiskCache::Entry::trimFolder() const {
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> files;
  std::error_code error, gone;
  for (fs::directory_iterator file(path.parent_path(), error), end;
       !error && file != end; file.increment(error)) {
    uint64_t size = file->file_size(gone);
    if (!gone && file->path().extension() == kExtension)
      files.emplace_back(file->last_write_time(gone), size, file->path());
  }
  std::ranges::sort(files, std::greater());
  uint64_t total = 0;
  for (const auto &[used, size, name] : files)
    if (total += size; total > folderLimitBytes)
      fs::remove(name, gone);
}
