// What each register call is: its row in configs/apis/registers.json, and for a lane-wise call its operation.
#pragma once

#include "aicsim/reg/registers.h"
#include "isa/lane_ops.h"
#include "product/api_row.h"

namespace aicsim::api::reg {

struct CallFacts {
  Fn fn;
  ApiRow row;
  LaneOp op = LaneOp::Move;
  bool has_scalar = false;  // The last source is a scalar.
  bool converts = false;    // The row lists pairs of source and destination types.
};

const CallFacts& facts_of(Fn fn);

// Fails unless the product has the call and aicsim can compute it for these types, and warns if the manual
// does not list them.
void check_types(const Call& call);

}  // namespace aicsim::api::reg
