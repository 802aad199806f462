// events COUNT: the least that an event-driven simulator does. It takes the earliest of the pipes' events
// from a heap, and schedules that pipe's next one.
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <queue>
#include <random>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 2) return EXIT_FAILURE;
  constexpr size_t kPipes = 192;  // four on each of 48 cores
  const int64_t count = std::atoll(argv[1]);
  std::priority_queue<int64_t, std::vector<int64_t>, std::greater<>> ends({}, std::vector<int64_t>(kPipes));
  std::minstd_rand durations;

  const auto start = std::chrono::steady_clock::now();
  for (int64_t event = 0; event < count; ++event) {
    const int64_t now = ends.top();
    ends.pop();
    ends.push(now + 1 + static_cast<int64_t>(durations() % 1024));
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("the events on std::priority_queue\n%.6f seconds\n", taken.count());
  return ends.top() > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
