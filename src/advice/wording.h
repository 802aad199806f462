// Puts the outcome of trying an edit on a launch into words for the user.
#pragma once

#include "advice/edit.h"
#include "advice/late_issue.h"

namespace aicsim {

Advice advice_to(const Edit& edit, Cycles saves);
// Returns the advice for queues whose second buffers did not fit in memory.
Advice advice_to_shrink_tiles(const Edit& added_buffers);
// Returns the advice for a launch whose slowest core takes far more cycles than the cores' `mean`.
Advice advice_to_balance(const LaunchSummary& launch, Cycles mean);
Advice advice_to_issue_earlier(const LateIssue& late, const RecordedLaunch& recording,
                               const SiteTable& sites);
UntriedEdit untried(const Edit& edit);

// Explains why some synchronisation is needed. `finding` is what removing that synchronisation led to.
NeededSync need_for(const Edit& removal, const Finding& finding);

}  // namespace aicsim
