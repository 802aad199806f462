// Records the files that a point's result depends on, from its system calls. A point is one run of `aicsim
// sweep` or `compare`. Its stored result is reused only while those files are unchanged.
#pragma once

#include <map>
#include <set>
#include <string>

#include "io/json_input.h"
#include "isolation/mirror/own_files.h"

namespace aicsim {

struct Dependency {
  enum class Kind : uint8_t {
    Read,    // the file's contents
    Listed,  // the names in a folder, or those in the current folder that match "*.EXTENSION"
    Sought,  // whether the path exists, what kind of file it is, and a file's size and date
  };

  Kind kind = Kind::Sought;
  std::string path;  // relative to the current folder, unless the point named it from elsewhere

  bool operator==(const Dependency&) const = default;
  auto operator<=>(const Dependency&) const = default;
};

// Maps each dependency to its stamp_of() at the time of use.
using Dependencies = std::map<Dependency, std::string>;

// A digest that changes when the dependency does. It is quick: a file is judged by its date.
std::string stamp_of(const Dependency& dependency, const OwnFiles& own);

// {"read": [PATH...], "listed": [...], "sought": [...]}, in the map's order. JSON cannot hold every name, so
// '%' and bytes outside ASCII are written as %XX.
Json json_of(const Dependencies& dependencies);
std::vector<Dependency> parse_dependencies(const JsonNode& node);

// Collects a point's dependencies. It leaves out aicsim's own files and the system's programs, headers and
// libraries, which differ between the machines that may share a sweep.
//
// Logs, results and new kernels come and go in the current folder, and Python lists it at every start. So a
// point that lists the folder depends on the name of a log, result or kernel only if the point also
// reads a file there with the same extension.
class DependencyLog {
 public:
  // What a listing of the current folder may be looking for.
  enum class Listing : uint8_t {
    Headers,  // headers, as the build cache does: a name counts only if a file with its extension is read
    AnyName,  // any name, as with a search for "*.cfg" that may match nothing yet
  };

  // A point runs in a private copy of the user's folders. But `folder` is the real current folder, and all
  // paths given to this class are absolute and name the real files.
  DependencyLog(std::filesystem::path folder, const OwnFiles& own, Listing listing = Listing::Headers);

  void note(Dependency::Kind kind, const std::filesystem::path& path);
  // Notes that the point writes the real file or folder, which therefore is not one of its inputs.
  void note_written(const std::filesystem::path& path);
  // Notes an append, chmod or touch of the real file. The file stays an input if its size does not change.
  void note_amended(const std::filesystem::path& path);
  // Forgets that the point looked for a path, when that had no bearing on the result.
  void forget_search(const std::filesystem::path& path);
  void add(const DependencyLog& other);
  // Adds only the files that `other` read and that this log has not noted as read, under any path.
  void add_other_reads(const DependencyLog& other);

  [[nodiscard]] Dependencies dependencies() const;

 private:
  void stamp(const Dependency& dependency);
  [[nodiscard]] bool is_left_out(Dependency::Kind kind, const std::filesystem::path& path) const;
  [[nodiscard]] std::string name_of(const std::filesystem::path& path) const;

  std::filesystem::path folder_;
  const OwnFiles& own_;
  Listing listing_;
  std::vector<std::filesystem::path> system_;
  Dependencies noted_;
  std::set<std::string> written_;
  std::map<std::string, uintmax_t> amended_;  // each amended file, with its size before
  bool has_listed_folder_ = false;
  std::set<std::string> unlisted_patterns_;  // such as "*.bin", for files read from the current folder
};

}  // namespace aicsim
