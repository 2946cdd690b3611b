//===- Network.cpp - Subscripts bound to shapes ---------------------------===//

#include "lib/Einsum/Network.h"

#include "lib/Einsum/Characters.h"
#include "runtime/Errors.h"
#include "runtime/InputLimits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace tensorc;
using namespace tensorc::notation;

/// Elements have up to 16 bytes, and offsets are signed 64-bit numbers.
static constexpr int kMaxElementsLog2 = 58;

bool Network::isEmpty() const { return llvm::is_contained(extents, 0); }

std::vector<int64_t> Network::shapeOf(llvm::ArrayRef<Mode> modes) const {
  std::vector<int64_t> shape;
  shape.reserve(modes.size());
  for (Mode mode : modes)
    shape.push_back(extents[mode]);
  return shape;
}

double Network::sizeOf(llvm::ArrayRef<Mode> modes) const {
  double size = 1;
  for (Mode mode : modes)
    size = std::min(size * extents[mode], 1e280);
  return size;
}

std::string Network::spell(llvm::ArrayRef<Modes> operands,
                           llvm::ArrayRef<Mode> result) const {
  auto spellTerm = [&](llvm::ArrayRef<Mode> modes) {
    std::string term;
    for (Mode mode : modes)
      term += toUtf8(letters[mode]);
    return term;
  };
  return llvm::join(llvm::map_to_vector(operands, spellTerm), ",") + "->" +
         spellTerm(result);
}

std::string notation::formatTuple(llvm::ArrayRef<int64_t> numbers) {
  return "(" + llvm::join(llvm::map_to_vector(numbers, formatExtent), ", ") +
         ")";
}

Modes notation::toSet(Modes modes) {
  llvm::sort(modes);
  modes.erase(llvm::unique(modes), modes.end());
  return modes;
}

Status notation::checkShape(Shape shape, std::string_view owner) {
  int64_t room = int64_t{1} << kMaxElementsLog2;
  for (int64_t extent : shape) {
    if (extent < 0 && extent != kDynamic)
      return invalidArgument(owner, " has a negative extent in its shape ",
                             formatTuple(shape));
    // An empty tensor's strides must not overflow either.
    room /= std::max<int64_t>(extent, 1);
  }
  if (room == 0)
    return makeError(ErrorCode::OutOfMemory, owner,
                     " is too large for memory: its shape ", formatTuple(shape),
                     " spans more than 2^", kMaxElementsLog2, " elements");
  return {};
}

static std::string count(size_t number, std::string_view one,
                         std::string_view many) {
  return std::to_string(number) + " " + std::string(number == 1 ? one : many);
}

/// Replaces an ellipsis by one label for each of its axes. They count down
/// from kEllipsis at the last axis, which aligns all ellipses on the right.
static Term expandEllipsis(const Term &term, size_t axes) {
  Term expanded;
  for (Label label : term) {
    if (label != kEllipsis) {
      expanded.push_back(label);
      continue;
    }
    for (Label axis = axes - 1; axis >= 0; --axis)
      expanded.push_back(kEllipsis - axis);
  }
  return expanded;
}

namespace {
class Binder {
public:
  Binder(const Subscripts &subscripts, llvm::ArrayRef<Shape> shapes)
      : subscripts(subscripts), shapes(shapes) {}

  Result<Network> bind();

private:
  struct Binding {
    int64_t extent = 1;
    /// The operand that gave the extent.
    size_t source = 0;
    char32_t letter = 0;
    std::optional<Mode> mode;
  };

  Status expandInput(size_t operand);
  Status bindExtents(size_t operand);
  Status chooseLetters();
  Modes assignModes(const Term &term, Shape shape);
  Mode addMode(char32_t letter, int64_t extent);
  std::string describe(Label label) const;

  const Subscripts &subscripts;
  llvm::ArrayRef<Shape> shapes;
  std::vector<Term> inputs;
  size_t ellipsisAxes = 0;
  std::map<Label, Binding> bindings;
  Network network;
};
} // namespace

std::string Binder::describe(Label label) const {
  if (label < 0)
    return "axis " + std::to_string(label) + " of '...'";
  return "label " + subscripts.describe(label);
}

