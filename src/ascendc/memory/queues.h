// The state of a TPipe's queues. A queue hands out its buffers in turn, and orders two pipes with flags:
// EnQue sets a flag on the producing pipe that DeQue waits for, and FreeTensor sets one the other way that
// the buffer's next AllocTensor waits for.
#pragma once

#include <span>

#include "aicsim/memory/tpipe.h"

namespace aicsim::api {

// Returns where a queue's buffers lie: VECIN for a queue from GM to VECIN, and VECOUT for one from VECOUT.
AscendC::TPosition buffer_position(QueuePath path);
AscendC::TPosition buffer_position(QueueId id);

QueueId open_queue(const QueueShape& shape, std::span<const LocalView> buffers);
void set_queue_buffer(QueueId id, uint32_t index, LocalView buffer);

// Waits for all the flags that a queue has set, and marks its buffers as invalid. TBufPool::Reset calls this.
void invalidate_queue(QueueId id);
// Waits for the flags of every queue, and then forgets all queues.
void close_queues();

}  // namespace aicsim::api
