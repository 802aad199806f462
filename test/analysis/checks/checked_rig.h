#pragma once

#include "analysis/checks.h"
#include "support/kernel_parts.h"

namespace aicsim::test {

struct FullyCheckedRig : KernelRig {
  explicit FullyCheckedRig(std::string_view name, const std::vector<std::string>& overrides = {},
                           const DataPathOptions& data_path = {})
      : KernelRig(name, overrides, data_path) {
    for (const auto& checker : checkers) device().attach(*checker);
  }

  [[nodiscard]] std::string errors() const {
    std::string text;
    for (const Finding& finding : findings()) {
      if (finding.severity != Severity::Note)
        text += std::string(name_of(finding.kind)) + ": " + finding.message;
    }
    return text;
  }

  CheckContext context{product(), device().data_path(), device().sites(), device().findings()};
  std::vector<std::unique_ptr<Observer>> checkers = make_checkers(context);
};

}  // namespace aicsim::test
