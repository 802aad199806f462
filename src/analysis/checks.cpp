#include "analysis/checks.h"

#include "analysis/host/batch_mode_checker.h"
#include "analysis/host/static_checker.h"
#include "analysis/host/stream_checker.h"
#include "analysis/races/race_checker.h"
#include "analysis/rules/cache_checker.h"
#include "analysis/rules/counter_checker.h"
#include "analysis/rules/flag_checker.h"
#include "analysis/rules/local_order_checker.h"
#include "analysis/rules/nd_cache_checker.h"
#include "analysis/rules/operand_checker.h"
#include "analysis/undefined/undefined_checker.h"
#include "analysis/undefined/workspace_checker.h"

namespace aicsim {

// A checker that consults another takes it as an argument, and so has to be made after it. Checkers hear each
// event in the reverse of the order in which they are made. So a checker that is consulted has not yet heard
// the event, and answers for the moment just before it. Apart from that, the order only decides in which
// order the findings of one event are listed.
std::vector<std::unique_ptr<Observer>> make_checkers(CheckContext& context) {
  std::vector<std::unique_ptr<Observer>> checkers;
  const auto add = [&]<class Checker>(std::unique_ptr<Checker> checker) -> Checker& {
    return static_cast<Checker&>(**checkers.insert(checkers.begin(), std::move(checker)));
  };
  if (context.product.features.nd_dma_cache) add(std::make_unique<NdCacheChecker>(context));
  add(std::make_unique<BatchModeChecker>(context));
  add(std::make_unique<StreamChecker>(context));
  const UndefinedChecker& undefined = add(std::make_unique<UndefinedChecker>(context));
  add(std::make_unique<WorkspaceChecker>(context, undefined));
  RaceChecker& races =
      add(std::make_unique<RaceChecker>(context, std::bind_front(&UndefinedChecker::is_defined, &undefined)));
  add(std::make_unique<StaticChecker>(context, races.clocks()));
  add(std::make_unique<CounterChecker>(context, races.clocks()));
  add(std::make_unique<CacheChecker>(context, races));
  add(std::make_unique<OperandChecker>(context));
  if (context.product.apis.has("asc_vf_call")) add(std::make_unique<LocalOrderChecker>(context));
  add(std::make_unique<FlagChecker>(context));
  return checkers;
}

}  // namespace aicsim
