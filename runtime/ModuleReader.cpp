//===- ModuleReader.cpp - From a .tcm file to compiled modules ------------===//

#include "runtime/Errors.h"
#include "runtime/KernelCall.h"
#include "runtime/ModuleFormat.h"
#include "runtime/ModuleHeader.h"
#include "runtime/ModuleVerifier.h"
#include "runtime/Module_generated.h"
#include "runtime/Reports.h"
#include "runtime/Slices.h"

using namespace tensorc;
using namespace tensorc::runtime;

template <typename T, typename Read>
static auto readAll(const flatbuffers::Vector<T> *stored, Read read) {
  std::vector<decltype(read(stored->Get(0)))> values;
  values.reserve(stored->size());
  for (auto element : *stored)
    values.push_back(read(element));
  return values;
}

/// The verifier checks the alignment of a vector's length, not of its elements.
static std::vector<int64_t>
readNumbers(const flatbuffers::Vector<int64_t> *stored) {
  std::vector<int64_t> numbers(stored->size());
  std::copy_n(stored->Data(), numbers.size() * sizeof(int64_t),
              reinterpret_cast<uint8_t *>(numbers.data()));
  return numbers;
}

static std::string readBytes(const flatbuffers::Vector<uint8_t> *bytes) {
  return {reinterpret_cast<const char *>(bytes->data()), bytes->size()};
}

static std::string readText(const flatbuffers::String *text) {
  return text->str();
}

static DType readDType(uint8_t number) { return static_cast<DType>(number); }

static TensorType readTensor(const format::Tensor *tensor) {
  return {readDType(tensor->dtype()), readNumbers(tensor->shape()),
          readNumbers(tensor->strides()), tensor->alignment()};
}

static InPlacePair readPair(const format::InPlacePair *pair) {
  return {pair->input(), pair->output()};
}

static TensorMap readTensorMap(const format::TensorMap *map) {
  return {map->argument(),
          map->offset_bytes(),
          map->element_bytes(),
          map->rounds_to_tf32(),
          readNumbers(map->extents()),
          readNumbers(map->stride_bytes()),
          readNumbers(map->box()),
          map->swizzle_bytes()};
}

static ReportSite readSite(const format::ReportSite *site) {
  return {static_cast<ReportSite::Kind>(site->kind()), site->text()->str(),
          site->location()->str(), readDType(site->dtype()),
          readNumbers(site->shape())};
}

static Kernel::Parameter readParameter(const format::KernelParameter *stored) {
  return {readDType(stored->dtype()), stored->is_pointer(),
          stored->is_written(), stored->multiple_of()};
}

static Result<Launch> readLaunch(const format::Command &command) {
  const format::Launch *stored = command.action_as_Launch();
  if (!stored)
    return invalidArgument("a command has the unknown kind ",
                           static_cast<int>(command.action_type()));
  Launch launch{{stored->name()->str(), stored->problem()->str(),
                 stored->schedule()->str(), stored->blocks(), stored->threads(),
                 stored->shared_bytes()}};
  for (const format::Argument *argument : *stored->arguments()) {
    if (argument->kind() > format::ArgumentKind_MAX)
      return invalidArgument("an argument of kernel '", launch.kernel.name,
                             "' has the unknown kind ",
                             static_cast<int>(argument->kind()));
    launch.arguments.push_back(
        {static_cast<KernelArgument::Kind>(argument->kind()), argument->index(),
         argument->bytes()});
  }
  if (stored->tensor_maps())
    launch.tensorMaps = readAll(stored->tensor_maps(), readTensorMap);
  if (const format::Reports *reports = stored->reports())
    launch.reports = std::make_shared<Reports>(
        Reports{reports->name()->str(), reports->parameter(),
                readAll(reports->sites(), readSite)});
  return launch;
}

