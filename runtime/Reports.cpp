//===- Reports.cpp - What kernels print and assert ------------------------===//

#include "runtime/Reports.h"

#include "runtime/Errors.h"
#include "runtime/KernelCall.h"
#include "runtime/Layout.h"
#include "runtime/Scalars.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <iomanip>

using namespace tensorc;
using namespace tensorc::runtime;

namespace {
struct Stamp {
  explicit Stamp(uint64_t bits)
      : program(bits >> (Reports::kSiteBits + Reports::kElementBits)),
        site((bits >> Reports::kElementBits) % (1 << Reports::kSiteBits)),
        element(bits % (1 << Reports::kElementBits)) {}

  uint64_t program;
  uint64_t site;
  uint64_t element;
};

struct Record {
  uint64_t program = 0;
  const ReportSite *site = nullptr;
  std::span<const uint64_t> elements;
};

/// The extents of the grid.
using Extents = std::array<int32_t, kGridAxes>;
} // namespace

size_t Reports::bytes() const {
  bool prints = std::ranges::any_of(sites, [](const ReportSite &site) {
    return site.kind != ReportSite::Assertion;
  });
  return sizeof(uint64_t) * (kHeaderWords + (prints ? kRecordWords : 0));
}

size_t Reports::usedWords(std::span<const uint64_t> header) const {
  return kHeaderWords +
         std::min<size_t>(header[kCountWord],
                          bytes() / sizeof(uint64_t) - kHeaderWords);
}

static std::string spellTuple(std::span<const int64_t> numbers) {
  std::string text = formatList(numbers);
  text.front() = '(';
  text.back() = ')';
  return text;
}

static std::string spellProgram(uint64_t program, const Extents &grid) {
  std::array<int64_t, kGridAxes> place;
  for (size_t axis = 0; axis < kGridAxes; program /= grid[axis++])
    place[axis] = program % grid[axis];
  return spellTuple(place);
}

static std::string spellIndex(uint64_t element,
                              std::span<const int64_t> shape) {
  std::vector<int64_t> index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; element /= shape[axis])
    index[axis] = element % shape[axis];
  return spellTuple(index);
}

/// A float has the fewest digits that tell it from the other f32 or f64.
static void printElement(std::ostream &out, const ReportSite &site,
                         uint64_t bits) {
  if (site.kind == ReportSite::Hexadecimal) {
    out << "0x" << std::hex << std::setfill('0')
        << std::setw(2 * byteWidth(site.dtype)) << bits << std::dec;
    return;
  }
  Scalar number = loadScalar(site.dtype, &bits);
  const auto *real = std::get_if<double>(&number.value());
  if (!real) {
    out << spell(number);
    return;
  }
  std::array<char, 32> digits = {};
  if (site.dtype == DType::F64)
    std::to_chars(digits.begin(), digits.end(), *real);
  else
    std::to_chars(digits.begin(), digits.end(), static_cast<float>(*real));
  out << digits.data();
}

static void print(const Record &record, const Extents &grid) {
  const ReportSite &site = *record.site;
  std::string program = "pid " + spellProgram(record.program, grid);
  std::ostringstream lines;
  if (site.kind == ReportSite::Text)
    lines << program << ' ' << site.text << '\n';
  for (size_t element = 0; element < record.elements.size(); ++element) {
    lines << program << " idx " << spellIndex(element, site.shape) << ' '
          << site.text;
    printElement(lines, site, record.elements[element]);
    lines << '\n';
  }
  std::fwrite(lines.view().data(), 1, lines.view().size(), stdout);
}

/// Takes the whole records off the front of `words`. A kernel that strays from
/// its arrays can have written anything there.
static std::vector<Record> takeRecords(std::span<const uint64_t> &words,
                                       std::span<const ReportSite> sites) {
  std::vector<Record> records;
  while (!words.empty() && Stamp(words[0]).site < sites.size()) {
    Stamp stamp(words[0]);
    const ReportSite &site = sites[stamp.site];
    size_t count =
        site.kind == ReportSite::Text ? 0 : *elementCount(site.shape);
    if (count >= words.size())
      break;
    records.push_back({stamp.program, &site, words.subspan(1, count)});
    words = words.subspan(1 + count);
  }
  return records;
}

static void printAll(const Reports &reports, std::span<const uint64_t> words,
                     const Extents &grid) {
  std::span<const uint64_t> rest = words.subspan(Reports::kHeaderWords);
  std::vector<Record> records = takeRecords(rest, reports.sites);
  std::ranges::stable_sort(records, {}, &Record::program);
  for (const Record &record : records)
    print(record, grid);
  if (words[Reports::kCountWord] > Reports::kRecordWords)
    std::printf("the rest is lost: one launch may print about %lld values\n",
                static_cast<long long>(Reports::kRecordWords));
  std::fflush(stdout);
}

Status Reports::deliver(std::span<const uint64_t> words,
                        void **arguments) const {
  Extents grid;
  for (size_t axis = 0; axis < kGridAxes; ++axis)
    std::memcpy(&grid[axis], arguments[parameter + 1 + axis], sizeof(int32_t));
  if (std::ranges::min(grid) < 1)
    return invalidArgument("kernel '", name, "' ran on an empty grid");
  if (words[kCountWord] != 0)
    printAll(*this, words, grid);
  if (words[kFailureWord] == 0)
    return {};

  Stamp stamp(~words[kFailureWord]);
  if (stamp.site >= sites.size())
    return makeError(ErrorCode::DeviceFault, "kernel '", name,
                     "' wrote outside its arrays");
  const ReportSite &site = sites[stamp.site];
  return makeError(
      ErrorCode::DeviceFault, site.location, site.location.empty() ? "" : ": ",
      "assertion failed in kernel '", name, "', program ",
      spellProgram(stamp.program, grid), site.shape.empty() ? "" : ", element ",
      site.shape.empty() ? "" : spellIndex(stamp.element, site.shape),
      site.text.empty() ? "" : ": ", site.text);
}

Status runtime::verifyReports(const Reports &reports, size_t parameters) {
  if (reports.parameter < 0 || reports.parameter + 1 + kGridAxes != parameters)
    return invalidArgument("the reports go to parameter ", reports.parameter,
                           " of ", parameters,
                           ", but must be just before the grid");
  for (const ReportSite &site : reports.sites) {
    TC_TRY(validate({site.dtype, site.shape}, "a reported value"));
    int64_t count = *elementCount(site.shape);
    if (site.kind > ReportSite::Hexadecimal || count < 1 ||
        count > 1 << Reports::kElementBits ||
        byteWidth(site.dtype) > sizeof(uint64_t))
      return invalidArgument("no kernel can report ",
                             toString(TensorType{site.dtype, site.shape}),
                             " in the manner ", int{site.kind});
  }
  return {};
}
