#include "toolchain/cache.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <functional>

#include "support/catch.h"
#include "support/scratch.h"

namespace aicsim::test {
namespace {

// In a process of its own, whose hold on the entries ends with it.
void use_cache(const Scratch& cache, const std::function<void()>& use) {
  const pid_t child = fork();
  if (child == 0) {
    setenv("AICSIM_CACHE", cache.path().c_str(), /*overwrite=*/1);
    setenv("AICSIM_CACHE_MB", "1", /*overwrite=*/1);
    use();
    _exit(0);
  }
  waitpid(child, nullptr, 0);
}

TEST_CASE("a full cache drops the longest unused entries of any folder, but none in use") {
  const Scratch cache;
  const std::string third(340 << 10, 'x');
  const auto kept = [&] {
    std::string names;
    for (const char* entry : {"one/a", "two/b", "one/c", "one/d", "one/e", "one/f"}) {
      if (std::filesystem::exists(cache / "aicsim-1" / entry)) names += std::string_view(entry).back();
    }
    return names;
  };
  const auto keep = [&](const char* folder, const char* entry) {
    CacheFolder(folder, 100).keep(entry, third);
    usleep(20'000);  // a tick of the file system's clock
  };
  use_cache(cache, [&] {
    keep("one", "a");
    keep("two", "b");
    keep("one", "c");
    keep("one", "a");
  });
  use_cache(cache, [&] { keep("one", "d"); });
  CHECK(kept() == "acd");

  use_cache(cache, [&] {
    for (const char* entry : {"a", "c", "d"}) keep("one", entry);
    use_cache(cache, [&] { keep("one", "e"); });
  });
  CHECK(kept() == "acde");
  use_cache(cache, [&] { keep("one", "f"); });
  CHECK(kept() == "def");
}

}  // namespace
}  // namespace aicsim::test
