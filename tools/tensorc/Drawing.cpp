//===- Drawing.cpp - An einsum's order as a picture -----------------------===//

#include "tools/tensorc/Drawing.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

#include <array>

using namespace tensorc;

namespace {
/// An operand, or the result of a step.
struct Box {
  std::string title, detail;
  std::vector<int64_t> sources;
  /// The step's multiply-adds, relative to the costliest step's.
  double heat = 0;

  /// From white to orange.
  std::string colour() const {
    return llvm::formatv("#ff{0:x-2}{1:x-2}", int(255 - 90 * heat),
                         int(255 - 190 * heat));
  }
};

struct Place {
  size_t row = 0, depth = 0;
};
} // namespace

/// One for each tensor, so the result's is last.
static std::vector<Box> listBoxes(std::span<const TensorType> operands,
                                  const EinsumSummary &summary) {
  std::vector<Box> boxes;
  for (auto [index, type] : llvm::enumerate(operands))
    boxes.push_back(
        {"", llvm::formatv("operand {0}, {1}", index,
                           toString(TensorType{type.dtype, type.shape}))});
  double costliest = 1;
  for (const EinsumSummary::Step &step : summary.steps)
    costliest = std::max(costliest, step.multiplyAdds);
  for (auto [index, step] : llvm::enumerate(summary.steps)) {
    llvm::StringRef terms = llvm::StringRef(step.expression).split("->").first;
    auto [first, second] = terms.split(',');
    for (auto [tensor, term] :
         llvm::zip(step.operands, std::array{first, second}))
      if (tensor < std::ssize(operands))
        boxes[tensor].title = term;
    Box &box = boxes.emplace_back(
        Box{step.expression, "", step.operands, step.multiplyAdds / costliest});
    llvm::raw_string_ostream(box.detail)
        << llvm::format("step %zu, %.3g multiply-adds, %.3g elements", index,
                        step.multiplyAdds, step.resultElements);
  }
  return boxes;
}

/// Graphviz reads character references too, and besides them backslashes.
static std::string escape(llvm::StringRef text, llvm::StringRef backslash) {
  std::string escaped;
  llvm::raw_string_ostream out(escaped);
  while (!text.empty()) {
    // XML has no way to write these two, which are valid labels.
    if (text.consume_front("\uFFFE") || text.consume_front("\uFFFF"))
      out << "\uFFFD";
    else if (text.consume_front("\\"))
      out << backslash;
    else if (text.consume_front("'"))
      out << "'";
    else
      llvm::printHTMLEscaped(
          std::exchange(text, text.drop_front()).take_front(), out);
  }
  return escaped;
}

static void drawGraphviz(llvm::raw_ostream &out,
                         std::span<const TensorType> operands,
                         const EinsumSummary &summary) {
  out << "digraph einsum {\n  node [shape=box, style=filled, "
         "fontname=monospace];\n";
  std::vector<Box> boxes = listBoxes(operands, summary);
  for (auto [index, box] : llvm::enumerate(boxes)) {
    out << llvm::formatv("  t{0} [label=\"{1}\\n{2}\", fillcolor=\"{3}\"];\n",
                         index, escape(box.title, "\\\\"), box.detail,
                         box.colour());
    for (int64_t source : box.sources)
      out << llvm::formatv("  t{0} -> t{1};\n", source, index);
  }
  out << "}\n";
}

/// A row for each box, below the step that reads it and indented further.
static std::vector<Place> placeBoxes(llvm::ArrayRef<Box> boxes) {
  std::vector<size_t> rows(boxes.size(), 1);
  for (auto [index, box] : llvm::enumerate(boxes))
    for (int64_t source : box.sources)
      rows[index] += rows[source];

  std::vector<Place> places(boxes.size());
  // An empty einsum has no steps, and so its operands form no tree.
  for (auto [index, place] : llvm::enumerate(places))
    place.row = boxes.back().sources.empty() ? index : 0;
  for (size_t index = boxes.size(); index-- > 0;) {
    std::vector<int64_t> sources = boxes[index].sources;
    // The smaller branch first, which keeps the lines short.
    llvm::stable_sort(sources,
                      [&](int64_t a, int64_t b) { return rows[a] < rows[b]; });
    size_t row = places[index].row + 1;
    for (int64_t source : sources)
      places[source] = {std::exchange(row, row + rows[source]),
                        places[index].depth + 1};
  }
  return places;
}

static void drawSvg(llvm::raw_ostream &out,
                    std::span<const TensorType> operands,
                    const EinsumSummary &summary) {
  // In pixels. A column is half of a wide character.
  constexpr size_t kMargin = 8, kIndent = 20, kRow = 28, kHeight = 22,
                   kColumn = 8;
  std::vector<Box> boxes = listBoxes(operands, summary);
  std::vector<Place> places = placeBoxes(boxes);
  auto left = [&](size_t box) { return kMargin + kIndent * places[box].depth; };
  auto top = [&](size_t box) { return kMargin + kRow * places[box].row; };

  std::string shapes;
  size_t right = 0;
  for (auto [index, box] : llvm::enumerate(boxes)) {
    int columns = llvm::sys::unicode::columnWidthUTF8(box.title);
    size_t width = kColumn * ((columns < 0 ? box.title.size() : columns) +
                              box.detail.size() + 3);
    right = std::max(right, left(index) + width);
    for (int64_t source : box.sources)
      shapes += llvm::formatv(
          "<path d='M{0} {1}V{2}H{3}' fill='none' stroke='gray'/>\n",
          left(index) + kIndent / 2, top(index) + kHeight,
          top(source) + kHeight / 2, left(source));
    shapes +=
        llvm::formatv("<rect x='{0}' y='{1}' width='{2}' height='{3}' rx='4' "
                      "fill='{4}' stroke='gray'/>\n",
                      left(index), top(index), width, kHeight, box.colour());
    shapes += llvm::formatv("<text x='{0}' y='{1}'><tspan "
                            "font-weight='bold'>{2}</tspan> {3}</text>\n",
                            left(index) + kColumn, top(index) + kHeight * 3 / 4,
                            escape(box.title, "\\"), box.detail);
  }
  out << llvm::formatv(
             "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' "
             "font-family='monospace' font-size='13' style='background: "
             "white'>\n",
             right + kMargin, kRow * boxes.size() + kMargin)
      << shapes << "</svg>\n";
}

cli::Draw cli::drawingFor(llvm::StringRef path) {
  return llvm::StringSwitch<Draw>(path)
      .EndsWithLower(".svg", drawSvg)
      .EndsWithLower(".dot", drawGraphviz)
      .EndsWithLower(".gv", drawGraphviz)
      .Default(nullptr);
}
