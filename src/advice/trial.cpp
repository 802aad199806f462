#include "advice/trial.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "advice/late_issue.h"
#include "advice/replay/recorder.h"
#include "advice/result_hash.h"
#include "advice/survey.h"
#include "analysis/summary/summarizer.h"
#include "io/memory_file.h"
#include "isolation/child_process.h"
#include "report/json/report_json.h"

namespace aicsim {
namespace {

using api::EditableCall;

// A fork ends through its Reply, which tells the parent what the fork found.
class Reply {
 public:
  explicit Reply(const MemoryFile& file) : file_(file) {}

  [[noreturn]] void send(const Json& answer) const { _exit(file_.append(json_line(answer)) ? 0 : 1); }
  [[noreturn]] static void give_up() { _exit(EXIT_FAILURE); }

 private:
  const MemoryFile& file_;
};

// Does the work in a fork, and returns the fork's answer if it gave one. The fork is cut off from the run's
// output, observers and exit handlers, so that the user sees nothing of it.
std::optional<JsonNode> ask_fork(Device& device, std::optional<double> timeout_seconds,
                                 const std::function<void(const Reply&)>& work) {
  const MemoryFile file;
  const auto body = [&] {
    const int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::atexit(Reply::give_up);
    device.detach_all();
    device.findings().on_new({});
    const Reply reply(file);
    try {
      work(reply);
    } catch (const Fault& fault) {
      reply.send({{"finding", json_of(fault.finding())}});
    }
  };
  const ChildEnd end = ChildProcess({.body = body, .timeout_seconds = timeout_seconds}).wait();
  if (end.exit_status != 0) return std::nullopt;
  return JsonNode::parse(file.text(), "a trial's answer");
}

bool is_target(Change change, EditableCall call) {
  switch (call) {
    case EditableCall::PipeBarrier: return change == Change::RemoveBarrier;
    case EditableCall::FullBarrier: return change == Change::RemoveBarrier || change == Change::NarrowBarrier;
    case EditableCall::Flag: return change == Change::RemoveFlags;
    case EditableCall::SyncAll: return change == Change::RemoveSyncAll;
    case EditableCall::SingleBufferQueue: return change == Change::AddBuffer;
  }
  return false;
}

// Launches a kernel with one edit, and hashes its results.
class EditedRun final : public api::CallEditor {
 public:
  EditedRun(Device& device, Edit edit, Survey* survey = nullptr)
      : device_(device), edit_(std::move(edit)), survey_(survey), results_(device.memory().global()) {
    device.attach(results_);
    const auto waive = [&](Penalty penalty) {
      timing_ = std::make_unique<PenaltyWaiver>(penalty, device.product(),
                                                [this](SiteId site) { return covers(site); });
    };
    if (edit_.change == Change::WaiveBankConflicts) waive(Penalty::BankConflicts);
    if (edit_.change == Change::WaiveMisalignment) waive(Penalty::Misalignment);
    if (edit_.change == Change::WaiveSmallBursts) waive(Penalty::SmallBursts);
    if (edit_.change == Change::LeaveGap)
      timing_ = std::make_unique<GappedTiming>(device.product(), edit_.gap);
  }

  void launch(KernelLaunch edited) {
    edited.call_editor = this;
    if (timing_) edited.timing_model = timing_.get();
    device_.launch(edited);
  }

  bool edits(EditableCall call, SiteId site) override {
    if (survey_ != nullptr) survey_->on_call(call, site);
    if (call == EditableCall::SyncAll) results_.ignore(site);
    return is_target(edit_.change, call) && covers(site);
  }
  [[nodiscard]] std::optional<Pipe> narrows_to() const override { return edit_.narrow_to; }

  [[nodiscard]] uint64_t results() const { return results_.value(); }

 private:
  [[nodiscard]] bool covers(SiteId site) const { return edit_.lines.contains(device_.sites().line(site)); }

  Device& device_;
  Edit edit_;
  Survey* survey_;
  ResultHash results_;
  std::unique_ptr<TimingModel> timing_;
};

// Notes the launch's cycles, and ends the fork at a limit, because an edit can leave a kernel polling for
// ever.
class CycleLimit final : public Observer {
 public:
  explicit CycleLimit(Cycles limit) : limit_(limit) {}

  Interests interests() const override { return interests_of<ScalarDelivery::InRuns>(this); }
  void on_scalar_work(const ScalarWork& work) override {
    if (work.to > limit_) Reply::give_up();
  }
  void on_launch_end(const LaunchEnd& launch) override { cycles_ = launch.cycles; }

  [[nodiscard]] Cycles cycles() const { return cycles_; }

