//===- Launcher.cpp - kernel[grid](arguments) -----------------------------===//

#include "python/src/Launcher.h"

#include "python/src/Convert.h"
#include "python/src/KernelArguments.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <unordered_map>

using namespace tensorc;
using namespace tensorc::python;
using namespace nb::literals;

static constexpr size_t kCachedKernels = 1024;

namespace {
/// A value that was compiled in: an item of a dict, or else an attribute.
struct Dependency {
  nb::object owner, name, value;

  bool isCurrent() const;
};

struct Specialization {
  Kernel kernel;
  std::vector<Dependency> dependencies;
  std::vector<nb::object> referents;
};

/// A launch's arguments, as the function would receive them.
struct Bound {
  /// One for each parameter.
  std::vector<nb::handle> values;
  /// The keywords that name no parameter, such as num_warps.
  std::vector<std::pair<nb::handle, nb::handle>> options;
};

/// The GIL guards all members.
class Launcher {
public:
  Launcher(std::string name, nb::dict libraries, nb::object classify)
      : name(std::move(name)), libraries(std::move(libraries)),
        classify(std::move(classify)) {}

  void addParameter(KernelParameter parameter);
  void launch(nb::handle grid, const nb::args &args, const nb::kwargs &kwargs);
  /// Does all that `launch` does before it runs the kernel.
  Kernel prepare(const nb::args &args, const nb::kwargs &kwargs);
  /// The arguments by name, the leaves, and the GPU.
  nb::tuple describe(const nb::args &args, const nb::kwargs &kwargs) const;

private:
  Bound bind(const nb::args &args, const nb::kwargs &kwargs) const;
  KernelArguments sort(const Bound &bound) const;
  nb::dict byName(const Bound &bound) const;
  nb::tuple request(const Bound &bound, const KernelArguments &sorted) const;
  Grid resolve(nb::handle grid, const Bound &bound) const;
  Kernel kernelFor(const Bound &bound, const KernelArguments &sorted);

  std::string name;
  nb::dict libraries;
  nb::object classify;
  std::vector<KernelParameter> parameters;
  /// Each parameter's position, by its name.
  nb::dict positions;
  /// Shared, since Python code may switch to a thread that replaces one.
  std::unordered_map<std::string, std::shared_ptr<const Specialization>> cache;
};
} // namespace

bool Dependency::isCurrent() const {
  if (PyDict_Check(owner.ptr()))
    return value.is(PyDict_GetItem(owner.ptr(), name.ptr()));
  // A property may make a new object each time. Equality alone would not tell
  // (0.0, 1) from (-0.0, True).
  nb::object now = nb::getattr(owner, name, nb::none());
  return now.is(value) || (now.type().is(value.type()) && now.equal(value) &&
                           nb::repr(now).equal(nb::repr(value)));
}

void Launcher::addParameter(KernelParameter parameter) {
  positions[parameter.name] = parameters.size();
  parameters.push_back(std::move(parameter));
}

Bound Launcher::bind(const nb::args &args, const nb::kwargs &kwargs) const {
  if (args.size() > parameters.size())
    nb::raise_type_error("%s takes %zu arguments, but %zu were given",
                         name.c_str(), parameters.size(), args.size());
  Bound bound{.values = std::vector<nb::handle>(parameters.size())};
  for (size_t i = 0; i < args.size(); ++i)
    bound.values[i] = args[i];
  for (auto [keyword, value] : kwargs) {
    PyObject *position = PyDict_GetItem(positions.ptr(), keyword.ptr());
    if (!position)
      bound.options.emplace_back(keyword, value);
    else if (std::exchange(bound.values[PyLong_AsSize_t(position)], value))
      nb::raise_type_error("%s got two values for '%s'", name.c_str(),
                           nb::str(keyword).c_str());
  }
  for (size_t i = args.size(); i < parameters.size(); ++i) {
    if (!bound.values[i])
      bound.values[i] = parameters[i].fallback;
    if (!bound.values[i])
      nb::raise_type_error("%s lacks the argument '%s'", name.c_str(),
                           nb::str(parameters[i].name).c_str());
  }
  return bound;
}

KernelArguments Launcher::sort(const Bound &bound) const {
  KernelArguments sorted(libraries, classify, parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i)
    sorted.add(parameters[i], bound.values[i]);
  for (auto [keyword, value] : bound.options) {
    sorted.key.addValue(keyword);
    sorted.key.addValue(value);
  }
  if (sorted.gpu)
    sorted.key.addTraits(*sorted.gpu);
  else if (const char *target = std::getenv("TENSORC_TARGET"))
    sorted.key.addText(target);
  return sorted;
}

nb::dict Launcher::byName(const Bound &bound) const {
  nb::dict named;
  for (size_t i = 0; i < parameters.size(); ++i)
    named[parameters[i].name] = bound.values[i];
  for (auto [keyword, value] : bound.options)
    named[keyword] = value;
  return named;
}

nb::tuple Launcher::request(const Bound &bound,
                            const KernelArguments &sorted) const {
  nb::list leaves;
  for (const KernelArguments::Leaf &leaf : sorted.leaves)
    leaves.append(nb::make_tuple(
        toString(leaf.dtype), leaf.isPointer,
        leaf.isMultiple ? KernelArguments::kMultiple : 1, leaf.isOne));
  return nb::make_tuple(byName(bound), leaves, sorted.gpu);
}

