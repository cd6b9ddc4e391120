#include "migrate/rewrite/target_properties.h"

#include "os/text.h"

namespace cuweld::migrate {

bool names_migrated_target(const Context& ctx, const Statement& statement, std::size_t index) {
  return std::ranges::any_of(ctx.macros, [&](const CompileMacro& macro) {
    if (!statement.ran() || macro.compiles.empty()) {
      return macro.target && macro.target->text == statement.text(index) &&
             !statement.excludes(*macro.statement);
    }
    return std::ranges::any_of(statement.runs, [&](const project::Call* run) {
      return index < run->arguments.size() &&
             os::has(macro.targets, ctx.project.target(run->arguments[index]));
    });
  });
}

std::vector<PropertySetting> find_property_settings(const Context& ctx, std::string_view property) {
  std::vector<PropertySetting> settings;
  for (const Statement* statement : ctx.index.calls_to({"set_target_properties", "set_property"})) {
    const bool takes_pairs = statement->name() == "set_target_properties";
    const std::size_t target = takes_pairs ? 0 : 1;
    const listfile::Argument* name = statement->command->find(property);
    const bool has_one_target =
        os::starts_with_one_of(statement->text(target + 1), {"PROPERT", "APPEND"}) &&
        (takes_pairs || statement->text(0) == "TARGET");
    if (!name || !has_one_target || !names_migrated_target(ctx, *statement, target)) continue;
    Arguments values = statement->arguments_from(statement->index_of(*name) + 1);
    if (takes_pairs && !values.empty()) values.resize(1);
    settings.push_back({statement, &statement->arguments()[target], name, std::move(values)});
  }
  return settings;
}

void remove_property_setting(Context& ctx, const PropertySetting& setting) {
  const Statement& statement = *setting.statement;
  ctx.editor.remove(statement, *setting.name);
  for (const listfile::Argument* value : setting.values) ctx.editor.remove(statement, *value);
  const listfile::File rest({}, ctx.editor.text(statement, statement.command->span));
  const bool is_empty = rest.commands().empty() || rest.commands().front().arguments.size() <= 2;
  if (statement.name() == "set_property" || is_empty) ctx.editor.remove(statement);
}

}  // namespace cuweld::migrate
