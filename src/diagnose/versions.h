// Edits that hold for some toolkits, or some machines, and leave the others as they were.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "arch/version.h"
#include "diagnose/mend.h"
#include "listfile/branch.h"
#include "project/project.h"

namespace cuweld::diagnose {

// How the project's code can learn the toolkit's version at one of its calls.
struct VersionTest {
  VersionTest(const project::Project& project, const project::Call& user);

  std::string below(arch::Version version) const;
  std::string from(arch::Version version) const;

  std::string variable = "CUDAToolkit_VERSION";
  const project::Call* source = nullptr;  // The own call that sets it. Null if there is none.
  bool is_known = false;                  // Whether that comes before the user.
};

// As listfile::as_branches(), for edits of any of the project's CMake files.
Edits in_branches(const project::Project& project, const std::vector<listfile::Branch>& branches,
                  std::string_view variable = {});

// Makes the edits count only where a test holds.
Edits only_if(const project::Project& project, std::string test, Edits edits);

// Makes edits at a call count only from one toolkit on, or only before one. There are none if the
// version is not known there.
Edits from_toolkit(const project::Project& project, const project::Call* user,
                   arch::Version version, Edits edits);
Edits below_toolkit(const project::Project& project, const project::Call* user,
                    arch::Version version, Edits edits);

// Makes edits at a call count only on a machine that lacks a file, or a program of that name.
Edits unless_present(const project::Project& project, const project::Call* user,
                     const std::string& path, Edits edits);

// Puts a search for the toolkit before a call, which gives its version and may fail. There is no
// edit before project(), where CMake cannot search.
Edits look_for_toolkit(const project::Project& project, const project::Call& user);

// The first release after one, known or not.
arch::Version release_after(arch::Version version);

}  // namespace cuweld::diagnose
