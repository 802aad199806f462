// Finds the headers that an operator takes from the rest of its repository. A real build gets them from
// include folders that its scripts and the toolkit put together, or copies them next to the kernel. So a
// header that the usual folders lack is looked for by its name, and reached through a file that forwards to
// it.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "operator/repository.h"

namespace aicsim {

class HeaderSearch {
 public:
  struct Places {
    Paths folders;       // those that the compiler is given
    Paths named;         // further folders, which the project's CMake files name
    Paths dependencies;  // the projects that this one is declared to need
    bool is_host = false;
  };

  HeaderSearch(Repository& repository, Places places) : repository_(repository), places_(std::move(places)) {}

  // Finds every header that the source may include, whatever #if surrounds it. Returns the source and those
  // headers, except for the files that an earlier call returned. `forced` are the names of -include options.
  Paths follow(const std::filesystem::path& source, const std::vector<std::string>& forced = {});

  // Returns the include folder with the forwarding files, if any is needed. Search it after all others.
  [[nodiscard]] std::optional<std::filesystem::path> forwarding_folder() const;

 private:
  // To find "a/b.h" at X/a/b.h, X must be an include folder. A Tie says how closely X is related to the
  // project, and the closest comes first.
  enum class Tie : uint8_t { Own, Dependency, Shared, BuiltTogether, None };

  std::optional<std::filesystem::path> resolve(const std::string& name,
                                               const std::filesystem::path& includer);
  std::optional<std::filesystem::path> search(const std::filesystem::path& name,
                                              const std::filesystem::path& includer);
  std::optional<std::filesystem::path> best_in_repository(const std::filesystem::path& tail,
                                                          const std::filesystem::path& includer);
  [[nodiscard]] Tie tie_of(const std::filesystem::path& base, const std::filesystem::path& tail) const;

  Repository& repository_;
  Places places_;
  std::set<std::filesystem::path> met_;
  std::map<std::string, std::filesystem::path> forwarded_;  // by the name in the #include
  std::set<std::string> toolkit_aliases_;
};

}  // namespace aicsim
