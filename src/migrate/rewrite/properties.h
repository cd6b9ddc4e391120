// The statements that set something on the targets that FindCUDA compiled for.
#pragma once

#include <string_view>
#include <vector>

#include "migrate/rewrite/job.h"

namespace cuweld::migrate {

// Whether an argument names a target that gets CUDA files by the migration. Where the statement
// or the site did not run, both have to spell it alike.
bool names_converted_target(const Job& job, const Statement& statement, std::size_t index);

// One property in a set_target_properties() or set_property(TARGET).
struct PropertySetting {
  const Statement* statement;
  const listfile::Argument* target;
  const listfile::Argument* name;
  Arguments values;
};

// Only of statements that name a single target.
std::vector<PropertySetting> settings_of_converted_targets(const Job& job,
                                                           std::string_view property);

// Removes the statement too, once nothing else is left in it.
void remove_setting(Job& job, const PropertySetting& setting);

}  // namespace cuweld::migrate
