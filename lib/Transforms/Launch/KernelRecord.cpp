//===- KernelRecord.cpp - What a tile kernel's launches must know ---------===//

#include "lib/Transforms/Launch/KernelRecord.h"

#include "dialects/Tc/ElementTypes.h"
#include "runtime/Errors.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace tensorc;
using runtime::Reports;
using runtime::ReportSite;

DType tile::toDType(Type type, bool isUnsigned) {
  Type element = getElementTypeOrSelf(type);
  if (isa<PointerType>(element))
    return DType::U64;
  if (isUnsigned && element.isInteger() && !element.isInteger(1))
    element =
        IntegerType::get(type.getContext(), element.getIntOrFloatBitWidth(),
                         IntegerType::Unsigned);
  return *tc::toDType(element);
}

runtime::KernelSignature tile::getSignature(KernelOp kernel) {
  auto readOnly = kernel->getAttrOfType<DenseI64ArrayAttr>(kReadOnlyAttr);
  runtime::KernelSignature signature;
  for (auto [index, type] : llvm::enumerate(kernel.getArgumentTypes().drop_back(
           kernel->hasAttr(kReportsAttr)))) {
    auto pointer = dyn_cast<PointerType>(type);
    auto multiple =
        kernel.getArgAttrOfType<IntegerAttr>(index, kMultipleOfAttr);
    bool isUnsigned = kernel.getArgAttr(index, kUnsignedAttr) != nullptr;
    signature.parameters.push_back(
        {.dtype = toDType(pointer ? pointer.getPointee() : type, isUnsigned),
         .isPointer = pointer != nullptr,
         .isWritten =
             pointer && !(readOnly && llvm::is_contained(readOnly.asArrayRef(),
                                                         int64_t(index))),
         .multipleOf = multiple ? multiple.getInt() : 1});
  }
  return signature;
}

/// As in ["x: ", "kernels.py:12:4", array<i64: kind, dtype, extents...>].
Attribute tile::toAttribute(Builder &builder, const ReportSite &site) {
  SmallVector<int64_t> numbers = {site.kind, static_cast<int64_t>(site.dtype)};
  llvm::append_range(numbers, site.shape);
  return builder.getArrayAttr({builder.getStringAttr(site.text),
                               builder.getStringAttr(site.location),
                               builder.getDenseI64ArrayAttr(numbers)});
}

static std::optional<ReportSite> readSite(Attribute attribute) {
  auto fields = dyn_cast<ArrayAttr>(attribute);
  if (!fields || fields.size() != 3)
    return std::nullopt;
  auto text = dyn_cast<StringAttr>(fields[0]);
  auto location = dyn_cast<StringAttr>(fields[1]);
  auto numbers = dyn_cast<DenseI64ArrayAttr>(fields[2]);
  if (!text || !location || !numbers || numbers.size() < 2)
    return std::nullopt;
  return ReportSite{static_cast<ReportSite::Kind>(numbers[0]), text.str(),
                    location.str(), static_cast<DType>(numbers[1]),
                    numbers.asArrayRef().drop_front(2).vec()};
}

Result<std::shared_ptr<const Reports>> tile::getReports(KernelOp kernel) {
  if (!kernel->hasAttr(kReportsAttr))
    return std::shared_ptr<const Reports>();
  Status malformed =
      invalidArgument("the kernel's ", kReportsAttr.str(), " is malformed");
  auto sites = kernel->getAttrOfType<ArrayAttr>(kReportsAttr);
  if (!sites)
    return malformed;
  auto origin = kernel->getAttrOfType<StringAttr>(kOriginAttr);
  int64_t parameters = kernel.getNumArguments();
  Reports reports{(origin ? origin : kernel.getSymNameAttr()).str(),
                  parameters - 1};
  for (Attribute attribute : sites) {
    std::optional<ReportSite> site = readSite(attribute);
    if (!site)
      return malformed;
    reports.sites.push_back(*std::move(site));
  }
  TC_TRY(runtime::verifyReports(reports, parameters + runtime::kGridAxes));
  return std::make_shared<const Reports>(std::move(reports));
}
