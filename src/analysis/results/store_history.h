// Which store last wrote each byte of GM, as runs. Neighbours from one line on one core merge, so it grows
// with the pieces that memory is in, not with the length of the run.
#pragma once

#include <map>

#include "machine/events.h"

namespace aicsim {

class StoreHistory final : public Observer {
 public:
  struct Store {
    InstrRef ref;  // of merged stores, the newest
    std::string_view actor;
  };

  void on_executed(const Executed& executed) override;
  void on_scalar_access(const ScalarAccess& scalar) override;
  bool allows_run(const ScalarAccess& /*accesses*/) override { return true; }

  [[nodiscard]] std::optional<Store> last_store(Address address) const;

 private:
  struct Run {
    int64_t end = 0;
    Store store;
  };

  void add(const Access& access, const Store& store);
  void assign(int64_t from, int64_t to, const Store& store);
  // Returns the first run that starts at or after the offset, having split the one across it.
  std::map<int64_t, Run>::iterator split(int64_t offset);

  std::map<int64_t, Run> runs_;  // by their start
};

}  // namespace aicsim
