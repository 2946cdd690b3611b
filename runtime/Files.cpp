//===- Files.cpp - Reading files that may have no end ---------------------===//

#include "runtime/Files.h"

#include "runtime/Errors.h"
#include "runtime/InputLimits.h"

#include <array>
#include <cstdio>
#include <memory>
#include <sys/stat.h>
#include <system_error>

using namespace tensorc;
using namespace tensorc::runtime;

static Status cannotRead(const std::string &path) {
  return invalidArgument("cannot read ", path, ": ",
                         std::generic_category().message(errno));
}

static Result<std::string> readStream(FILE *file, const std::string &path,
                                      size_t limit,
                                      std::string_view signature) {
  // The size of anything but a regular file is zero.
  struct stat facts = {};
  fstat(fileno(file), &facts);
  TC_TRY(checkLimit(path, facts.st_size, "bytes", limit));

  std::string bytes;
  std::array<char, 16384> chunk;
  do {
    size_t count = std::fread(chunk.data(), 1, chunk.size(), file);
    if (std::ferror(file))
      return cannotRead(path);
    if (count > limit - bytes.size())
      return invalidArgument(path, " goes on past the limit of ", limit,
                             " bytes");
    bytes.append(chunk.data(), count);
    if (!bytes.starts_with(signature))
      break;
    if (std::cmp_less(bytes.capacity(), facts.st_size))
      bytes.reserve(facts.st_size);
  } while (!std::feof(file));
  return bytes;
}

Result<std::string> runtime::readFile(const std::string &path, size_t limit,
                                      std::string_view signature) {
  std::unique_ptr<FILE, int (*)(FILE *)> file(std::fopen(path.c_str(), "rbe"),
                                              std::fclose);
  return file ? readStream(file.get(), path, limit, signature)
              : cannotRead(path);
}

Result<std::string> runtime::readText(const std::string &path, size_t limit) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  TC_TRY_LET(text, path == "-" ? readStream(stdin, "<stdin>", limit, {})
                               : readFile(path, limit));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    return invalidArgument(path, " is in UTF-16; save it as UTF-8");
  if (text.starts_with(kByteOrderMark))
    text.erase(0, kByteOrderMark.size());
  return std::move(text);
}
