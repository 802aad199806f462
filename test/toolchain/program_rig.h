// Builds programs and runs them in this process, each in a Session of its own.
#pragma once

#include "product/catalog.h"
#include "session/session.h"
#include "support/workplace.h"

namespace aicsim::test {

inline BuildRequest request_for(std::vector<std::filesystem::path> inputs, const std::string& compiler = "") {
  return {.inputs = std::move(inputs),
          .architecture = load_product(kDefaultProduct).architecture,
          .compiler = compiler};
}

class ProgramRig final : public Observer {
 public:
  explicit ProgramRig(const BuildRequest& request) : module_(session_.load(build_plugin(request))) {
    device().attach(*this);
  }

  // Throws the Fault that ends the program, if one does.
  int run(std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(), "program");
    return module_.run_main(arguments);
  }

  [[nodiscard]] Module& module() { return module_; }
  [[nodiscard]] Device& device() { return session_.device(); }
  [[nodiscard]] const std::vector<Finding>& findings() { return device().findings().all(); }
  [[nodiscard]] const std::vector<LaunchBegin>& launches() const { return launches_; }

  [[nodiscard]] Interests interests() const override { return interests_of(this); }
  void on_launch_begin(const LaunchBegin& launch) override { launches_.push_back(launch); }

 private:
  Session session_{load_product(kDefaultProduct), {.check = false}};
  Module& module_;
  std::vector<LaunchBegin> launches_;
};

}  // namespace aicsim::test
