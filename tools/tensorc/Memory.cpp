//===- Memory.cpp - Whether work fits the machine's memory ----------------===//

#include "tools/tensorc/Memory.h"

#include "runtime/Errors.h"
#include "tools/Reference/Array.h"

#include <filesystem>
#include <fstream>
#include <iomanip>

using namespace tensorc;

std::string cli::formatBytes(double bytes) {
  constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit)
    bytes /= 1024;
  std::ostringstream text;
  text << std::fixed << std::setprecision(unit ? 1 : 0) << bytes << " "
       << units[unit];
  return text.str();
}

/// The number on the first line that starts with `key`.
static std::optional<double> readNumber(const std::filesystem::path &path,
                                        std::string_view key = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    double number = 0;
    if (line.starts_with(key) &&
        std::istringstream(line.substr(key.size())) >> number)
      return number;
  }
  return std::nullopt;
}

/// The least room under the limits of this process's control groups, of either
/// version, and of their parents. Cached files give way, so they do not count.
static double roomInControlGroups() {
  double room = INFINITY;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos)
      continue;
    std::filesystem::path folder =
        unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const auto &part :
         std::filesystem::path("." + line.substr(line.find(":/") + 1))) {
      folder /= part;
      auto limit = readNumber(
          folder / (unified ? "memory.max" : "memory.limit_in_bytes"));
      auto used =
          readNumber(folder / "memory.stat", unified ? "anon " : "total_rss ");
      room = std::min(room, limit.value_or(INFINITY) - used.value_or(0));
    }
  }
  return room;
}

Status cli::checkMemory(double bytes, const std::string &purpose) {
  double freeKiB =
      readNumber("/proc/meminfo", "MemAvailable:").value_or(INFINITY) +
      readNumber("/proc/meminfo", "SwapFree:").value_or(0);
  double available = std::min(1024 * freeKiB, roomInControlGroups());
  if (bytes <= available)
    return {};
  return makeError(ErrorCode::OutOfMemory, "not enough memory for ", purpose,
                   ": ", formatBytes(bytes), " needed, ",
                   formatBytes(available), " available");
}

double cli::hostBytes(const Plan &plan) {
  double bytes = plan.target() == Target::Cuda ? 0 : plan.workspaceBytes();
  for (const auto *types : {&plan.inputs(), &plan.outputs()})
    for (const TensorType &type : *types)
      bytes += reference::footprint(type);
  return bytes;
}
