//===- Subscripts.cpp - The reference's reading of an einsum --------------===//

#include "tools/Reference/Subscripts.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::reference;

std::vector<Term> reference::splitInputs(std::string_view expression) {
  std::vector<Term> terms(1);
  for (char byte : expression.substr(0, expression.find("->"))) {
    Term &term = terms.back();
    bool continuesLabel = (byte & 0xc0) == 0x80 && !term.empty();
    bool continuesDots = byte == '.' && !term.empty() && term.back()[0] == '.';
    if (byte == ',')
      terms.emplace_back();
    else if (continuesLabel || continuesDots)
      term.back() += byte;
    else if (byte != ' ' && byte != '(' && byte != ')')
      term.emplace_back(1, byte);
  }
  return terms;
}

/// Ellipses align on the right, so their axes are numbered from there.
static void expandEllipsis(Term &term, size_t axes) {
  auto position = std::find(term.begin(), term.end(), "...");
  if (position == term.end())
    return;
  position = term.erase(position);
  for (size_t axis = 0; axis < axes; ++axis)
    position = term.insert(position, "." + std::to_string(axis));
}

static Term implicitOutput(const std::vector<Term> &inputs) {
  std::map<Label, int> uses;
  for (const Term &term : inputs)
    for (const Label &label : term)
      ++uses[label];
  Term output = {"..."};
  for (const auto &[label, count] : uses)
    if (count == 1 && label != "...")
      output.push_back(label);
  return output;
}

Subscripts::Subscripts(std::string_view expression,
                       std::span<const TensorView> operands)
    : inputs(splitInputs(expression)) {
  size_t arrow = expression.find("->");
  output = arrow == std::string_view::npos
               ? implicitOutput(inputs)
               : splitInputs(expression.substr(arrow + 2)).front();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Shape &shape = operands[i].shape;
    expandEllipsis(inputs[i], shape.size() + 1 - inputs[i].size());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      int64_t &extent = extents.emplace(inputs[i][axis], 1).first->second;
      if (shape[axis] != 1)
        extent = shape[axis];
    }
  }
  expandEllipsis(output, std::count_if(extents.begin(), extents.end(),
                                       [](const auto &entry) {
                                         return entry.first[0] == '.';
                                       }));
}

Shape Subscripts::shapeOf(const Term &term) const {
  Shape shape;
  shape.reserve(term.size());
  for (const Label &label : term)
    shape.push_back(extents.at(label));
  return shape;
}

int64_t reference::strideOf(const Label &label, const Term &term,
                            const TensorView &view) {
  Shape strides = stridesOf(view);
  int64_t stride = 0;
  for (size_t axis = 0; axis < term.size(); ++axis)
    if (term[axis] == label && view.shape[axis] != 1)
      stride += strides[axis];
  return stride;
}
