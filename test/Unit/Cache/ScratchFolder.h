//===- ScratchFolder.h - A test's own cache folder --------------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_CACHE_SCRATCHFOLDER_H
#define TENSORC_TEST_UNIT_CACHE_SCRATCHFOLDER_H

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

namespace tensorc::test {

struct ScratchFolder {
  ScratchFolder() {
    std::string name =
        std::filesystem::temp_directory_path() / "tensorc-XXXXXX";
    if (!mkdtemp(name.data())) {
      std::perror(name.c_str());
      std::abort();
    }
    path = name;
  }
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  std::vector<std::filesystem::path> files() const {
    std::vector<std::filesystem::path> found;
    for (const auto &entry :
         std::filesystem::recursive_directory_iterator(path))
      if (entry.is_regular_file())
        found.push_back(entry.path());
    return found;
  }

  std::filesystem::path path;
};

/// An empty disk cache, which the process uses for as long as this lives.
class ScratchCache : public ScratchFolder {
public:
  ScratchCache() { setenv(kVariable, path.c_str(), /*overwrite=*/1); }
  ~ScratchCache() { setenv(kVariable, usual.c_str(), /*overwrite=*/1); }

private:
  static constexpr const char *kVariable = "TENSORC_CACHE_DIR";
  std::string usual = getenv(kVariable) ? getenv(kVariable) : "";
};

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_CACHE_SCRATCHFOLDER_H
