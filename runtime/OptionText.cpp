//===- OptionText.cpp - Compile options as users spell them ---------------===//

#include "runtime/OptionText.h"

#include "runtime/Errors.h"

#include <charconv>
#include <cmath>

using namespace tensorc;

Result<Precision> runtime::parsePrecision(std::string_view text,
                                          std::string_view name) {
  if (text == "ieee")
    return Precision::Ieee;
  if (text == "tf32")
    return Precision::Tf32;
  if (text == "tf32x3")
    return Precision::Tf32x3;
  return invalidArgument(name, " must be ieee, tf32 or tf32x3, not '", text,
                         "'");
}

static std::optional<double> bytesInUnit(std::string_view spelling) {
  std::string unit;
  for (unsigned char letter : spelling)
    if (letter != ' ')
      unit += static_cast<char>(std::tolower(letter));
  if (unit.empty() || unit == "b")
    return 1;
  size_t prefix = std::string_view("kmgt").find(unit.front());
  std::string rest = unit.substr(1);
  if (prefix == std::string_view::npos ||
      !(rest.empty() || rest == "b" || rest == "i" || rest == "ib"))
    return std::nullopt;
  return std::pow(rest == "b" ? 1000 : 1024, prefix + 1);
}

Result<size_t> runtime::parseBytes(std::string_view text,
                                   std::string_view name) {
  double count = 0;
  auto [rest, error] =
      std::from_chars(text.data(), text.data() + text.size(), count);
  std::optional<double> unit = bytesInUnit(text.substr(rest - text.data()));
  if (error != std::errc() || !unit || !(count >= 0))
    return invalidArgument(name, " must be a size such as 64MiB, 1.5GB or 4096",
                           ", not '", text, "'");
  double bytes = count * *unit;
  return bytes < 0x1p64 ? static_cast<size_t>(bytes) : SIZE_MAX;
}

Status runtime::checkMemoryLimit(int64_t workspaceBytes,
                                 const CompileOptions &options) {
  if (workspaceBytes == kDynamic && options.memoryLimit)
    return invalidArgument(
        "a program with dynamic extents takes no memory limit, since its "
        "workspace depends on its operands");
  if (std::cmp_less_equal(workspaceBytes,
                          options.memoryLimit.value_or(SIZE_MAX)))
    return {};
  return makeError(ErrorCode::OutOfMemory, "the plan needs ", workspaceBytes,
                   " bytes of workspace, but the memory limit is ",
                   *options.memoryLimit);
}
