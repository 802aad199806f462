// Lets a launch run as if some calls in its source had been edited, for trying an edit without a compiler.
#pragma once

#include <optional>

#include "ascendc/core_context.h"

namespace aicsim::api {

// An edit removes the call, except that it may narrow a barrier, and that it gives a queue a second buffer.
enum class EditableCall : uint8_t { PipeBarrier, FullBarrier, Flag, SyncAll, SingleBufferQueue };

class CallEditor {
 public:
  virtual ~CallEditor() = default;

  // Hears each such call that the kernel itself makes, and says whether to edit it.
  virtual bool edits(EditableCall call, SiteId site) = 0;
  [[nodiscard]] virtual std::optional<Pipe> narrows_to() const = 0;
};

// Null outside a trial.
inline CallEditor* call_editor = nullptr;

// Asks the editor, if there is one, about the running core's call.
inline bool is_edited(EditableCall call) {
  return call_editor != nullptr && call_editor->edits(call, core().port.site());
}

}  // namespace aicsim::api
