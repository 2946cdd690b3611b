//===- ModuleWriter.cpp - From compiled modules to a .tcm file ------------===//

#include "runtime/KernelCall.h"
#include "runtime/ModuleFormat.h"
#include "runtime/ModuleHeader.h"
#include "runtime/Module_generated.h"
#include "runtime/Reports.h"
#include "runtime/Slices.h"
#include "runtime/Sparse/Program.h"

using namespace tensorc;
using namespace tensorc::runtime;
using flatbuffers::Offset;

namespace {
/// A table's parts are written one statement at a time: the order decides the
/// bytes, and C++ leaves that of a call's arguments open.
class Writer {
public:
  std::string finish(std::span<const CompiledModule> modules);

private:
  void need(uint32_t format) { version = std::max(version, format); }

  uint8_t write(DType dtype) {
    if (dtype > DType::C128)
      need(2);
    return static_cast<uint8_t>(dtype);
  }
  static int64_t write(int64_t number) { return number; }
  Offset<flatbuffers::String> write(const std::string &text) {
    return builder.CreateString(text);
  }
  Offset<flatbuffers::String> write(const Size &size) {
    return write(size.toString());
  }
  Offset<format::Requirement> write(const Requirement &requirement);
  Offset<format::Formulas> write(const Formulas &formulas);
  Offset<format::Tensor> write(const TensorType &type);
  Offset<format::Argument> write(const KernelArgument &argument);
  Offset<format::TensorMap> write(const TensorMap &map);
  Offset<format::ReportSite> write(const ReportSite &site);
  Offset<format::Reports> write(const Reports &reports);
  Offset<format::KernelParameter> write(const Kernel::Parameter &parameter);
  Offset<format::Command> write(const Launch &launch);
  Offset<format::InPlacePair> write(const InPlacePair &pair);
  Offset<format::Window> write(const Window &window);
  Offset<format::Stage> write(const SliceStage &stage);
  Offset<format::Section> write(const Section &section);
  Offset<format::Slices> write(const Slices &slices);
  Offset<format::Entry> write(const LaunchPlan &plan);
  Offset<format::Image> write(const CompiledModule &module);

  Offset<flatbuffers::Vector<uint8_t>> writeBytes(const std::string &bytes) {
    return builder.CreateVector(reinterpret_cast<const uint8_t *>(bytes.data()),
                                bytes.size());
  }

  template <typename Range>
  auto writeAll(const Range &range) {
    std::vector<decltype(write(range.front()))> written;
    written.reserve(range.size());
    for (const auto &element : range)
      written.push_back(write(element));
    return builder.CreateVector(written);
  }

  flatbuffers::FlatBufferBuilder builder;
  /// The oldest format that holds all that has been written.
  uint32_t version = 1;
};
} // namespace

Offset<format::Tensor> Writer::write(const TensorType &type) {
  auto shape = writeAll(type.shape);
  auto strides = writeAll(type.strides);
  return format::CreateTensor(builder, write(type.dtype), shape, strides,
                              type.alignment);
}

static_assert(int{KernelArgument::Input} == format::ArgumentKind_Input &&
              int{KernelArgument::Output} == format::ArgumentKind_Output &&
              int{KernelArgument::Workspace} ==
                  format::ArgumentKind_Workspace &&
              int{KernelArgument::Scalar} == format::ArgumentKind_Scalar &&
              int{KernelArgument::Number} == format::ArgumentKind_Number);

Offset<format::Argument> Writer::write(const KernelArgument &argument) {
  if (argument.kind == KernelArgument::Number)
    need(2);
  return format::CreateArgument(
      builder, static_cast<format::ArgumentKind>(argument.kind), argument.index,
      argument.bytes);
}

Offset<format::TensorMap> Writer::write(const TensorMap &map) {
  need(2);
  auto extents = writeAll(map.extents);
  auto strides = writeAll(map.strideBytes);
  auto box = writeAll(map.box);
  return format::CreateTensorMap(builder, map.argument, map.offsetBytes,
                                 map.elementBytes, map.roundsToTf32, extents,
                                 strides, box, map.swizzleBytes);
}

static_assert(int{ReportSite::Assertion} == format::ReportKind_Assertion &&
              int{ReportSite::Text} == format::ReportKind_Text &&
              int{ReportSite::Decimal} == format::ReportKind_Decimal &&
              int{ReportSite::Hexadecimal} == format::ReportKind_Hexadecimal);

Offset<format::ReportSite> Writer::write(const ReportSite &site) {
  auto text = write(site.text);
  auto location = write(site.location);
  auto shape = writeAll(site.shape);
  return format::CreateReportSite(builder,
                                  static_cast<format::ReportKind>(site.kind),
                                  text, location, write(site.dtype), shape);
}

