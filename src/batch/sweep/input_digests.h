// Tells whether a stored result of a sweep is still up to date. It computes a digest of everything that a run
// depends on besides its program, product and varied values: aicsim itself, the options, and the files that
// the run used. The digest is the same on every machine that sees the same files.
#pragma once

#include <map>

#include "batch/batch.h"

namespace aicsim {

// Each file is read once, however many runs use it, unless it changes during the sweep.
class InputDigests {
 public:
  explicit InputDigests(const Batch& batch);

  // Returns the digest for a stored result's files, as those files are now.
  std::string of_stored(const std::vector<Dependency>& dependencies);
  // Returns the digest for a run that has just ended. If a file has changed since the run used it, the result
  // is a text that no later digest matches.
  std::string of_finished(const Dependencies& dependencies);

 private:
  struct State {
    std::string stamp;   // a quick check for changes, made from the file's date
    std::string digest;  // made from the file's contents
  };

  const State& refresh(const Dependency& dependency);

  OwnFiles own_;
  std::string common_;  // the digest of aicsim and the options
  std::map<Dependency, State> states_;
};

}  // namespace aicsim
