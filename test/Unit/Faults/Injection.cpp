//===- Injection.cpp - Failing each call of CUDA in turn ------------------===//

#include "test/Unit/Faults/Injection.h"

#include "runtime/CudaDriver.h"
#include "test/Unit/Faults/FakeCusparse.h"

#include <bitset>
#include <cstring>
#include <gtest/gtest.h>
#include <set>
#include <sys/mman.h>
#include <sys/wait.h>

using namespace tensorc;
using namespace tensorc::test;
using runtime::CudaDriver;
using sparse::Cusparse;

namespace {
/// Something that one of the functions `makers` gives, and `release` takes
/// back.
struct Resource {
  std::vector<std::string_view> makers;
  std::string_view release;
  /// How many the runtime may keep for the life of the process.
  int kept = 0;
  int held = 0;
};

enum class Fault {
  /// One call fails.
  Once,
  /// One call runs out of memory, and the caller has a context of its own.
  OutOfMemory,
  /// Every call fails until the attempt is over, as after a fault in a kernel.
  Lasting,
};

/// What a run leaves for the process that started it.
struct Outcome {
  std::bitset<256> called;
  std::array<char, 64> firstFailed;
  std::array<char, 1024> complaint;
};
} // namespace

static std::vector<Resource> resources = {
    {{"cuCtxPushCurrent"}, "cuCtxPopCurrent"},
    // A context that cannot be identified is retained a second time.
    {{"cuDevicePrimaryCtxRetain"}, "cuDevicePrimaryCtxRelease", 2},
    {{"cuEventCreate"}, "cuEventDestroy"},
    {{"cuGraphCreate"}, "cuGraphDestroy"},
    {{"cuGraphInstantiate"}, "cuGraphExecDestroy"},
    {{"cuLinkCreate"}, "cuLinkDestroy"},
    {{"cuMemAlloc"}, "cuMemFree"},
    {{"cuMemAllocFromPoolAsync"}, "cuMemFreeAsync"},
    {{"cuMemPoolCreate"}, "cuMemPoolDestroy", 1},
    {{"cuModuleLoadDataEx"}, "cuModuleUnload"},
    {{"cuStreamCreate"}, "cuStreamDestroy"},
    // One for the caller's context, and one for the primary.
    {{"cusparseCreate"}, "cusparseDestroy", 2},
    {{"cusparseCreateCoo", "cusparseCreateCsr"}, "cusparseDestroySpMat"},
    {{"cusparseCreateCsrilu02Info"}, "cusparseDestroyCsrilu02Info"},
    {{"cusparseCreateDnMat"}, "cusparseDestroyDnMat"},
    {{"cusparseCreateDnVec"}, "cusparseDestroyDnVec"},
    {{"cusparseCreateMatDescr"}, "cusparseDestroyMatDescr"},
    {{"cusparseCreateSpVec"}, "cusparseDestroySpVec"},
    {{"cusparseSpGEMM_createDescr"}, "cusparseSpGEMM_destroyDescr"},
    {{"cusparseSpSM_createDescr"}, "cusparseSpSM_destroyDescr"},
    {{"cusparseSpSV_createDescr"}, "cusparseSpSV_destroyDescr"}};

/// The runtime has another way if one of these fails.
static const std::set<std::string_view> kDispensable = {
    // It takes the primary context, and retains that anew.
    "cuCtxGetCurrent", "cuCtxGetDevice", "cuCtxGetId",
    // It goes ahead, and the driver refuses what a capture cannot hold.
    "cuStreamIsCapturing", "cuThreadExchangeStreamCaptureMode",
    // It loads the PTX in place of a cubin.
    "cuLinkCreate", "cuLinkAddData", "cuLinkComplete", "cuModuleLoadDataEx"};

static std::vector<std::string_view> functions;
static Outcome &outcome = *static_cast<Outcome *>(
    mmap(nullptr, sizeof(Outcome), PROT_READ | PROT_WRITE,
         MAP_SHARED | MAP_ANONYMOUS, -1, 0));

