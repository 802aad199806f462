// How long a vector function takes: its tape becomes the vector unit's instructions, which run on the
// scoreboard.
//
// Not modelled: bank conflicts among the lanes of a gather or a scatter, the scalar code within a function,
// and what the vendor's compiler gains by hoisting calls, unrolling loops and fusing functions.
#pragma once

#include <memory>
#include <unordered_map>

#include "isa/reg/tape.h"
#include "machine/timing/registers/scoreboard.h"

namespace aicsim {

FunctionTime time_of_function(const Tape& tape, const Product& product);

// A speed mechanism: a loop over tiles issues the same few tapes again and again, and each is timed once.
class FunctionTimer {
 public:
  explicit FunctionTimer(const Product& product) : product_(product) {}

  // The result is valid until the next call.
  const FunctionTime& time_of(const std::shared_ptr<const Tape>& tape);

 private:
  struct Known {
    std::weak_ptr<const Tape> tape;  // Once it has expired, another tape may have its address.
    FunctionTime time;
  };

  const Product& product_;
  std::unordered_map<const Tape*, Known> known_;
  size_t size_after_sweep_ = 0;
};

}  // namespace aicsim
