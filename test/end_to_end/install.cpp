#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE("an installation can be moved, and needs no checkout") {
  const Workspace workspace;
  // Stripped, because the debug information of a debug build names its sources.
  const CommandResult installed =
      run_command({{AICSIM_CMAKE, "--install", build_folder(), "--strip", "--prefix", workspace / "prefix"}});
  INFO(installed.errors);
  REQUIRE(installed.status == 0);
  const fs::path moved = workspace / "my tools/aic sim";
  fs::create_directory(moved.parent_path());
  fs::rename(workspace / "prefix", moved);
  fs::copy(repository_file("kernels/launch"), workspace.path());

  const CommandResult run = run_command({.arguments = {moved / "bin/aicsim", "run", "scale_rows.json"},
                                         .folder = workspace.path(),
                                         .environment = {"AICSIM_CACHE=" + (workspace / "cache").string()}});
  INFO(run.errors);
  CHECK(run.status == 0);
  CHECK_THAT(run.errors, contains("scale_rows"));

  // The cache is searched too: a plugin names every header that it was compiled from.
  REQUIRE_FALSE(fs::is_empty(workspace / "cache"));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(workspace.path())) {
    CAPTURE(entry.path());
    if (entry.is_symlink()) {
      CHECK(fs::read_symlink(entry).is_relative());
      CHECK(fs::canonical(entry).string().starts_with(fs::canonical(workspace.path()).string()));
    }
    if (!entry.is_regular_file()) continue;
    const std::string contents = read_file(entry.path());
    CHECK(contents.find(repository_file("")) == std::string::npos);
    CHECK(contents.find(build_folder() / "") == std::string::npos);
  }
}

}  // namespace
}  // namespace aicsim::test
