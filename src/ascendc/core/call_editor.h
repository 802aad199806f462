// Lets a launch run as if some calls in its source had been edited, so that --advise can try an edit without
// compiling again.
#pragma once

#include <optional>

#include "ascendc/core/core_context.h"

namespace aicsim::api {

// An edit removes the call, with two exceptions: a FullBarrier may be narrowed to one pipe instead, and a
// SingleBufferQueue gets a second buffer.
enum class EditableCall : uint8_t { PipeBarrier, FullBarrier, Flag, SyncAll, SingleBufferQueue };

class CallEditor {
 public:
  virtual ~CallEditor() = default;

  // Hears each editable call that the kernel itself makes, and returns whether to edit that call.
  virtual bool edits(EditableCall call, SiteId site) = 0;
  // Returns the pipe that an edited barrier waits for, or nothing if the barrier is removed.
  [[nodiscard]] virtual std::optional<Pipe> narrows_to() const = 0;
};

// Returns whether the launch has an editor that edits the call which the running core is making.
inline bool is_edited(EditableCall call) {
  CallEditor* const editor = core().call_editor;
  return editor != nullptr && editor->edits(call, core().port.site());
}

}  // namespace aicsim::api
