#include "isolation/mirror/file_tracer.h"

#include <elf.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>

#include "diag/finding.h"

namespace aicsim {
namespace {

// These numbers and this layout are the same on every Linux architecture. Older headers lack them.
constexpr uint32_t kIoUringSetup = 425;
constexpr uint32_t kOpenat2 = 437;
constexpr long kGetSyscallInfo = 0x420e;  // PTRACE_GET_SYSCALL_INFO

struct SyscallInfo {
  uint8_t op;
  uint32_t arch;
  uint64_t instruction_pointer;
  uint64_t stack_pointer;
  uint64_t number;
  std::array<uint64_t, 6> arguments;
};

[[noreturn]] void fail_to_trace(std::string_view call, int error) {
  throw Fault({.kind = FindingKind::Incomplete,
               .message = fmt::format("cannot trace the point to keep its files apart from yours: {}: {}",
                                      call, std::strerror(error)),
               .fix = "compare and sweep need Linux 5.3 or later, where a process may trace its own children "
                      "(kernel.yama.ptrace_scope is 0 or 1), and cannot run under `strace -f`"});
}

std::vector<sock_filter> file_call_filter() {
  std::vector<sock_filter> filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  const auto answer = [&](uint32_t number, uint32_t action) {
    filter.insert(filter.end(),
                  {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1), BPF_STMT(BPF_RET | BPF_K, action)});
  };
  for (const uint32_t number : file_call_numbers()) answer(number, SECCOMP_RET_TRACE);
  // These two ways to open a file are not traced. They fail as on an older Linux that lacks them, so programs
  // fall back on the calls that are traced.
  for (const uint32_t number : {kOpenat2, kIoUringSetup}) answer(number, SECCOMP_RET_ERRNO | ENOSYS);
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  return filter;
}

// Runs in the forked child. It is noexcept, so that nothing unwinds into the child's copy of the tracer.
[[noreturn]] void run_filtered(const std::function<void()>& work, int go_ahead, int& error) noexcept {
  eventfd_t count = 0;
  eventfd_read(go_ahead, &count);
  close(go_ahead);
  std::vector<sock_filter> filter = file_call_filter();
  const sock_fprog program{static_cast<uint16_t>(filter.size()), filter.data()};
  // Without SPEC_ALLOW, Linux may take the filter for a sandbox and turn speculation off, which is slow.
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0) {
    // LeakSanitizer traces its own process at exit, and fails a user's program if that is traced already.
    setenv("LSAN_OPTIONS", "detect_leaks=0", /*overwrite=*/1);
    work();
  } else {
    error = errno;
  }
  std::fflush(nullptr);
  _exit(0);
}

struct CallArgument {
  size_t position = 0;
  uint64_t value = 0;
};

void set_call_argument(pid_t thread, CallArgument argument) {
  user_regs_struct registers{};
  iovec bytes{&registers, sizeof(registers)};
  if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &bytes) != 0) return;  // the thread was killed
#ifdef __x86_64__
  *std::array{&registers.rdi, &registers.rsi}.at(argument.position) = argument.value;
#else
  registers.regs[argument.position] = argument.value;
#endif
  if (ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &bytes) != 0 && errno != ESRCH)
    fail_to_trace("ptrace", errno);
}

// Whether a call leaves the argument's register as it was, which compiled code relies on.
bool keeps_register([[maybe_unused]] size_t position) {
#ifdef __x86_64__
  return true;
#else
  return position != 0;  // AArch64 puts the result there
#endif
}

// Writes the text to the free part of a stopped thread's stack, and gives its address.
uint64_t put_below_stack(pid_t thread, uint64_t stack_pointer, std::string text) {
  constexpr uint64_t kRedZone = 128;  // x86-64 code may keep data this far below the stack pointer
  text.resize((text.size() / sizeof(long) + 1) * sizeof(long));
  const uint64_t address = (stack_pointer - kRedZone - text.size()) / sizeof(long) * sizeof(long);
  for (size_t at = 0; at < text.size(); at += sizeof(long)) {
    long word = 0;
    std::memcpy(&word, &text[at], sizeof(word));
    if (ptrace(PTRACE_POKEDATA, thread, address + at, word) != 0 && errno != ESRCH)
      fail_to_trace("ptrace", errno);
  }
  return address;
}

class Tracer {
 public:
  Tracer(pid_t child, FileCallListener& listener)
      : child_(child), listener_(listener), callers_{{child, Caller::Work}} {}

  ChildEnd run() {
    while (true) {
      Stop stop;
      stop.thread = TEMP_FAILURE_RETRY(waitpid(-1, &stop.status, __WALL));
      if (stop.thread < 0) fail_to_trace("waitpid", errno);
      if (stop.thread == running_alone_) {
        running_alone_.reset();
        listener_.after_call();
      }
      if (WIFSTOPPED(stop.status)) {
        waiting_.push_back(stop);
      } else if (stop.thread != child_) {
        replaced_.erase(stop.thread);
        const auto ended = callers_.extract(stop.thread);
        if (ended && ended.mapped() == Caller::Tool && stop.status != 0) listener_.on_tool_failure();
      } else {
        return WIFEXITED(stop.status) ? ChildEnd{.exit_status = WEXITSTATUS(stop.status)}
                                      : ChildEnd{.signal = WTERMSIG(stop.status)};
      }
      resume_waiting();
    }
  }