// The state of one run.
static Fault fault;
static int callsBeforeFault = -1;
static bool isAttempting = false, hasStruck = false, mustBeReported = false;

void test::complain(const std::string &message) {
  message.copy(outcome.complaint.data(), outcome.complaint.size() - 1);
  std::_Exit(0);
}

static bool fails(std::string_view function, bool givesBack) {
  if (!isAttempting && !givesBack)
    return false;
  bool isFirst = callsBeforeFault-- == 0;
  if (isFirst)
    function.copy(outcome.firstFailed.data(), outcome.firstFailed.size() - 1);
  else if (!hasStruck || fault != Fault::Lasting)
    return false;
  hasStruck = isAttempting;
  // A sparse product that runs out of memory is tried another way.
  mustBeReported |= isFirst && !givesBack && !kDispensable.contains(function) &&
                    fault != Fault::OutOfMemory;
  return true;
}

void test::attemptStatus(const std::function<Status()> &work) {
  isAttempting = true;
  Status status = work();
  isAttempting = false;
  bool wasStruck = std::exchange(hasStruck, false);
  bool needsError = std::exchange(mustBeReported, false);
  if (status.ok())
    return demand(!needsError, "no error came back");

  ErrorCode expected = fault == Fault::OutOfMemory ? ErrorCode::OutOfMemory
                                                   : ErrorCode::DeviceFault;
  demand(wasStruck && status.code() == expected,
         "the wrong error came back: ", status.message());
  status = work();
  demand(status.ok(), "the next call failed: ", status.message());
}

static CUresult errorLike(CUresult) {
  return fault == Fault::OutOfMemory ? CUDA_ERROR_OUT_OF_MEMORY
                                     : CUDA_ERROR_UNKNOWN;
}

static cusparseStatus_t errorLike(cusparseStatus_t) {
  return fault == Fault::OutOfMemory ? CUSPARSE_STATUS_ALLOC_FAILED
                                     : CUSPARSE_STATUS_INTERNAL_ERROR;
}

static bool restoresCaptureMode(CUstreamCaptureMode *mode) {
  return *mode != CU_STREAM_CAPTURE_MODE_RELAXED;
}
static bool restoresCaptureMode(auto) { return false; }

/// Notes a call, and does its `work` unless it fails.
template <typename Code>
static Code pass(size_t number, bool restores,
                 const std::function<Code()> &work) {
  outcome.called.set(number);
  std::string_view function = functions[number];
  bool givesBack =
      restores || std::ranges::count(resources, function, &Resource::release);
  bool failing = fails(function, givesBack);
  if (failing && !givesBack)
    return errorLike(Code());
  Code code = work();
  if (code == Code())
    for (Resource &resource : resources)
      resource.held += std::ranges::count(resource.makers, function) -
                       (resource.release == function);
  return failing ? errorLike(code) : code;
}

static size_t enlist(std::string_view function) {
  functions.push_back(function);
  return functions.size() - 1;
}

// `member` gives each function statics of its own.

template <auto member, typename... Arguments>
static void intercept(CUresult (*&entry)(Arguments...), std::string_view name) {
  static const size_t number = enlist(name);
  static const auto real = entry;
  entry = [](Arguments... arguments) {
    return pass<CUresult>(number, (restoresCaptureMode(arguments) || ...),
                          [&] { return real(arguments...); });
  };
}

static FakeCusparse cusparse;

template <auto member, typename... Arguments>
static void intercept(cusparseStatus_t (*&entry)(Arguments...),
                      std::string_view name) {
  static const size_t number = enlist(name);
  entry = [](Arguments... arguments) {
    return pass<cusparseStatus_t>(number, false, [&] {
      return cusparse.call(functions[number], arguments...);
    });
  };
}

template <auto member, typename Function>
static void intercept(sparse::TypedFunction<Function> &entry,
                      std::string_view name) {
  for (Function &version : entry.versions)
    intercept<member>(version, name);
}

