// Reads an nvcc command from the steps that --dryrun prints for it. That way nvcc itself applies
// its defaults, its rules of precedence and its forwarding of options.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "migrate/proof/snapshot.h"
#include "project/target.h"

namespace cuweld::migrate {

// If nvcc rejects a command, this is its only setting, and the value is nvcc's message.
inline const SettingKey nvcc_error{SettingKind::compiler, "error"};

class NvccCommandReader {
 public:
  // Reads a compile or a device link. Commands that differ only in their files share one dry run.
  const Settings& read(const project::Step& step);

 private:
  std::map<std::vector<std::string>, Settings> cache_;
};

// The exact nvcc command of FindCUDA's generated script. It is found by running the script, so it
// is also right for a project's modified copy of FindCUDA.
project::Step command_run_by_script(const project::Compile& compile);

}  // namespace cuweld::migrate
