//===- MatrixMarket.cpp - Reading and writing Matrix Market ---------------===//

#include "runtime/Sparse/Operations.h"

#include <algorithm>
#include <charconv>

using namespace tensorc;
using namespace tensorc::sparse;

namespace {
// In the order of the words that Reader::readBanner looks for.
enum class Field { Real, Double, Integer, Complex, Pattern };
enum class Symmetry { General, Symmetric, Skew, Hermitian };

class Reader {
public:
  explicit Reader(std::string_view text) : text(text) {}

  Result<MarketFile> read();

private:
  template <typename... Parts>
  Status fail(const Parts &...parts) const {
    return invalidArgument("line ", std::max<int64_t>(lineNumber, 1), ": ",
                           parts...);
  }
  Status expected(std::string_view what, std::string_view found) const;

  bool nextLine(bool skipComments = true);
  std::string_view nextWord();
  Status endLine();
  Result<int> readChoice(std::initializer_list<std::string_view> choices);
  Result<int64_t> readInteger(const char *what, int64_t least, int64_t most);
  Result<double> readReal();
  Result<Number> readValue();

  Status readBanner();
  Status readSizes();
  Status readEntry();
  void add(int64_t row, int64_t column, Number value);

  /// What has not been read of the file, and of the current line.
  std::string_view text, line;
  int64_t lineNumber = 0;

  bool isArray = false;
  Field field = Field::Real;
  Symmetry symmetry = Symmetry::General;
  int64_t listed = 0;
  /// Where an array's next element goes.
  int64_t nextRow = 0, nextColumn = 0;
  /// Whether a symmetric file lists the lower triangle, once that is known.
  std::optional<bool> listsLower;
  Stored matrix{{Format::Coo}};
};
} // namespace

static constexpr std::string_view kSpace = " \t\f\v";

Status Reader::expected(std::string_view what, std::string_view found) const {
  if (found.empty())
    return fail("expected ", what, ", but the line ends");
  // A no-break space, say, would look like what was expected.
  std::ostringstream shown;
  for (unsigned char byte : found.substr(0, 40)) {
    if (byte < ' ' || byte > '~')
      shown << "\\x" << std::hex << byte / 16 << byte % 16;
    else
      shown << byte;
  }
  return fail("expected ", what, ", but found '", shown.str(), "'");
}

bool Reader::nextLine(bool skipComments) {
  while (!text.empty()) {
    auto ends = [](char c) { return c == '\n' || c == '\r'; };
    line = {text.begin(), std::ranges::find_if(text, ends)};
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
    ++lineNumber;
    if (skipComments)
      line = line.substr(0, line.find('%'));
    if (line.find_first_not_of(kSpace) != std::string_view::npos)
      return true;
  }
  return false;
}

std::string_view Reader::nextWord() {
  line.remove_prefix(std::min(line.find_first_not_of(kSpace), line.size()));
  std::string_view word = line.substr(0, line.find_first_of(kSpace));
  line.remove_prefix(word.size());
  return word;
}

Status Reader::endLine() {
  std::string_view word = nextWord();
  return word.empty() ? Status() : expected("the end of the line", word);
}

Result<int>
Reader::readChoice(std::initializer_list<std::string_view> choices) {
  std::string_view word = nextWord();
  auto fold = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  std::string names;
  for (const std::string_view &choice : choices) {
    if (std::ranges::equal(word, choice, {}, fold, fold))
      return static_cast<int>(&choice - choices.begin());
    names.append(names.empty() ? "" : " or ").append(choice);
  }
  return expected(names, word);
}

/// Whether the whole word is a number that `T` holds.
template <typename T>
static bool parse(std::string_view word, T &number) {
  if (word.starts_with('+') && !word.starts_with("+-"))
    word.remove_prefix(1);
  auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc() && end == word.end();
}

Result<int64_t> Reader::readInteger(const char *what, int64_t least,
                                    int64_t most) {
  std::string_view word = nextWord();
  int64_t number = 0;
  if (!parse(word, number) || number < least || number > most)
    return expected(what + (" from " + std::to_string(least)) + " to " +
                        std::to_string(most),
                    word);
  return number;
}

Result<double> Reader::readReal() {
  std::string_view word = nextWord();
  double number = 0;
  if (parse(word, number))
    return number;
  // Fortran writes 1.5D+03.
  std::string respelled(word);
  std::ranges::replace_if(
      respelled, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  if (parse(respelled, number))
    return number;
  return expected("a number in the range of f64", word);
}

Result<Number> Reader::readValue() {
  if (field == Field::Pattern)
    return Number(1);
  if (field == Field::Integer) {
    constexpr int64_t exact = int64_t(1) << 53;
    TC_TRY_LET(number, readInteger("an integer", -exact, exact));
    return Number(number);
  }
  TC_TRY_LET(real, readReal());
  TC_TRY_LET(imaginary, field == Field::Complex ? readReal() : 0.0);
  return Number(real, imaginary);
}

Status Reader::readBanner() {
  constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(byteOrderMark))
    text.remove_prefix(byteOrderMark.size());
  if (!nextLine(/*skipComments=*/false))
    return fail("the file is empty");
  TC_TRY(readChoice({"%%MatrixMarket"}).status());
  TC_TRY(readChoice({"matrix"}).status());
  TC_TRY_LET(layout, readChoice({"coordinate", "array"}));
  TC_TRY_LET(kind,
             readChoice({"real", "double", "integer", "complex", "pattern"}));
  TC_TRY_LET(mirror, readChoice({"general", "symmetric", "skew-symmetric",
                                 "hermitian"}));
  isArray = layout == 1;
  field = static_cast<Field>(kind);
  symmetry = static_cast<Symmetry>(mirror);
  if (isArray && field == Field::Pattern)
    return fail("an array has values, so it cannot be a pattern");
  return endLine();
}

