// A program that asks for its executable is told its own file, and never aicsim's.
#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

constexpr std::string_view kFindsItself = R"(#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <thread>
namespace fs = std::filesystem;
std::string link_at(const std::string& path) {
  char text[4096];
  return std::string(text, readlink(path.c_str(), text, sizeof text));
}
const std::string before_main = link_at("/proc/self/exe");
int main(int, char** argv) {
  std::error_code error;
  char text[4096];
  Dl_info info;
  dladdr((void*)&link_at, &info);
  std::set<std::string> answers{before_main, link_at("/proc/" + std::to_string(getpid()) + "/exe"),
      realpath("/proc/self/exe", text), (const char*)getauxval(AT_EXECFN), info.dli_fname,
      fs::read_symlink("/proc/self/exe"), fs::read_symlink("/proc/self/exe", error),
      fs::canonical("/proc/self/exe"), fs::canonical("/proc/self/exe", error),
      fs::weakly_canonical("/proc/self/exe"), fs::weakly_canonical("/proc/self/exe", error),
      fs::canonical(argv[0]), fs::canonical(program_invocation_name)};
  std::thread([&] { answers.insert(link_at("/proc/self/exe")); }).join();
  for (const std::string& answer : answers) std::cout << fs::relative(answer).string() << '\n';
  std::ofstream(fs::path(before_main).parent_path() / "written.txt") << "here";
  return link_at("/proc/self/cwd") == fs::current_path() ? 0 : 1;
})";

TEST_CASE("every way to ask for the executable gives the source or plugin that was run") {
  Workspace workspace;
  workspace.write("src/p.asc", kFindsItself);
  workspace.write("out/keep", "");
  REQUIRE(workspace.aicsim({"build", "src/p.asc", "-o", "out/p.so"}).status == 0);
  for (const std::filesystem::path file : {"src/p.asc", "out/p.so"}) {
    const Outcome outcome = workspace.run({file});
    INFO(outcome.errors);
    CHECK(outcome.status == 0);
    CHECK(outcome.output == file.string() + "\n");
    CHECK(workspace.read(file.parent_path() / "written.txt") == "here");
  }
  std::filesystem::remove(workspace / "src/written.txt");
  CHECK(workspace.compare({"src/p.asc", "-p", "a2,a3"}).points.at(0).report.status() == Status::Ok);
  CHECK_FALSE(std::filesystem::exists(workspace / "src/written.txt"));
}

}  // namespace
}  // namespace aicsim::test
