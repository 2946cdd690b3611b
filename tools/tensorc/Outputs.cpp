//===- Outputs.cpp - Writing and printing results -------------------------===//

#include "tools/tensorc/Outputs.h"

#include "runtime/Errors.h"
#include "tools/tensorc/Npy.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Signals.h"

#include <filesystem>
#include <unistd.h>

using namespace tensorc;
using namespace tensorc::cli;
namespace fs = llvm::sys::fs;

static Status cannotWrite(const std::string &path, std::error_code error) {
  return error ? invalidArgument("cannot write ", path, ": ", error.message())
               : Status();
}

OutputFiles::~OutputFiles() {
  std::error_code ignored;
  for (File &file : files) {
    file.stream->clear_error();
    std::filesystem::remove(file.temporary, ignored);
  }
}

Status OutputFiles::add(const std::string &path) {
  std::error_code error;
  std::filesystem::file_status old = std::filesystem::status(path, error);
  File file{path};
  if (is_regular_file(old))
    TC_TRY(cannotWrite(path, fs::access(path, fs::AccessMode::Write)));
  if (is_regular_file(old) || !exists(old)) {
    // Through a symbolic link, the file to replace is the link's target.
    file.path = std::filesystem::weakly_canonical(
        std::filesystem::absolute(path, error), error);
    if (file.path.empty() || file.path.ends_with('/'))
      return invalidArgument("cannot write '", path,
                             "': expected a file's name");
    if (llvm::any_of(
            files, [&](const File &other) { return other.path == file.path; }))
      return invalidArgument(path, " is named for two results");
    file.temporary = llvm::formatv("{0}.{1}.tmp", file.path, getpid());
    llvm::sys::RemoveFileOnSignal(file.temporary);
  }
  file.stream = std::make_unique<llvm::raw_fd_ostream>(
      file.temporary.empty() ? path : file.temporary, error);
  TC_TRY(cannotWrite(path, error));
  if (is_regular_file(old))
    std::filesystem::permissions(file.temporary, old.permissions(), error);
  files.push_back(std::move(file));
  return {};
}

Status OutputFiles::commit(
    llvm::function_ref<void(llvm::raw_ostream &, size_t)> write) {
  for (auto [index, file] : llvm::enumerate(files)) {
    write(*file.stream, index);
    file.stream->close();
    TC_TRY(cannotWrite(file.path, file.stream->error()));
  }
  for (File &file : files)
    if (!file.temporary.empty())
      TC_TRY(cannotWrite(file.path, fs::rename(file.temporary, file.path)));
  return {};
}

std::string cli::formatElement(const TensorView &view, int64_t offset) {
  reference::Number value =
      reference::load(view.dtype, reference::addressOf(view, offset));
  std::string text;
  llvm::raw_string_ostream out(text);
  if (view.dtype == DType::Bool)
    out << (value.real() != 0 ? "true" : "false");
  else
    out << llvm::format(reference::isFloating(view.dtype) ? "%Lg" : "%.0Lf",
                        value.real());
  if (reference::kindOf(view.dtype) == reference::Kind::Complex)
    out << llvm::format("%+Lgj", value.imag());
  return text;
}

constexpr int64_t kGap = -1;

/// All of a few indices, or the first and last three of many around a kGap.
static std::vector<int64_t> abridge(int64_t count) {
  if (count > 8)
    return {0, 1, 2, kGap, count - 3, count - 2, count - 1};
  auto all = llvm::seq<int64_t>(count);
  return {all.begin(), all.end()};
}

/// "[1,0,:]" for the row of that number.
static std::string nameRow(const reference::Shape &shape, int64_t row) {
  std::string name = ":]";
  for (size_t axis = shape.size() - 1; axis--; row /= shape[axis])
    name.insert(0, std::to_string(row % shape[axis]) + ",");
  return "[" + name;
}

void cli::printCompactly(llvm::raw_ostream &out, const TensorView &view) {
  out << toString(TensorType{view.dtype, view.shape}) << "\n";
  int64_t elements = reference::countElements(view.shape);
  if (elements == 0)
    return;
  int64_t columns = view.shape.empty() ? 1 : view.shape.back();
  int64_t rows = elements / columns;
  size_t width = 0;
  for (int64_t row : abridge(rows))
    for (int64_t column : abridge(columns))
      if (row != kGap && column != kGap)
        width =
            std::max(width, formatElement(view, row * columns + column).size());

  for (int64_t row : abridge(rows)) {
    if (row == kGap) {
      out << "...\n";
      continue;
    }
    if (view.shape.size() > 1)
      out << llvm::left_justify(nameRow(view.shape, row),
                                nameRow(view.shape, rows - 1).size());
    for (int64_t column : abridge(columns))
      if (column == kGap)
        out << "  ...";
      else
        out << llvm::right_justify(formatElement(view, row * columns + column),
                                   width + 2);
    out << "\n";
  }
}
