#include "worker/worker.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "io/log.h"
#include "isolation/resident_child.h"
#include "operator/project_options_cache.h"
#include "product/catalog.h"
#include "report/json/report_json.h"
#include "report/page/html_page.h"
#include "report/text/finding_text.h"
#include "report/text/summary_text.h"
#include "run/run_job.h"
#include "run/simulate.h"
#include "run/views.h"
#include "session/exceptions.h"
#include "toolchain/compile_options.h"
#include "worker/compiled_kernel.h"
#include "worker/host_calls.h"
#include "worker/python_arrays.h"

namespace aicsim {
namespace {

constexpr int kMostHostThreads = 1024;
constexpr double kLongestTimeout = 1e9;

struct Reply {
  Json json;
  std::string payload;
};

std::vector<std::string> strings_in(const JsonNode& node) {
  std::vector<std::string> strings;
  for (const JsonNode& item : node.list()) strings.push_back(item.string());
  return strings;
}

// Returns a copy of the node whose error messages open with `origin`.
JsonNode with_origin(const JsonNode& node, const std::string& origin) {
  return JsonNode::parse(node.text(), origin);
}

// The request's "target" is a launch file, and its "name" stands for that file's name.
ProgramRequest program_of(const JsonNode& request) {
  const std::string name = request.at("name").string();
  const JsonNode options = request.at("options");
  const SourceOptions flags = read_flags(strings_in(options.at("flags")), {}).options;
  std::vector<std::string> defines;
  if (flags.defines.contains(kSimtKernelsMacro)) defines.emplace_back(kSimtKernelsMacro);
  return {.inputs = {name},
          .overrides = strings_in(options.at("overrides")),
          .defines = std::move(defines),
          .switches = flags.switches,
          .document = with_origin(request.at("target"), name)};
}

Product product_of(const JsonNode& request) {
  return load_product(request.at("product").string(), strings_in(request.at("overrides")));
}

// Compares the two halves of `both`, as a launch file compares a tensor with its expected values.
Json difference_between(const JsonNode& request, std::span<const std::byte> both) {
  const TensorType type =
      TensorType::of(parse_element_type(request.at("dtype")), parse_shape(request.at("shape")));
  Tolerance tolerance = default_tolerance(type.dtype);
  if (const auto relative = request.find("rtol")) tolerance.relative = relative->number();
  if (const auto absolute = request.find("atol")) tolerance.absolute = absolute->number();
  const size_t size = type.size().count;
  const auto mismatch = describe_mismatch(type.as_real(), both.first(size), both.last(size), tolerance);
  return mismatch ? Json(mismatch->text) : Json();
}

class Worker {
 public:
  explicit Worker(int socket) : python_(socket) {}

  void supervise() {
    while (const auto report = resident_.supervise([this] { serve(); }, python_.descriptor()))
      send(reply_of(*report));
  }

 private:
  void serve() {
    while (const std::optional<Channel::Message> message = python_.receive_request()) {
      recording_.clear();
      Reply reply;
      try {
        reply = answer(*message);
      } catch (...) {
        reply = reply_of({.findings = current_findings()});
      }
      send(reply);
      resident_.tidy_up();
    }
  }

  void send(const Reply& reply) const {
    std::fflush(nullptr);
    python_.send(reply.json, std::as_bytes(std::span(reply.payload)));
  }

  Reply answer(const Channel::Message& message) {
    const JsonNode request = JsonNode::parse(message.json, "aicsim");
    std::filesystem::current_path(request.at("folder").string());
    const std::string action = request.at("do").string();
    if (action == "launch") return launch_kernel(request);
    if (action == "operate") return run_operator(request);
    if (action == "compile") return reply_of(kernels_.find_or_compile(run_of(request).program).opening());
    if (action == "page")
      return {Json::object(), run_page(parse_report(request.at("report")), message.payload)};
    if (action == "platform") return {{{"value", platform_facts(product_of(request))}}};
    if (action == "tile") return {{{"value", matmul_tiling_fields(request, product_of(request))}}};
    if (action == "compare")
      return {{{"value", difference_between(request, std::as_bytes(std::span(message.payload)))}}};
    request.fail("no such request");
  }

