//===- DiskCache.h - Programs that outlive their process --------*- C++ -*-===//
//
// An entry is one file, named by its key's hash, in one of 64 folders. Each
// folder holds its share of the size limit, so a writer keeps the whole in
// bounds by listing that one folder, with no index and no lock.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_JIT_DISKCACHE_H
#define TENSORC_LIB_JIT_DISKCACHE_H

#include "runtime/LaunchPlan.h"

#include <filesystem>

namespace tensorc::jit {

/// Safe to use from many threads and processes at once. No failure is an error:
/// an entry that cannot be read is missing, and one that cannot be written is
/// compiled again next time.
class DiskCache {
public:
  static constexpr uint64_t kDefaultLimitBytes = uint64_t(1) << 30;

  explicit DiskCache(std::filesystem::path root,
                     uint64_t limitBytes = kDefaultLimitBytes)
      : root(std::move(root)), limitBytes(limitBytes) {}

  /// The one in TENSORC_CACHE_DIR, or else in the user's cache folder.
  static std::optional<DiskCache> forUser();

  /// The place of one program's module, whether or not it is there yet.
  class Entry {
  public:
    std::optional<runtime::CompiledModule> read() const;
    /// Readers see the old module or the new one, never a part.
    void write(const runtime::CompiledModule &module) const;

  private:
    friend DiskCache;
    Entry(std::filesystem::path path, uint64_t folderLimitBytes)
        : path(std::move(path)), folderLimitBytes(folderLimitBytes) {}

    void trimFolder() const;

    std::filesystem::path path;
    uint64_t folderLimitBytes;
  };

  Entry entry(std::string_view key) const;

private:
  std::filesystem::path root;
  uint64_t limitBytes;
};

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_DISKCACHE_H
