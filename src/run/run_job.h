// What a request asks of the Session in the child process: which observers to attach, and what to run.
#pragma once

#include "advice/advisor.h"
#include "isolation/isolated_session.h"
#include "run/run_target.h"

namespace aicsim {

class RunJob final : public SessionJob {
 public:
  RunJob(const RunRequest& request, const RunTarget& target, BuiltPlugin built)
      : request_(request), target_(target), built_(std::move(built)) {}

  // Returns the session that this job needs.
  [[nodiscard]] IsolatedSession isolated() const;

 private:
  void prepare(Session& session) override;
  int run(Module& module) override;
  std::vector<std::optional<LaunchAdvice>> finish(Findings& findings) override;
  void tidy_up() override;

  const RunRequest& request_;
  const RunTarget& target_;
  BuiltPlugin built_;
  std::string name_;
  std::optional<Advisor> advisor_;
  std::optional<TraceWriter> trace_;
  bool is_trace_finished_ = false;
  std::vector<std::unique_ptr<Observer>> observers_;
};

}  // namespace aicsim