  [[nodiscard]] RunRequest run_of(const JsonNode& request) const {
    const JsonNode options = request.at("options");
    RunRequest run{.program = program_of(request),
                   .check = options.at("check").boolean(),
                   .threads = static_cast<int>(options.at("threads").integer(1, kMostHostThreads)),
                   .advise = options.at("advise").boolean()};
    if (const JsonNode timeout = options.at("timeout"); !timeout.is_null()) {
      if (timeout.number() <= 0) timeout.fail("must be above 0");
      run.timeout_seconds = std::min(timeout.number(), kLongestTimeout);
    }
    if (const int64_t limit = options.at("page_limit").integer(0); limit > 0)
      run.make_observers = Views{.page = {{&recording_, {.limit = limit}}}};
    return run;
  }

  Reply launch_kernel(const JsonNode& request) {
    RunRequest run = run_of(request);
    CompiledKernel& kernel = kernels_.find_or_compile(run.program);
    PythonArrays arrays(request.at("buffers"), python_);
    const JsonNode call = with_origin(request.at("call"), request.at("name").string());
    run.launch = [&](Module& module) { kernel.launch(module, call, arrays); };

    Report report = kernel.opening();
    auto job = std::make_unique<RunJob>(run, kernel.target(), kernel.built());
    const IsolatedSession setup = job->isolated();
    resident_.run(setup, std::move(job), report);
    quote_compiled_lines(kernel.built(), report);
    Reply reply = reply_of(std::move(report));
    reply.json["workspaces"] = kernel.workspaces();
    return reply;
  }

  Reply run_operator(const JsonNode& request) {
    RunRequest run = run_of(request);
    PythonArrays arrays(request.at("buffers"), python_);
    run.program.caller = &arrays;
    run.program.project_options = &project_options_;
    Reply reply = reply_of(simulate(run));
    reply.json["outputs"] = arrays.outputs();
    return reply;
  }

  // The payload is the recording for the page.
  [[nodiscard]] Reply reply_of(Report report) const {
    // Every call is recorded, although few are ever shown. So only the page says that its timeline is cut.
    std::erase_if(report.findings, [](const Finding& finding) {
      return finding.severity == Severity::Warning && finding.message.starts_with("the page's timeline");
    });
    Json texts = Json::array();
    for (const Finding& finding : report.findings) texts.push_back(findings_text({finding}));
    Json json;
    json["report"] = json_of(report);
    json["summary"] = summary_text(report);
    json["texts"] = std::move(texts);
    return {std::move(json), recording_.text()};
  }

  Channel python_;
  ResidentChild resident_;
  MemoryFile recording_;
  KernelCache kernels_;
  ProjectOptionsCache project_options_;
};

}  // namespace

Status serve_python() {
  struct stat input {};
  if (fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode))
    throw Fault(FindingKind::BadInput, "`aicsim worker` is only for the Python package to start");
  // Neither the compiler nor the user's code may read Python's requests.
  const int socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (socket < 0 || std::freopen("/dev/null", "r", stdin) == nullptr) throw std::bad_alloc();

  // The Python thread that started this process may have blocked signals, which a timeout needs.
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // Each call would otherwise give its memory back to the system, and the next would fault it in again.
  constexpr int kKeptHeapBytes = 32 << 20;
  mallopt(M_TRIM_THRESHOLD, kKeptHeapBytes);
  mallopt(M_MMAP_THRESHOLD, kKeptHeapBytes);

  start_log(kLogLevels.at(kDefaultLogLevel));
  Worker(socket).supervise();
  return Status::Ok;
}

}  // namespace aicsim
