// Variables, properties and commands that are meant to configure targets, and whether they do.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diagnose/queries/flags.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose {

inline constexpr std::string_view separable_property = "CUDA_SEPARABLE_COMPILATION";
inline constexpr std::string_view resolve_property = "CUDA_RESOLVE_DEVICE_SYMBOLS";
inline constexpr std::string_view pic_property = "POSITION_INDEPENDENT_CODE";

// One of the project's own calls that is meant to affect how targets are compiled.
struct Setting {
  const Call* call = nullptr;
  std::string name;      // The variable, or the command.
  std::string property;  // The property that the variable initialises. Empty for flags.
  std::string value;
  std::vector<Flag> flags;  // The flags that this call itself adds.
  std::string language;     // Empty for any language.
  bool for_findcuda = false;
};

// The settings that only affect targets that are created later and in their scope.
std::vector<Setting> inherited_settings(const Project& project);

// The assignments of a variable that holds nvcc's flags, and of its _<CONFIG> variant.
std::vector<Setting> flag_settings(const Project& project, const std::string& variable);

// Whether a target has sources of the kind that a setting is for.
bool is_relevant_to(const Setting& setting, const Target& target);

// Whether a setting is relevant to a target, but the target is built without it.
bool is_missing_from(const Setting& setting, const Target& target);

// Whether a target is created after a setting and within its scope.
bool inherits(const Target& target, const Setting& setting);

// Whether a command whose name contains `part` comes after a call, in its directory, but in a
// branch that was not taken. The call may then be meant for targets that this configure does not
// add.
bool has_skipped_command(const Project& project, const Call& call, std::string_view part);

// Relates the targets that lack a setting, with `text`. The diagnosis is an error, and explains
// their errors, if the setting would have prevented those. Otherwise it is a warning.
void relate_affected_targets(const Project& project, const Setting& setting, const Targets& targets,
                             const std::string& text, Diagnosis& diagnosis);

// The project's own call that set a target's property after the target was created, or null.
const Call* later_setter(const Target& target, std::string_view property);

// A line that was meant to turn on a target's property, and did not.
struct IneffectiveSetting {
  Mention name;
  std::string reason;
};

// Finds misspelt names, variables used in place of properties, and variables that are set too late.
std::vector<IneffectiveSetting> ineffective_settings(const Project& project, const Target& target,
                                                     std::string_view property);

// For Rule::absorbs: the rules that report such lines, and those that report what follows from one.
inline constexpr RuleNames ineffective_setting_rules = {
    "legacy-variable-ignored", "misspelt-name", "setting-made-too-late", "setting-out-of-scope"};
inline constexpr RuleNames missing_setting_rules = {
    "missing-compiler-flag", "cuda-standard-mismatch", "architecture-too-old-for-source"};

}  // namespace cuweld::diagnose