 private:
  Cycles limit_;
  Cycles cycles_;
};

// Returns whether the `sites` (source locations) of `finding` are a prefix of those of `known`. A prefix is
// enough, because a finding gains a site when it is met again through another caller, and `finding` may have
// been met only once so far.
bool is_at_lines_of(const Finding& finding, const Finding& known) {
  return finding.sites.size() <= known.sites.size() &&
         std::ranges::equal(finding.sites, std::span(known.sites).first(finding.sites.size()), {},
                            &Place::where, &Place::where);
}

// Returns whether the unedited run had this finding, at least as often. A note's count may depend on timing,
// so it is not compared.
bool is_among(const Finding& finding, const std::vector<Finding>& known) {
  return std::ranges::any_of(known, [&](const Finding& each) {
    return each.kind == finding.kind && each.severity == finding.severity && is_at_lines_of(finding, each) &&
           (finding.count <= each.count || finding.severity == Severity::Note);
  });
}

// Edits travel from a fork to its parent as JSON.
Json packed(const std::set<SourceLine>& lines) {
  Json list = Json::array();
  for (const auto& [file, line] : lines) list.push_back({{"file", file}, {"line", line}});
  return list;
}

Json packed(const Edit& edit) {
  Json json{{"change", edit.change}, {"lines", packed(edit.lines)}};
  if (edit.narrow_to) json["narrow_to"] = *edit.narrow_to;
  if (edit.change == Change::LeaveGap)
    json["gap"] = {{"at", edit.gap.at}, {"size", edit.gap.size.count}, {"buffer", edit.gap.buffer}};
  return json;
}

Json packed(const Candidate& candidate) {
  Json edits = Json::array({packed(candidate.edit)});
  for (const Edit& fallback : candidate.fallbacks) edits.push_back(packed(fallback));
  return edits;
}

std::set<SourceLine> unpacked_lines(const JsonNode& node) {
  std::set<SourceLine> lines;
  for (const JsonNode& each : node.list()) {
    lines.insert({each.at("file").string(), static_cast<int>(each.at("line").integer())});
  }
  return lines;
}

Candidate unpacked_candidate(const JsonNode& node) {
  std::vector<Edit> edits;
  for (const JsonNode& each : node.list()) {
    edits.push_back({static_cast<Change>(each.at("change").integer()), unpacked_lines(each.at("lines"))});
    if (const auto pipe = each.find("narrow_to")) edits.back().narrow_to = static_cast<Pipe>(pipe->integer());
    if (const auto gap = each.find("gap"))
      edits.back().gap = {gap->at("at").integer(), Bytes{gap->at("size").integer()},
                          gap->at("buffer").string()};
  }
  return {.edit = edits.front(), .fallbacks = {edits.begin() + 1, edits.end()}};
}

}  // namespace

void Trials::attach_checkers() const {
  for (const std::unique_ptr<Observer>& checker : checkers_) device_.attach(*checker);
}

std::optional<Baseline> Trials::survey() const {
  const auto began = std::chrono::steady_clock::now();
  const std::optional<JsonNode> answer = ask_fork(device_, std::nullopt, [&](const Reply& reply) {
    Report report;
    Summarizer summarizer(device_.product(), device_.sites(),
                          [&](const LaunchSummary& launch) { report.launches.push_back(launch); });
    CheckContext context{device_.product(), device_.data_path(), device_.sites(), device_.findings()};
    LibraryCalls library(device_.sites());
    Survey survey(context, library);
    LaunchRecorder recorder(device_.product());
    EditedRun run(device_, {}, &survey);
    attach_checkers();
    device_.attach(summarizer);
    device_.attach(library);
    device_.attach(survey);
    device_.attach(recorder);
    run.launch(launch_);

    report.findings = device_.findings().all();
    if (report.status() != Status::Ok) Reply::give_up();
    const LaunchSummary summary = report.launches.front();
    Json candidates = Json::array();
    for (const Candidate& each : survey.candidates(summary)) candidates.push_back(packed(each));
    const LaunchAdvice on_overlap =
        advice_on_overlap(recorder.take(), device_.sites(), library, summary.cycles,
                          overlap_floor_of(summary, survey.gm_load()));
    reply.send({{"report", json_of(report)},
                {"results", run.results()},
                {"candidates", candidates},
                {"on_overlap", json_of(on_overlap)},
                {"editable_lines", packed(survey.editable_lines())}});
  });
  if (!answer || answer->find("finding")) return std::nullopt;

  const Report report = parse_report(answer->at("report"));
  Baseline baseline{
      .summary = report.launches.front(),
      .findings = report.findings,
      .results = answer->at("results").raw().get<uint64_t>(),
      .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(),
      .editable_lines = unpacked_lines(answer->at("editable_lines")),
      .on_overlap = parse_launch_advice(answer->at("on_overlap"))};
  for (const JsonNode& each : answer->at("candidates").list())
    baseline.candidates.push_back(unpacked_candidate(each));
  return baseline;
}

TrialOutcome Trials::run(const Edit& edit, const Baseline& baseline) const {
  // This limit in seconds is for a loop that makes no Ascend C call, which the limit in cycles cannot see.
  const double most_seconds = 60 + 20 * baseline.seconds;
  const std::optional<JsonNode> answer = ask_fork(device_, most_seconds, [&](const Reply& reply) {
    const auto stop_if_new = [&](const Finding& finding) {
      if (!is_among(finding, baseline.findings)) reply.send({{"finding", json_of(finding)}});
    };
    EditedRun run(device_, edit);
    CycleLimit limit(baseline.summary.cycles * 2);
    device_.attach(limit);
    if (edit.changes_source()) {
      attach_checkers();
      device_.findings().on_new(stop_if_new);
    }
    run.launch(launch_);

    if (edit.changes_source()) {
      std::ranges::for_each(device_.findings().all(), stop_if_new);
      if (run.results() != baseline.results) Reply::give_up();
    }
    reply.send({{"cycles", limit.cycles().count}});
  });
  if (!answer) return {};
  if (const auto finding = answer->find("finding")) return {.finding = parse_finding(*finding)};
  return {.cycles = Cycles{answer->at("cycles").integer()}};
}

}  // namespace aicsim
