#include "migrate/rewrite/properties.h"

#include "os/text.h"

namespace cuweld::migrate {

bool names_converted_target(const Job& job, const Statement& statement, std::size_t index) {
  return std::ranges::any_of(job.sites, [&](const Site& site) {
    const bool is_spelt_alike = site.target && site.target->text == statement.text(index) &&
                                !statement.excludes(*site.statement);
    if (is_spelt_alike && (!statement.ran() || site.compiles.empty())) return true;
    return !site.compiles.empty() && std::ranges::any_of(statement.runs, [&](const auto* run) {
      return index < run->arguments.size() &&
             os::has(site.targets, job.project.target(run->arguments[index]));
    });
  });
}

std::vector<PropertySetting> settings_of_converted_targets(const Job& job,
                                                           std::string_view property) {
  std::vector<PropertySetting> settings;
  for (const Statement* statement : job.survey.named({"set_target_properties", "set_property"})) {
    const bool sets_many = statement->name() == "set_target_properties";
    const std::size_t target = sets_many ? 0 : 1;
    const listfile::Argument* name = statement->command->find(property);
    const bool has_one_target =
        os::starts_with_one_of(statement->text(target + 1), {"PROPERT", "APPEND"}) &&
        (sets_many || statement->text(0) == "TARGET");
    if (!name || !has_one_target || !names_converted_target(job, *statement, target)) continue;
    PropertySetting setting{statement, &statement->arguments()[target], name};
    for (std::size_t i = statement->index_of(*name) + 1; i < statement->arguments().size(); ++i) {
      if (!sets_many || setting.values.empty())
        setting.values.push_back(&statement->arguments()[i]);
    }
    settings.push_back(std::move(setting));
  }
  return settings;
}

void remove_setting(Job& job, const PropertySetting& setting) {
  const Statement& statement = *setting.statement;
  job.editor.remove(statement, *setting.name);
  for (const listfile::Argument* value : setting.values) job.editor.remove(statement, *value);
  const listfile::File left({}, job.editor.written(statement, statement.command->span));
  const bool is_bare = left.commands().empty() || left.commands().front().arguments.size() <= 2;
  if (statement.name() == "set_property" || is_bare) job.editor.remove(statement);
}

}  // namespace cuweld::migrate