/// cusparseGetErrorString, which cannot fail.
template <auto member>
static void intercept(const char *(*&entry)(cusparseStatus_t),
                      std::string_view name) {
  static const size_t number = enlist(name);
  entry = [](cusparseStatus_t) {
    outcome.called.set(number);
    return "cuSPARSE's text";
  };
}

static void interceptAll() {
  ASSERT_TRUE(CudaDriver::open().ok() && Cusparse::open().ok());
  auto &driver = const_cast<CudaDriver &>(**CudaDriver::open());
  auto &library = const_cast<Cusparse &>(Cusparse::get());
#define TC_INTERCEPT(name) intercept<&CudaDriver::name>(driver.name, #name);
  TC_CUDA_FUNCTIONS(TC_INTERCEPT)
#undef TC_INTERCEPT
#define TC_INTERCEPT(name) intercept<&Cusparse::name>(library.name, #name);
  TC_CUSPARSE_FUNCTIONS(TC_INTERCEPT)
  TC_CUSPARSE_TYPED_FUNCTIONS(TC_INTERCEPT)
#undef TC_INTERCEPT
}

static void runAndInspect(const std::function<void()> &scenario) {
  CUcontext callers = nullptr, current = nullptr;
  if (fault == Fault::OutOfMemory)
    cuCtxPushCurrent(callers = createContext(0));
  scenario();

  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  cuThreadExchangeStreamCaptureMode(&mode);
  demand(mode == CU_STREAM_CAPTURE_MODE_GLOBAL, "the capture mode has changed");
  cuCtxGetCurrent(&current);
  demand(current == callers, "the current context has changed");
  for (const Resource &resource : resources) {
    // Code in a context that no longer answers is left to go with it.
    if (fault == Fault::Lasting && resource.release == "cuModuleUnload")
      continue;
    demand(resource.held >= 0 && resource.held <= resource.kept, resource.held,
           " calls of ", resource.release, " are missing");
  }
}

static void runInNewProcess(const std::function<void()> &scenario) {
  outcome.firstFailed = {};
  outcome.complaint = {};
  pid_t child = fork();
  if (child == 0) {
    runAndInspect(scenario);
    std::_Exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0)
    std::strcpy(outcome.complaint.data(), "the process crashed");
}

void test::failEachCall(const std::function<void()> &scenario) {
  if (functions.empty())
    ASSERT_NO_FATAL_FAILURE(interceptAll());
  std::set<std::string> complaints;
  for (auto [kind, verb] :
       {std::pair(Fault::Once, " failed: "),
        std::pair(Fault::OutOfMemory, " ran out of memory: "),
        std::pair(Fault::Lasting, " and all after it failed: ")}) {
    fault = kind;
    // The last run makes fewer calls than it would take to reach the fault.
    callsBeforeFault = 0;
    do {
      runInNewProcess(scenario);
      std::string failed =
          outcome.firstFailed[0] ? outcome.firstFailed.data() : "nothing";
      if (outcome.complaint[0])
        complaints.insert(failed + verb + outcome.complaint.data());
      ++callsBeforeFault;
    } while (outcome.firstFailed[0]);
    EXPECT_GT(callsBeforeFault, 1) << "the scenario makes no call";
  }
  for (const std::string &complaint : complaints)
    ADD_FAILURE() << "after " << complaint;
}

namespace {
class EveryFunctionIsCalled : public testing::Environment {
  void TearDown() override {
    const testing::UnitTest &tests = *testing::UnitTest::GetInstance();
    if (tests.test_to_run_count() != tests.total_test_count())
      return;
    // These two run before the table can be changed, and have their own test.
    std::set<std::string_view> apart = {"cuInit", "cuDeviceGetCount"};
    for (size_t number = 0; number < functions.size(); ++number)
      EXPECT_TRUE(outcome.called[number] || apart.contains(functions[number]))
          << "no scenario calls " << functions[number];
  }
};
} // namespace

[[maybe_unused]] static testing::Environment *const kCoverage =
    testing::AddGlobalTestEnvironment(new EveryFunctionIsCalled);