Grid Launcher::resolve(nb::handle grid, const Bound &bound) const {
  nb::object given =
      PyCallable_Check(grid.ptr()) ? grid(byName(bound)) : nb::borrow(grid);
  std::array<int64_t, 3> extents = {1, 1, 1};
  bool isValid = PyTuple_Check(given.ptr()) || PyList_Check(given.ptr());
  nb::tuple items = isValid ? nb::tuple(given) : nb::tuple();
  isValid = !items.empty() && items.size() <= extents.size();
  for (size_t i = 0; isValid && i < items.size(); ++i)
    isValid = PyIndex_Check(nb::handle(items[i]).ptr()) &&
              nb::try_cast(items[i], extents[i]);
  if (!isValid)
    nb::raise_type_error(
        "the grid of %s must be a tuple of one to three integers, not %s",
        name.c_str(), nb::repr(given).c_str());
  return {extents[0], extents[1], extents[2]};
}

Kernel Launcher::kernelFor(const Bound &bound, const KernelArguments &sorted) {
  if (auto found = cache.find(sorted.key.bytes()); found != cache.end()) {
    std::shared_ptr<const Specialization> known = found->second;
    if (std::ranges::all_of(known->dependencies, &Dependency::isCurrent))
      return known->kernel;
  }
  nb::object compiled =
      nb::find(*this).attr("_compile")(*request(bound, sorted));
  nb::list watched(compiled[1]);
  std::vector<Dependency> dependencies;
  dependencies.reserve(watched.size());
  for (nb::handle each : watched)
    dependencies.push_back({each[0], each[1], each[2]});
  auto made = std::make_shared<const Specialization>(
      Specialization{nb::cast<Kernel>(compiled[0]), std::move(dependencies),
                     sorted.key.referents()});

  // These are destroyed last, since that can run Python code.
  decltype(cache) dropped;
  if (cache.size() == kCachedKernels)
    dropped.swap(cache);
  auto stale = std::exchange(cache[sorted.key.bytes()], made);
  return made->kernel;
}

void Launcher::launch(nb::handle grid, const nb::args &args,
                      const nb::kwargs &kwargs) {
  Bound bound = bind(args, kwargs);
  KernelArguments sorted = sort(bound);
  Grid extents = resolve(grid, bound);
  Kernel kernel = kernelFor(bound, sorted);
  sorted.checkWrites(kernel);
  RunOptions options{.stream = sorted.stream()};
  check(withoutGil(
      [&] { return kernel.launch(extents, sorted.arguments, options); }));
}

Kernel Launcher::prepare(const nb::args &args, const nb::kwargs &kwargs) {
  Bound bound = bind(args, kwargs);
  return kernelFor(bound, sort(bound));
}

nb::tuple Launcher::describe(const nb::args &args,
                             const nb::kwargs &kwargs) const {
  Bound bound = bind(args, kwargs);
  return request(bound, sort(bound));
}

static Kernel compileAndLoad(const std::string &mlir, const std::string &target,
                             std::optional<int> gpu) {
  CompileOptions options = toCompileOptions(target, Settings());
  Kernel kernel =
      unwrap(withoutGil([&] { return compileKernel(mlir, {}, options); }));
  Device device = gpu && kernel.target() == Target::Cuda
                      ? Device{Device::Cuda, *gpu}
                      : Device();
  check(withoutGil([&] { return kernel.load(device); }));
  return kernel;
}

void python::bindLauncher(nb::module_ &module) {
  nb::class_<Kernel>(module, "CompiledKernel")
      .def_prop_ro("name", &Kernel::name)
      .def_prop_ro(
          "target",
          [](const Kernel &kernel) { return toString(kernel.target()); })
      .def_prop_ro(
          "threads",
          [](const Kernel &kernel) { return kernel.summary().threads; })
      .def_prop_ro("shared_bytes", [](const Kernel &kernel) {
        return kernel.summary().sharedBytes;
      });
  module.def("compile_kernel", compileAndLoad, "mlir"_a, "target"_a,
             "gpu"_a.none());

  nb::class_<Launcher>(module, "Launcher")
      .def(nb::init<std::string, nb::dict, nb::object>())
      .def("_add_parameter",
           [](Launcher &self, nb::object name, const nb::tuple &fallback,
              bool isConstant, bool specializesOne, bool specializesMultiple,
              const std::string &dtype) {
             self.addParameter({std::move(name),
                                fallback.empty() ? nb::object() : fallback[0],
                                isConstant, specializesOne, specializesMultiple,
                                parseDType(dtype)});
           })
      .def("_launch", &Launcher::launch)
      .def("_prepare", &Launcher::prepare)
      .def("_describe", &Launcher::describe)
      .def("__getitem__", [](nb::handle self, nb::handle grid) {
        static PyObject *launchName = PyUnicode_InternFromString("_launch");
        // A method whose `self` is the grid is the cheapest partial call.
        return nb::steal(
            PyMethod_New(nb::getattr(self, launchName).ptr(), grid.ptr()));
      });
}
