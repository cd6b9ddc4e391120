// What the proof compares: the settings of each compile, link and binary, in a form that does not
// depend on how they were spelled.
#pragma once

#include <compare>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cuweld::migrate {

enum class SettingKind {
  // Of a compile.
  compiler,
  definition,
  include_path,  // The value has one directory a line, in search order.
  standard,
  optimisation,
  architectures,
  relocatability,
  position_independence,
  debug_information,
  warning,
  option,
  output_file,
  // Of a target.
  source,
  device_link,
  library,
  library_order,
  library_directory,
  run_path,
  link_option,
  runtime,
  // Of a binary.
  device_code,
  needed_library,
  exported_symbol,
  // Of the project.
  custom_command,
  custom_target,
  test,
  install_rule,
  generated_line,
  // Whether a whole record exists.
  existence,
};

struct SettingKey {
  SettingKind kind;
  std::string name;  // For the kinds that have many settings, such as the name of a macro.

  auto operator<=>(const SettingKey&) const = default;
};

// No value is empty. A setting that is either there or not has the value `present`.
using Settings = std::map<SettingKey, std::string>;
inline constexpr const char* present = "present";

// A record describes a compile if it has a source, else a target if it has one, else the project.
struct Record {
  std::string target;
  std::filesystem::path source;
  Settings settings;
};

using Snapshot = std::vector<Record>;

struct Difference {
  std::string target;
  std::filesystem::path source;
  SettingKey key;
  std::string before;  // Each of these two is empty if the setting is absent.
  std::string after;
  std::string_view allowed_by;  // The name of an AllowedDifference. Empty if it fails the proof.

  bool is(SettingKind kind) const { return key.kind == kind; }
  bool is_new() const { return before.empty(); }
  bool is_lost() const { return after.empty(); }

  // For example, "definition NVCC=1 is lost".
  std::string description() const;
};

// Pairs the records by source and target, and lists every setting that differs.
std::vector<Difference> compare(const Snapshot& before, const Snapshot& after);

}  // namespace cuweld::migrate
