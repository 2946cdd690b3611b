//===- Npy.cpp - NumPy's file format --------------------------------------===//

#include "tools/tensorc/Npy.h"

#include "runtime/Errors.h"
#include "runtime/InputLimits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/Regex.h"

#include <iomanip>

using namespace tensorc;
using namespace tensorc::cli;
using llvm::StringRef;

/// NumPy's name for a type, without the byte order. It saves bf16 and f8e4m3,
/// which the ml_dtypes package lends it, as opaque bytes.
static std::string typeCode(DType dtype) {
  char kind = "biufc"[static_cast<int>(reference::kindOf(dtype))];
  bool isOpaque = dtype == DType::BF16 || dtype == DType::F8E4M3;
  return (isOpaque ? 'V' : kind) + std::to_string(byteWidth(dtype));
}

/// NumPy saves f8e5m2 as f1, but loads it only by this name.
constexpr llvm::StringLiteral kE5M2Name = "float8_e5m2";

static Result<DType> parseTypeCode(StringRef code) {
  if (code == kE5M2Name)
    return DType::F8E5M2;
  for (DType dtype : reference::kFp8Types)
    if (code == typeCode(dtype))
      return dtype;
  for (DType dtype : reference::kDTypes)
    if (code == typeCode(dtype))
      return dtype;
  const char *what = "elements";
  if (code.starts_with("O"))
    what = "pickled objects";
  else if (code.starts_with("U") || code.starts_with("S"))
    what = "strings";
  return invalidArgument("holds ", what, " of type '", code.str(),
                         "'; expected bool, integers, or real or complex "
                         "numbers with parts of up to 64 bits");
}

/// The text of one entry in the header's Python dictionary.
static std::optional<StringRef> findEntry(StringRef header, StringRef key,
                                          StringRef pattern) {
  llvm::SmallVector<StringRef> groups;
  if (!llvm::Regex(("['\"]" + key + "['\"] *: *" + pattern).str())
           .match(header, &groups))
    return std::nullopt;
  return groups[1];
}

static Result<NpyContents> parseHeader(StringRef header) {
  if (findEntry(header, "descr", "(\\[)"))
    return invalidArgument("holds a structured array; save one field of it");
  auto descr = findEntry(header, "descr", "['\"]([^'\"]+)['\"]");
  auto fortran = findEntry(header, "fortran_order", "(True|False)");
  auto shape = findEntry(header, "shape", "\\(([^)]*)\\)");
  if (!descr || !fortran || !shape)
    return invalidArgument("has a damaged header; expected the keys descr, "
                           "fortran_order and shape");

  TC_TRY_LET(dtype, parseTypeCode(descr->ltrim("<>|=")));
  NpyContents contents{{dtype}, descr->starts_with(">")};
  llvm::SmallVector<StringRef> extents;
  // Python 2 put an L after long integers.
  llvm::SplitString(*shape, extents, ", L");
  TC_TRY(runtime::checkRank("holds an array that", extents.size()));
  for (StringRef text : extents) {
    int64_t &extent = contents.type.shape.emplace_back();
    if (!llvm::to_integer(text, extent, 10) || extent < 0)
      return invalidArgument("has a damaged header; its shape is (",
                             shape->str(), ")");
  }
  // The strides of an empty array must not overflow either.
  TensorType filled = contents.type;
  std::ranges::replace(filled.shape, 0, 1);
  if (reference::footprint(filled) >= 0x1p63)
    return invalidArgument("has the shape (", shape->str(),
                           "), whose strides overflow 64 bits");
  if (*fortran == "True") {
    uint64_t stride = 1;
    for (int64_t extent : contents.type.shape)
      contents.type.strides.push_back(std::exchange(stride, stride * extent));
  }
  return contents;
}

/// Removes the preamble and the header from `bytes`, and returns the header.
static Result<StringRef> takeHeader(StringRef &bytes) {
  if (bytes.starts_with("PK"))
    return invalidArgument(
        "is a zip archive, such as .npz; unzip it to get its .npy files");
  if (bytes.empty())
    return invalidArgument("is empty");
  if (!kNpyMagic.starts_with(bytes.take_front(kNpyMagic.size())))
    return invalidArgument("is not a .npy file, which starts with \\x93NUMPY");
  Status truncated = invalidArgument("is truncated within its header");
  if (bytes.size() < 12)
    return truncated;
  int version = static_cast<uint8_t>(bytes[6]);
  if (version < 1 || version > 3)
    return invalidArgument("has format version ", version,
                           "; expected 1, 2 or 3");
  size_t start = version == 1 ? 10 : 12;
  size_t length = version == 1
                      ? llvm::support::endian::read16le(bytes.data() + 8)
                      : llvm::support::endian::read32le(bytes.data() + 8);
  if (length > runtime::kMaxNpyHeaderBytes)
    return invalidArgument("has a header of ", length,
                           " bytes, but the limit is ",
                           runtime::kMaxNpyHeaderBytes);
  if (bytes.size() < start + length)
    return truncated;
  return std::exchange(bytes, bytes.drop_front(start + length))
      .substr(start, length);
}

Result<NpyContents> cli::parseNpy(StringRef bytes) {
  TC_TRY_LET(header, takeHeader(bytes));
  TC_TRY_LET(contents, parseHeader(header));
  TensorType dense{contents.type.dtype, contents.type.shape};
  if (double needed = reference::footprint(dense); needed > bytes.size())
    return invalidArgument("is truncated: ", toString(dense), " takes ",
                           std::setprecision(20), needed, " bytes, but ",
                           bytes.size(), " follow the header");
  contents.data = bytes.data();
  return contents;
}

Result<reference::Array> cli::readElements(const NpyContents &contents) {
  DType dtype = contents.type.dtype;
  TC_TRY_LET(array, reference::Array::allocate(contents.type));
  auto *bytes = static_cast<char *>(array.view().data);
  size_t size = reference::footprint(contents.type);
  std::copy_n(contents.data, size, bytes);
  size_t width = byteWidth(reference::partOf(dtype));
  if (contents.bigEndian)
    for (size_t i = 0; i < size; i += width)
      std::reverse(bytes + i, bytes + i + width);
  if (dtype == DType::Bool)
    std::replace_if(bytes, bytes + size, [](char x) { return x != 0; }, 1);
  return std::move(array);
}

void cli::writeNpy(llvm::raw_ostream &out, const TensorView &view) {
  std::string header = "{'descr': '";
  if (view.dtype == DType::F8E5M2)
    header += kE5M2Name;
  else
    header += (byteWidth(view.dtype) == 1 ? "|" : "<") + typeCode(view.dtype);
  header += "', 'fortran_order': False, 'shape': (";
  for (int64_t extent : view.shape)
    header += std::to_string(extent) + ",";
  header += "), }";

  // The elements start at a multiple of 64 bytes. The header of any rank up to
  // the limit fits version 1.
  constexpr size_t kPreamble = 10;
  header.resize(llvm::alignTo(kPreamble + header.size() + 1, 64) - kPreamble,
                ' ');
  header.back() = '\n';
  out << kNpyMagic << '\1' << '\0';
  llvm::support::endian::write<uint16_t>(out, header.size(),
                                         llvm::endianness::little);
  out << header;
  out.write(static_cast<const char *>(view.data),
            reference::countElements(view.shape) * byteWidth(view.dtype));
}