static Result<Formulas> readFormulas(const format::Formulas &stored) {
  std::vector<int64_t> typical(stored.symbols());
  Status status;
  auto readSize = [&](const flatbuffers::String *text) {
    std::optional<Size> size = Size::parse(text->str(), typical);
    if (!size)
      status = invalidArgument("'", text->str(), "' is not a formula of ",
                               typical.size(), " symbols");
    return size.value_or(0);
  };
  auto readRequirement = [&](const format::Requirement *requirement) {
    return Requirement{readSize(requirement->actual()),
                       readSize(requirement->needed()), requirement->is_exact(),
                       requirement->subject()->str(),
                       requirement->reason()->str()};
  };
  Formulas formulas{typical.size(), readAll(stored.numbers(), readSize),
                    readAll(stored.requirements(), readRequirement)};
  TC_TRY(status);
  return formulas;
}

static Window readWindow(const format::Window *window) {
  return {window->launch(), window->argument(), readNumbers(window->steps())};
}

static SliceStage readStage(const format::Stage *stage) {
  return {static_cast<SliceStage::Role>(stage->role()), stage->launches(),
          stage->short_loops(), readAll(stage->windows(), readWindow)};
}

static Section readSection(const format::Section *section) {
  return {readNumbers(section->counts()), section->output_loops(),
          section->short_loops(), readAll(section->stages(), readStage)};
}

static Result<LaunchPlan> readEntry(const format::Entry &entry) {
  LaunchPlan plan{.name = entry.name()->str(),
                  .inputs = readAll(entry.inputs(), readTensor),
                  .outputs = readAll(entry.outputs(), readTensor),
                  .workspaceBytes = entry.workspace_bytes(),
                  .scalars = readAll(entry.scalars(), readDType),
                  .hiddenInputs = readNumbers(entry.hidden_inputs()),
                  .inPlace = readAll(entry.in_place(), readPair),
                  .steps = readAll(entry.steps(), readText)};
  if (const format::Slices *slices = entry.slices())
    plan.slices = std::make_shared<Slices>(Slices{
        readAll(slices->sections(), readSection), slices->is_divisible()});
  if (entry.kernel_parameters())
    plan.kernel = std::make_shared<KernelSignature>(
        KernelSignature{readAll(entry.kernel_parameters(), readParameter)});
  if (entry.formulas()) {
    TC_TRY_LET(formulas, readFormulas(*entry.formulas()));
    plan.formulas = std::make_shared<Formulas>(std::move(formulas));
  }
  for (const format::Command *command : *entry.commands()) {
    TC_TRY_LET(launch, readLaunch(*command));
    plan.launches.push_back(std::move(launch));
  }
  return plan;
}

static Result<CompiledModule> readImage(const format::Image &image) {
  CompiledModule module{.target = static_cast<Target>(image.target()),
                        .arch = image.arch()->str(),
                        .code = readBytes(image.code()),
                        .cubin = readBytes(image.cubin()),
                        .cpuFeatures = readAll(image.cpu_features(), readText)};
  for (const format::Entry *entry : *image.entries()) {
    TC_TRY_LET(plan, readEntry(*entry));
    module.entries.push_back(std::move(plan));
  }
  TC_TRY(verifyModule(module));
  return module;
}

static Result<std::vector<CompiledModule>> readBody(std::string_view body) {
  if (body.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
    return invalidArgument("its body has ", body.size(),
                           " bytes, but must be under 2 GiB");
  // FlatBuffers reads numbers in place, so they must be aligned.
  const auto *first = reinterpret_cast<const uint8_t *>(body.data());
  std::vector<uint8_t> aligned(first, first + body.size());
  // A table takes four bytes, and so does the offset that leads to it.
  flatbuffers::Verifier verifier(aligned.data(), aligned.size(),
                                 {.max_tables = uint32_t(aligned.size() / 8)});
  if (!format::VerifyModuleBuffer(verifier))
    return invalidArgument("its body does not follow the schema");

  std::vector<CompiledModule> modules;
  for (const auto *image : *format::GetModule(aligned.data())->images()) {
    TC_TRY_LET(module, readImage(*image));
    modules.push_back(std::move(module));
  }
  if (modules.empty())
    return invalidArgument("it holds no code");
  return modules;
}

Result<std::vector<CompiledModule>>
runtime::readModules(std::string_view bytes) {
  TC_TRY_LET(body, stripModuleHeader(bytes));
  Result<std::vector<CompiledModule>> modules = readBody(body);
  if (!modules.ok())
    return invalidArgument("the module is malformed: ",
                           modules.status().message());
  return modules;
}
