#include "run/views.h"

#include "report/page/page_recorder.h"
#include "report/profile/writer.h"
#include "report/text/progress_line.h"
#include "runtime/device.h"
#include "toolchain/toolchain.h"

namespace aicsim {

std::vector<std::unique_ptr<Observer>> Views::operator()(Device& device, const BuiltPlugin& built) const {
  constexpr auto kLongRun = std::chrono::seconds(2);
  std::vector<std::unique_ptr<Observer>> observers;
  if (page) {
    auto path = std::make_unique<CriticalPath>(device.product(), device.sites(), CriticalPath::Keep::Order);
    const RecordedRun run{device.product(),  device.memory(), device.sites(),
                          device.findings(), *path,           built.texts};
    observers.push_back(std::move(path));
    observers.push_back(std::make_unique<PageRecorder>(*page->recording, run, page->selection));
  }
  if (profile) {
    observers.push_back(std::make_unique<ProfileWriter>(profile->folder, profile->most_launches,
                                                        device.product(), device.sites(), device.findings()));
  }
  if (shows_progress) observers.push_back(std::make_unique<ProgressLine>(stderr, kLongRun));
  return observers;
}

}  // namespace aicsim