Offset<format::Reports> Writer::write(const Reports &reports) {
  need(3);
  auto name = write(reports.name);
  auto sites = writeAll(reports.sites);
  return format::CreateReports(builder, name, reports.parameter, sites);
}

Offset<format::KernelParameter>
Writer::write(const Kernel::Parameter &parameter) {
  return format::CreateKernelParameter(builder, write(parameter.dtype),
                                       parameter.isPointer, parameter.isWritten,
                                       parameter.multipleOf);
}

Offset<format::Command> Writer::write(const Launch &launch) {
  const KernelSummary &kernel = launch.kernel;
  auto name = write(kernel.name);
  auto problem = write(kernel.problem);
  auto schedule = write(kernel.schedule);
  auto arguments = writeAll(launch.arguments);
  auto maps = launch.tensorMaps.empty() ? 0 : writeAll(launch.tensorMaps);
  auto reports = launch.reports ? write(*launch.reports) : 0;
  auto action = format::CreateLaunch(
      builder, name, problem, schedule, kernel.blocks, kernel.threads,
      kernel.sharedBytes, arguments, maps, reports);
  return format::CreateCommand(builder, format::Action_Launch, action.Union());
}

Offset<format::InPlacePair> Writer::write(const InPlacePair &pair) {
  return format::CreateInPlacePair(builder, pair.input, pair.output);
}

Offset<format::Requirement> Writer::write(const Requirement &requirement) {
  auto actual = write(requirement.actual);
  auto needed = write(requirement.needed);
  auto subject = write(requirement.subject);
  auto reason = write(requirement.reason);
  return format::CreateRequirement(builder, actual, needed, requirement.isExact,
                                   subject, reason);
}

Offset<format::Formulas> Writer::write(const Formulas &formulas) {
  need(2);
  auto numbers = writeAll(formulas.numbers);
  auto requirements = writeAll(formulas.requirements);
  return format::CreateFormulas(builder, formulas.symbols, numbers,
                                requirements);
}

Offset<format::Window> Writer::write(const Window &window) {
  return format::CreateWindow(builder, window.launch, window.argument,
                              writeAll(window.steps));
}

static_assert(int{SliceStage::Blank} == format::StageRole_Blank &&
              int{SliceStage::Opening} == format::StageRole_Opening &&
              int{SliceStage::Slice} == format::StageRole_Slice &&
              int{SliceStage::Closing} == format::StageRole_Closing);

Offset<format::Stage> Writer::write(const SliceStage &stage) {
  return format::CreateStage(
      builder, static_cast<format::StageRole>(stage.role), stage.launches,
      stage.shortLoops, writeAll(stage.windows));
}

Offset<format::Section> Writer::write(const Section &section) {
  auto counts = writeAll(section.counts);
  auto stages = writeAll(section.stages);
  return format::CreateSection(builder, counts, section.outputLoops,
                               section.shortLoops, stages);
}

Offset<format::Slices> Writer::write(const Slices &slices) {
  need(2);
  return format::CreateSlices(builder, writeAll(slices.sections),
                              slices.isDivisible);
}

Offset<format::Entry> Writer::write(const LaunchPlan &plan) {
  if (SparseProgram::isIn(plan))
    need(2);
  if (plan.kernel)
    need(3);
  auto name = write(plan.name);
  auto inputs = writeAll(plan.inputs);
  auto outputs = writeAll(plan.outputs);
  auto scalars = writeAll(plan.scalars);
  auto hiddenInputs = writeAll(plan.hiddenInputs);
  auto inPlace = writeAll(plan.inPlace);
  auto commands = writeAll(plan.launches);
  auto steps = writeAll(plan.steps);
  auto formulas = plan.formulas ? write(*plan.formulas) : 0;
  auto slices = plan.slices ? write(*plan.slices) : 0;
  auto parameters = plan.kernel ? writeAll(plan.kernel->parameters) : 0;
  return format::CreateEntry(builder, name, inputs, outputs, scalars,
                             hiddenInputs, inPlace, plan.workspaceBytes,
                             commands, steps, formulas, slices, parameters);
}

Offset<format::Image> Writer::write(const CompiledModule &module) {
  auto arch = write(module.arch);
  auto entries = writeAll(module.entries);
  auto code = writeBytes(module.code);
  auto cubin = writeBytes(module.cubin);
  auto cpuFeatures = writeAll(module.cpuFeatures);
  return format::CreateImage(builder, static_cast<uint8_t>(module.target), arch,
                             entries, code, cubin, cpuFeatures);
}

std::string Writer::finish(std::span<const CompiledModule> modules) {
  builder.Finish(format::CreateModule(builder, writeAll(modules)));
  return addModuleHeader(
      {reinterpret_cast<const char *>(builder.GetBufferPointer()),
       builder.GetSize()},
      version);
}

std::string runtime::writeModules(std::span<const CompiledModule> modules) {
  return Writer().finish(modules);
}
