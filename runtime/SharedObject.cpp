//===- SharedObject.cpp - Host code loaded from memory --------------------===//

#include "runtime/SharedObject.h"

#include "runtime/Errors.h"
#include "runtime/ThreadPool.h"

#include <dlfcn.h>
#include <elf.h>
#include <filesystem>
#include <sys/mman.h>
#include <unistd.h>
#include <unordered_map>

using namespace tensorc;
using namespace tensorc::runtime;

template <typename... Parts>
static Status cannotLoad(const Parts &...parts) {
  return makeError(ErrorCode::Unavailable,
                   "cannot load the module's host code: ", parts...);
}

static std::string lastError() {
  return std::generic_category().message(errno);
}

/// dlopen reports another architecture's code as a missing file.
static Status checkHeader(std::string_view bytes) {
  Elf64_Ehdr header = {};
  bytes.copy(reinterpret_cast<char *>(&header), sizeof(header));
  if (!bytes.starts_with(ELFMAG) || header.e_type != ET_DYN)
    return invalidArgument("the module's host code is not a shared object");

  Dl_info self = {};
  dladdr(reinterpret_cast<void *>(&checkHeader), &self);
  const auto *own = static_cast<const Elf64_Ehdr *>(self.dli_fbase);
  if (own && header.e_machine != own->e_machine)
    return cannotLoad("it is for another architecture, ELF machine ",
                      header.e_machine, " rather than ", own->e_machine);
  return {};
}

Status SharedObject::store(std::string_view bytes) {
  file = memfd_create("tensorc-kernels", MFD_CLOEXEC);
  if (file < 0)
    return cannotLoad("memfd_create failed: ", lastError());
  while (!bytes.empty()) {
    ssize_t written = write(file, bytes.data(), bytes.size());
    if (written >= 0)
      bytes.remove_prefix(written);
    else if (errno != EINTR)
      return cannotLoad("writing it to memory failed: ", lastError());
  }
  return {};
}

Status SharedObject::open() {
  // To a debugger, "self" would mean the debugger.
  std::error_code error;
  std::filesystem::path folder =
      std::filesystem::canonical("/proc/self/fd", error);
  if (error)
    return cannotLoad("/proc/self/fd: ", error.message());

  // dlopen knows objects by their paths, and one loaded from an earlier file
  // with this number may remain. Any other spelling of the path is new to it.
  std::string name = std::to_string(file);
  while (void *older =
             dlopen((folder / name).c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
    dlclose(older);
    folder /= ".";
  }
  handle = dlopen((folder / name).c_str(), RTLD_NOW | RTLD_LOCAL);
  return handle ? Status() : cannotLoad(dlerror());
}

Result<std::shared_ptr<SharedObject>>
SharedObject::load(std::string_view bytes) {
  TC_TRY(checkHeader(bytes));
  std::shared_ptr<SharedObject> object(new SharedObject);
  TC_TRY(object->store(bytes));
  TC_TRY(object->open());
  return object;
}

SharedObject::~SharedObject() {
  if (handle)
    dlclose(handle);
  if (file >= 0)
    close(file);
}

namespace {
struct Kernels final : HostCode {
  Status launch(const KernelSummary &kernel, void **arguments,
                std::span<const MemoryRange>) const override {
    return runBlocks(entries.at(kernel.name), kernel, arguments);
  }

  std::shared_ptr<const SharedObject> object;
  std::unordered_map<std::string, HostEntry> entries;
};
} // namespace

Result<std::unique_ptr<HostCode>>
SharedObject::kernelsOf(const LaunchPlan &plan) const {
  auto kernels = std::make_unique<Kernels>();
  kernels->object = shared_from_this();
  for (const Launch &launch : plan.launches) {
    const std::string &name = launch.kernel.name;
    void *entry = dlsym(handle, (std::string(kHostEntryPrefix) + name).c_str());
    if (!entry)
      return invalidArgument("the module has no kernel named '", name, "'");
    kernels->entries[name] = reinterpret_cast<HostEntry>(entry);
  }
  return std::unique_ptr<HostCode>(std::move(kernels));
}
