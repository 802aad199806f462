// Chooses the sources of an operator's host code, among its own and those of the rest of its repository.
#pragma once

#include <string>

#include "operator/architecture_files.h"
#include "operator/header_search.h"
#include "toolchain/manifest.h"

namespace aicsim {

// Returns the sources under op_host, except those of the aclnn interface, which aicsim does not run.
Paths host_sources_of(const std::filesystem::path& project);

struct HostSources {
  Paths required;
  SpareSources spare;
};

struct HostSurroundings {
  Repository& repository;
  const ArchitectureFiles& architecture;
  HeaderSearch& headers;  // It is given every source that is chosen.
  Paths dependencies;     // the projects that this one is declared to need
  Paths listed;           // the sources that the project's CMake files name
};

// `own` are the project's sources. `type` is the operator's name, or "" for all that those sources define.
HostSources choose_host_sources(const Paths& own, const std::string& type, const HostSurroundings& around);

}  // namespace aicsim