Status Reader::readSizes() {
  if (!nextLine())
    return fail("the file ends before the sizes of the matrix");
  int64_t most = isArray ? INT32_MAX : int64_t(1) << 48;
  TC_TRY_LET(rows, readInteger("a count of rows", 0, most));
  TC_TRY_LET(columns, readInteger("a count of columns", 0, most));
  bool isMirrored = symmetry != Symmetry::General;
  if (isMirrored && rows != columns)
    return fail("a matrix with symmetry must be square, but this one has ",
                rows, " rows and ", columns, " columns");
  if (isArray) {
    nextRow = symmetry == Symmetry::Skew;
    listed =
        isMirrored ? rows * (rows + 1) / 2 - nextRow * rows : rows * columns;
  } else {
    TC_TRY_LET(count, readInteger("a count of entries", 0, most));
    listed = count;
  }
  TC_TRY(endLine());

  // A wrong count must not take more memory than the text can fill.
  matrix.entries =
      std::min(listed, std::ssize(text) / 2 + 1) * (isMirrored ? 2 : 1);
  matrix.shape = {rows, columns};
  matrix.dtype = field == Field::Complex ? DType::C128 : DType::F64;
  matrix.indexType = indexTypeFor(std::max({rows, columns, matrix.entries}));
  for (int array = 0; array < Stored::kArrays; ++array) {
    TC_TRY_LET(block, Context().allocate(matrix.bytes(array)));
    matrix.hold(array, std::move(block));
  }
  matrix.entries = 0;
  return {};
}

void Reader::add(int64_t row, int64_t column, Number value) {
  matrix.setIndex(0, matrix.entries, row);
  matrix.setIndex(1, matrix.entries, column);
  store(matrix.dtype, matrix.values, matrix.entries++, value);
}

Status Reader::readEntry() {
  int64_t i = nextRow, j = nextColumn;
  if (!isArray) {
    TC_TRY_LET(row, readInteger("a row", 1, matrix.shape[0]));
    TC_TRY_LET(column, readInteger("a column", 1, matrix.shape[1]));
    i = row - 1;
    j = column - 1;
  } else if (++nextRow == matrix.shape[0]) {
    ++nextColumn;
    nextRow = symmetry == Symmetry::General
                  ? 0
                  : nextColumn + (symmetry == Symmetry::Skew);
  }
  TC_TRY_LET(value, readValue());
  TC_TRY(endLine());
  add(i, j, value);
  if (symmetry == Symmetry::Skew && i == j && value != 0.0)
    return fail("a skew-symmetric matrix has zeros on its diagonal");
  if (symmetry == Symmetry::General || i == j)
    return {};
  if (listsLower.value_or(i > j) != (i > j))
    return fail("a matrix with symmetry lists one triangle, but this entry is "
                "in the other");
  listsLower = i > j;
  add(j, i,
      symmetry == Symmetry::Symmetric ? value
      : symmetry == Symmetry::Skew    ? -value
                                      : std::conj(value));
  return {};
}

Result<MarketFile> Reader::read() {
  TC_TRY(readBanner());
  TC_TRY(readSizes());
  for (int64_t count = 0; count < listed; ++count) {
    if (!nextLine())
      return fail("the file ends after ", count, " of its ", listed,
                  " entries");
    TC_TRY(readEntry());
  }
  if (nextLine())
    return fail("the file has more than the ", listed,
                " entries that it declares");
  Context context;
  TC_TRY_LET(csr, release(context, arrange(context, matrix, Format::Csr)));
  return MarketFile{csr, isArray};
}

Result<MarketFile> sparse::readMatrixMarket(std::string_view text) {
  return Reader(text).read();
}

/// The shortest spelling that reads back exactly.
template <typename T>
static void append(std::string &text, T number, char separator) {
  char digits[32];
  text.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
  text += separator;
}

static void appendValue(std::string &text, DType dtype, Number value) {
  append(text, value.real(), isComplex(dtype) ? ' ' : '\n');
  if (isComplex(dtype))
    append(text, value.imag(), '\n');
}

static Result<std::string> startFile(const char *layout, DType dtype,
                                     Device device, int64_t rows,
                                     int64_t columns, char separator) {
  if (device.kind != Device::Host)
    return invalidArgument("only a matrix in host memory can be written");
  std::string text = std::string("%%MatrixMarket matrix ") + layout +
                     (isComplex(dtype) ? " complex" : " real") + " general\n";
  append(text, rows, ' ');
  append(text, columns, separator);
  return text;
}

Result<std::string> sparse::writeMatrixMarket(const Matrix &matrix) {
  const Stored &a = Stored::of(matrix);
  TC_TRY_LET(text, startFile("coordinate", a.dtype, a.device, a.shape[0],
                             a.shape[1], ' '));
  append(text, a.entries, '\n');
  a.forEach([&](int64_t row, int64_t column, int64_t position) {
    append(text, row + 1, ' ');
    append(text, column + 1, ' ');
    appendValue(text, a.dtype, a.value(position));
  });
  return std::move(text);
}

Result<std::string> sparse::writeMatrixMarket(const TensorView &view) {
  TC_TRY_LET(x, Dense::of(view, "a Matrix Market array"));
  TC_TRY_LET(text,
             startFile("array", x.dtype, view.device, x.rows, x.columns, '\n'));
  for (int64_t column = 0; column < x.columns; ++column)
    for (int64_t row = 0; row < x.rows; ++row)
      appendValue(text, x.dtype, load(x.dtype, x.data, x.offset(row, column)));
  return std::move(text);
}
