#include "isolation/child_process.h"

#include <unistd.h>

#include <thread>

#include "support/catch.h"

namespace aicsim {
namespace {

[[noreturn]] void hang() {
  while (true) pause();
}

bool is_alive(pid_t process) { return kill(process, 0) == 0; }

// Starts a process that has left its parent's session and group, as a daemon does.
void start_daemon(volatile pid_t& daemon) {
  if (fork() == 0) {
    setsid();
    daemon = getpid();
    hang();
  }
  while (daemon == 0) std::this_thread::yield();
}

TEST_CASE("a child's exit status or signal is passed on") {
  CHECK(ChildProcess({.body = [] {}}).wait().exit_status == 0);
  CHECK(to_string(ChildProcess({.body = [] { _exit(7); }}).wait()) == "exit status 7");
  CHECK(to_string(ChildProcess({.body = [] { raise(SIGHUP); }}).wait()) == "signal SIGHUP");
}

TEST_CASE("a child is told of the timeout, and killed if it takes no notice") {
  const auto answer = [] {
    std::signal(kTimeoutSignal, [](int) { _exit(5); });
    hang();
  };
  const ChildEnd told = ChildProcess({.body = answer, .timeout_seconds = 0.3}).wait();
  CHECK(told.timed_out);
  CHECK(told.exit_status == 5);

  const auto ignore = [] {
    std::signal(kTimeoutSignal, SIG_IGN);
    hang();
  };
  const ChildEnd killed = ChildProcess({.body = ignore, .timeout_seconds = 0.3}).wait();
  CHECK(killed.timed_out);
  CHECK(to_string(killed) == "signal SIGKILL");
}

TEST_CASE("nothing that a child started outlives it") {
  const SharedValue<pid_t> daemon;
  ChildProcess({.body = [&] { start_daemon(*daemon); }}).wait();
  REQUIRE(*daemon > 0);
  CHECK_FALSE(is_alive(*daemon));
}

TEST_CASE("dropping a child ends it and tidies up") {
  const SharedValue<pid_t> daemon;
  const SharedValue<bool> tidied;
  {
    const auto body = [&] {
      start_daemon(*daemon);
      hang();
    };
    const ChildProcess child({.body = body, .tidy_up = [&] { *tidied = true; }});
    while (static_cast<volatile pid_t&>(*daemon) == 0) std::this_thread::yield();
    CHECK(is_alive(*daemon));
  }
  CHECK_FALSE(is_alive(*daemon));
  CHECK(*tidied);
}

}  // namespace
}  // namespace aicsim
