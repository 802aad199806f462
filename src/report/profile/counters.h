// The counters that the vendor's profiler keeps for each core during a launch, fed from the machine's events.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "machine/events.h"
#include "report/profile/coverage.h"

namespace aicsim {

// Counts the executions of one instruction, or of all instructions on one source line.
struct Executions {
  int64_t count = 0;
  Cycles cycles;     // the sum of their durations, in which overlaps count twice
  Coverage running;  // the time in which at least one was running

  void add(Cycles from, Cycles to);
};

struct CoreProfile {
  struct PipeCounters {
    Coverage active;
    Cycles stalled;
    Cycles queue_full;  // the time for which this pipe's full queue held up the scalar unit
    Bytes written;
    int64_t instructions = 0;  // only those that touch memory
  };
  struct Instruction {
    Executions executions;
    std::string operands;  // as in the first execution
  };
  struct Line {
    Executions executions;
    std::map<std::pair<Pipe, std::string_view>, Instruction> instructions;  // by pipe and mnemonic
  };

  CoreId id{};
  int64_t first_block = 0;
  Cycles begin;
  Cycles end;
  PerPipe<PipeCounters> pipes{};
  Cycles scalar_wait;  // the time that the scalar unit waited for another pipe of this core
  PerSpace<Bytes> read{};
  PerSpace<Bytes> written{};
  std::map<std::pair<Space, Space>, Bytes> moved;  // by source and destination
  std::map<SourceLine, Line> lines;
  // When each unfinished wait or barrier began to stall, by its sequence number.
  std::map<uint64_t, Cycles> waiting_since;

  void add(const Executed& executed, const SourceLine& where);
  void add(const ScalarWork& work, const SourceLine& where);
  void add(const Stall& stall);
};

struct LaunchProfile {
  LaunchBegin begin;
  LaunchEnd end;
  std::map<CoreId, CoreProfile> cores;  // only the cores that ran a block
};

}  // namespace aicsim
