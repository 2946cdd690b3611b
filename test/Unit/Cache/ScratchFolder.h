//===- ScratchFolder.h - A test's own cache folder --------------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_CACHE_SCRATCHFOLDER_H
#define TENSORC_TEST_UNIT_CACHE_SCRATCHFOLDER_H

#include <filesystem>
#include <vector>

namespace tensorc::test {

struct ScratchFolder {
  ScratchFolder() {
    std::string name =
        std::filesystem::temp_directory_path() / "tensorc-XXXXXX";
    path = mkdtemp(name.data());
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

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_CACHE_SCRATCHFOLDER_H