Status Binder::expandInput(size_t operand) {
  const Term &term = subscripts.inputs[operand];
  Shape shape = shapes[operand];
  std::string name = "operand " + std::to_string(operand);
  bool hasEllipsis = llvm::is_contained(term, kEllipsis);
  size_t named = term.size() - hasEllipsis;
  TC_TRY(runtime::checkRank(name, std::max(shape.size(), named)));
  TC_TRY(checkShape(shape, name));
  if (hasEllipsis ? shape.size() < named : shape.size() != named)
    return invalidArgument(
        "operand ", operand, " has ", count(shape.size(), "axis", "axes"),
        ", of shape ", formatTuple(shape), ", but its term ",
        subscripts.describe(term), " has ", count(named, "label", "labels"));
  inputs.push_back(expandEllipsis(term, shape.size() - named));
  ellipsisAxes = std::max(ellipsisAxes, shape.size() - named);
  return {};
}

/// A dynamic extent agrees with any but 1, which broadcasts.
static bool mayBeEqual(int64_t a, int64_t b) {
  return a == b || (std::min(a, b) == kDynamic && std::max(a, b) != 1);
}

Status Binder::bindExtents(size_t operand) {
  std::map<Label, int64_t> own;
  for (auto [label, extent] : llvm::zip(inputs[operand], shapes[operand])) {
    int64_t first = own.try_emplace(label, extent).first->second;
    if (!mayBeEqual(first, extent))
      return invalidArgument(describe(label), " has extents ",
                             formatExtent(first), " and ", formatExtent(extent),
                             " in operand ", operand,
                             ", but a diagonal needs equal extents");
    Binding &binding = bindings[label];
    if (binding.extent == 1 || (binding.extent == kDynamic && extent != 1))
      binding = {extent, operand};
    else if (extent != 1 && !mayBeEqual(extent, binding.extent))
      return invalidArgument(describe(label), " has extent ", binding.extent,
                             " in operand ", binding.source, " but extent ",
                             extent, " in operand ", operand);
  }
  return {};
}

Status Binder::chooseLetters() {
  auto isLetter = [&](Label label) {
    return !subscripts.hasIntegerLabels && label >= 0;
  };
  std::optional<char32_t> unused = U'a';
  for (auto &[label, binding] : bindings) {
    if (isLetter(label)) {
      binding.letter = label;
      continue;
    }
    while (unused && isLetter(*unused) && bindings.contains(*unused))
      unused = nextLetter(*unused);
    if (!unused)
      return invalidArgument("the einsum has ", bindings.size(),
                             " labels, more than Unicode has letters");
    binding.letter = *unused;
    unused = nextLetter(*unused);
  }
  return {};
}

Mode Binder::addMode(char32_t letter, int64_t extent) {
  network.letters.push_back(letter);
  network.extents.push_back(extent);
  return network.extents.size() - 1;
}

Modes Binder::assignModes(const Term &term, Shape shape) {
  Modes modes;
  for (auto [label, extent] : llvm::zip(term, shape)) {
    Binding &binding = bindings[label];
    if (extent == 1 && binding.extent != 1) {
      modes.push_back(addMode(binding.letter, 1));
      continue;
    }
    if (!binding.mode)
      binding.mode = addMode(binding.letter, binding.extent);
    modes.push_back(*binding.mode);
  }
  return modes;
}

Result<Network> Binder::bind() {
  if (subscripts.inputs.size() != shapes.size())
    return invalidArgument(
        "the subscripts name ",
        count(subscripts.inputs.size(), "operand", "operands"), " but ",
        count(shapes.size(), "was", "were"), " given");
  for (size_t operand = 0; operand < shapes.size(); ++operand) {
    TC_TRY(expandInput(operand));
    TC_TRY(bindExtents(operand));
  }
  if (ellipsisAxes > 0 && !llvm::is_contained(subscripts.output, kEllipsis))
    return invalidArgument(
        "'...' stands for ", count(ellipsisAxes, "axis", "axes"),
        ", but the output ", subscripts.describe(subscripts.output),
        " has no '...' to keep them");
  TC_TRY(chooseLetters());

  for (auto [term, shape] : llvm::zip(inputs, shapes))
    network.inputs.push_back(assignModes(term, shape));
  for (Label label : expandEllipsis(subscripts.output, ellipsisAxes))
    network.output.push_back(*bindings[label].mode);
  network.groups = subscripts.groups;
  TC_TRY(runtime::checkRank("the result", network.output.size()));
  TC_TRY(checkShape(network.shapeOf(network.output), "the result"));
  return std::move(network);
}

Result<Network> notation::bindShapes(const Subscripts &subscripts,
                                     llvm::ArrayRef<Shape> shapes) {
  return Binder(subscripts, shapes).bind();
}
