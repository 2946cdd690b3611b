//===- Formulas.cpp - The sizes behind a dynamic function's numbers -------===//

#include "dialects/Tc/Formulas.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace tensorc;

bool SizeList::isStatic() const {
  return llvm::all_of(*this, std::mem_fn(&Size::isStatic));
}

SmallVector<int64_t, 8> SizeList::typical() const {
  return llvm::map_to_vector<8>(*this, std::mem_fn(&Size::typical));
}

Size SizeList::product() const {
  Size product = 1;
  for (const Size &size : *this)
    product *= size;
  return product;
}

SizeList SizeList::rowMajorStrides() const {
  SizeList strides(size(), 1);
  for (size_t axis = size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * (*this)[axis];
  return strides;
}

template <typename Attr>
static Attr findEnclosing(Operation *op, StringRef name) {
  for (; op; op = op->getParentOp())
    if (auto found = dyn_cast_if_present<Attr>(op->getDiscardableAttr(name)))
      return found;
  return nullptr;
}

ArrayRef<int64_t> tc::getTypicalValues(Operation *op) {
  auto values = findEnclosing<DenseI64ArrayAttr>(op, kTypicalAttr);
  return values ? values.asArrayRef() : ArrayRef<int64_t>();
}

static std::optional<Size> parseFormula(Attribute formula, Operation *op) {
  auto text = dyn_cast_if_present<StringAttr>(formula);
  return text ? Size::parse(text.getValue(), tc::getTypicalValues(op))
              : std::nullopt;
}

SizeList tc::resolveExtents(ArrayRef<int64_t> extents, Operation *op) {
  SizeList sizes = extents;
  if (auto standIns = findEnclosing<DictionaryAttr>(op, kStandInsAttr))
    for (Size &size : sizes)
      size = parseFormula(standIns.get(size.toString()), op).value_or(size);
  return sizes;
}

ArrayAttr tc::toFormulas(MLIRContext *context, ArrayRef<Size> sizes) {
  auto spell = [&](const Size &size) -> Attribute {
    return StringAttr::get(context, size.toString());
  };
  return ArrayAttr::get(context, llvm::map_to_vector(sizes, spell));
}

std::optional<SizeList> tc::parseFormulas(Attribute formulas, Operation *op) {
  auto list = dyn_cast_if_present<ArrayAttr>(formulas);
  if (!list)
    return std::nullopt;
  SizeList sizes;
  for (Attribute formula : list) {
    std::optional<Size> size = parseFormula(formula, op);
    if (!size)
      return std::nullopt;
    sizes.push_back(*size);
  }
  return sizes;
}

SizeList tc::getFormulas(Operation *op, ArrayRef<int64_t> numbers) {
  std::optional<SizeList> sizes =
      parseFormulas(op->getDiscardableAttr(kFormulasAttr), op);
  return sizes && sizes->size() == numbers.size() ? *sizes : SizeList(numbers);
}

void tc::setFormulas(Operation *op, const SizeList &sizes) {
  if (!sizes.isStatic())
    op->setDiscardableAttr(kFormulasAttr, toFormulas(op->getContext(), sizes));
}

void tc::setRequirements(Operation *function,
                         ArrayRef<runtime::Requirement> requirements) {
  Builder b(function);
  auto spell = [&](const runtime::Requirement &requirement) -> Attribute {
    return b.getStrArrayAttr(
        {requirement.actual.toString(),
         requirement.isExact ? "==" : ">=", requirement.needed.toString(),
         requirement.subject, requirement.reason});
  };
  if (!requirements.empty())
    function->setAttr(kRequirementsAttr,
                      b.getArrayAttr(llvm::map_to_vector(requirements, spell)));
}

std::optional<std::vector<runtime::Requirement>>
tc::parseRequirements(Operation *function) {
  std::vector<runtime::Requirement> requirements;
  auto list = function->getAttrOfType<ArrayAttr>(kRequirementsAttr);
  for (Attribute entry : list ? list.getValue() : ArrayRef<Attribute>()) {
    auto parts = dyn_cast<ArrayAttr>(entry);
    if (!parts || parts.size() != 5 ||
        !llvm::all_of(parts, llvm::IsaPred<StringAttr>))
      return std::nullopt;
    auto text = [&](unsigned part) {
      return cast<StringAttr>(parts[part]).str();
    };
    std::optional<Size> actual = parseFormula(parts[0], function);
    std::optional<Size> needed = parseFormula(parts[2], function);
    if (!actual || !needed)
      return std::nullopt;
    requirements.push_back(
        {*actual, *needed, text(1) == "==", text(3), text(4)});
  }
  return requirements;
}
