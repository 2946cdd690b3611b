//===- Tensor.cpp - The types of views, and their spelling ----------------===//

#include "runtime/Errors.h"
#include "runtime/Layout.h"

using namespace tensorc;

/// Unlike isRowMajor, this takes types that are not valid.
static bool needsStrides(const TensorType &type) {
  if (type.strides.empty())
    return false;
  return type.strides.size() != type.shape.size() || runtime::isDynamic(type) ||
         !runtime::elementCount(type.shape) || !runtime::isRowMajor(type);
}

std::string tensorc::toString(const TensorType &type) {
  std::string text;
  for (int64_t extent : type.shape)
    text += formatExtent(extent) + "x";
  text += toString(type.dtype);
  if (needsStrides(type))
    text += " strides " + formatList(type.strides);
  return text;
}

TensorType TensorView::type() const {
  return {dtype, shape, strides, runtime::alignmentOf(data)};
}