 private:
  struct Stop {
    pid_t thread = 0;
    int status = 0;

    [[nodiscard]] int event() const { return status >> 16; }
  };

  void resume_waiting() {
    // A new thread may stop before its parent's fork or clone event adds it to callers_. It waits until then.
    const auto may_go_on = [&](const Stop& stop) {
      return callers_.contains(stop.thread) && (!running_alone_ || stop.event() != PTRACE_EVENT_SECCOMP);
    };
    for (auto next = waiting_.begin();
         (next = std::ranges::find_if(waiting_, may_go_on)) != waiting_.end();) {
      resume(*next);
      waiting_.erase(next);
    }
  }

  // A thread can be killed while it is stopped, so ptrace may fail here. Its end is then reported next.
  void resume(const Stop& stop) {
    constexpr int kEndOfCall = SIGTRAP | 0x80;
    const int signal = WSTOPSIG(stop.status);
    __ptrace_request request = PTRACE_CONT;
    long delivered = 0;
    if (stop.event() == PTRACE_EVENT_SECCOMP) {
      announce_call(stop.thread);
      if (running_alone_ == stop.thread || replaced_.contains(stop.thread)) request = PTRACE_SYSCALL;
    } else if (stop.event() == PTRACE_EVENT_STOP) {
      if (signal != SIGTRAP) request = PTRACE_LISTEN;  // job control: it stays stopped until SIGCONT
    } else if (stop.event() != 0) {
      adopt_offspring(stop);
    } else if (signal != kEndOfCall) {
      delivered = signal;
    } else if (const auto replaced = replaced_.extract(stop.thread)) {
      set_call_argument(stop.thread, replaced.mapped());
    }
    ptrace(request, stop.thread, nullptr, delivered);
  }

  void adopt_offspring(const Stop& stop) {
    unsigned long offspring = 0;
    if (ptrace(PTRACE_GETEVENTMSG, stop.thread, nullptr, &offspring) != 0) return;
    Caller caller = callers_.at(stop.thread);
    if (caller == Caller::Work && stop.event() != PTRACE_EVENT_CLONE)  // A clone event is a new thread.
      caller = stop.event() == PTRACE_EVENT_VFORK ? Caller::Tool : Caller::Guest;
    callers_[static_cast<pid_t>(offspring)] = caller;
  }

  void announce_call(pid_t thread) {
    SyscallInfo info{};
    if (syscall(SYS_ptrace, kGetSyscallInfo, thread, sizeof(info), &info) < 0) {
      if (errno == ESRCH) return;
      fail_to_trace("ptrace", errno);
    }
    // The first call, aicsim's own, gives the architecture. A 32-bit program has other call numbers.
    if (!architecture_) architecture_ = info.arch;
    if (info.arch != architecture_) {
      throw Fault(FindingKind::Incomplete, "the point started a program for another architecture");
    }
    const std::optional<FileCall> call = decode_file_call(thread, info.number, info.arguments);
    if (!call) return;
    const CallPlan plan = listener_.before_call(*call, callers_.at(thread));
    if (plan.runs_alone) running_alone_ = thread;
    if (!plan.path) return;
    const size_t position = call->path_argument.value();
    set_call_argument(thread, {position, put_below_stack(thread, info.stack_pointer, *plan.path)});
    // After execve, the registers are another program's.
    if (call->use != FileUse::Execute && keeps_register(position))
      replaced_[thread] = {position, info.arguments[position]};
  }

  pid_t child_;
  FileCallListener& listener_;
  std::map<pid_t, Caller> callers_;         // the kind of process that each thread belongs to
  std::map<pid_t, CallArgument> replaced_;  // the original argument, put back when the thread's call ends
  std::list<Stop> waiting_;
  std::optional<pid_t> running_alone_;
  std::optional<uint32_t> architecture_;
};

}  // namespace

ChildEnd trace_file_calls(const std::function<void()>& work, FileCallListener& listener) {
  constexpr long kOptions = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL |
                            PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
  const SharedValue<int> filter_error;
  const int go_ahead = eventfd(0, EFD_CLOEXEC);
  if (go_ahead < 0) fail_to_trace("eventfd", errno);
  const pid_t child = fork();
  if (child == 0) run_filtered(work, go_ahead, *filter_error);
  if (child < 0) fail_to_trace("fork", errno);
  if (ptrace(PTRACE_SEIZE, child, nullptr, kOptions) != 0) {
    const int error = errno;
    kill(child, SIGKILL);
    fail_to_trace("ptrace", error);
  }
  eventfd_write(go_ahead, 1);
  close(go_ahead);
  const ChildEnd end = Tracer(child, listener).run();
  if (*filter_error != 0) fail_to_trace("seccomp", *filter_error);
  return end;
}

}  // namespace aicsim
