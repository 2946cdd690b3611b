//===- ModuleHeader.cpp - What precedes a module's body -------------------===//

#include "runtime/ModuleHeader.h"

#include "runtime/Errors.h"
#include "runtime/ModuleFormat.h"

#include <array>
#include <bit>
#include <cstring>

using namespace tensorc;
using namespace tensorc::runtime;

namespace {
struct Header {
  std::array<char, kModuleMagic.size()> magic;
  uint32_t version;
  uint32_t checksum;
  uint64_t length;
};
} // namespace

static_assert(sizeof(Header) == 24 &&
              std::endian::native == std::endian::little);

/// Row n holds the remainder of each byte when n zero bytes follow it.
static constexpr auto kCrcTables = [] {
  constexpr uint32_t kCastagnoli = 0x82f63b78;
  std::array<std::array<uint32_t, 256>, 8> tables = {};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t remainder = byte;
    for (auto &table : tables) {
      for (int bit = 0; bit < 8; ++bit)
        remainder = remainder >> 1 ^ (remainder & 1 ? kCastagnoli : 0);
      table[byte] = remainder;
    }
  }
  return tables;
}();

static uint32_t crc32c(std::string_view bytes) {
  uint32_t crc = ~0u;
  for (uint64_t word = 0; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::memcpy(&word, bytes.data(), 8);
    word ^= crc;
    crc = 0;
    for (int i = 0; i < 8; ++i)
      crc ^= kCrcTables[7 - i][word >> 8 * i & 0xff];
  }
  for (unsigned char byte : bytes)
    crc = crc >> 8 ^ kCrcTables[0][(crc ^ byte) & 0xff];
  return ~crc;
}

std::string runtime::addModuleHeader(std::string_view body, uint32_t version) {
  Header header{{}, version, crc32c(body), body.size()};
  kModuleMagic.copy(header.magic.data(), kModuleMagic.size());
  return std::string(reinterpret_cast<const char *>(&header), sizeof(header))
      .append(body);
}

Result<std::string_view> runtime::stripModuleHeader(std::string_view file) {
  if (!kModuleMagic.starts_with(file.substr(0, kModuleMagic.size())))
    return invalidArgument("not a tensorc module: it does not begin with the "
                           "signature of a .tcm file");
  if (file.size() < sizeof(Header))
    return invalidArgument("the module is truncated: it has ", file.size(),
                           " bytes, but its header alone takes ",
                           sizeof(Header));
  Header header;
  std::memcpy(&header, file.data(), sizeof(header));
  if (header.version == 0)
    return invalidArgument("the module is damaged: its format version is 0");
  if (header.version > kModuleFormatVersion)
    return invalidArgument("the module needs a newer tensorc: its format "
                           "version is ",
                           header.version, ", but this release reads up to ",
                           kModuleFormatVersion);

  std::string_view body = file.substr(sizeof(header));
  if (body.size() != header.length)
    return invalidArgument(
        "the module is ", body.size() < header.length ? "truncated" : "damaged",
        ": its body should have ", header.length, " bytes, but has ",
        body.size());
  if (uint32_t checksum = crc32c(body); checksum != header.checksum)
    return invalidArgument("the module is damaged: its checksum should be ",
                           std::hex, header.checksum, ", but is ", checksum);
  return body;
}
