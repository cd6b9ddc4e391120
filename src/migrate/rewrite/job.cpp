#include "migrate/rewrite/job.h"

#include <algorithm>

namespace cuweld::migrate {

std::string Job::value(const project::Call& call, std::string_view variable) const {
  return project.variables().before(call, variable).value_or(project::Value{}).text;
}

bool Job::is_on(const project::Call& call, std::string_view variable) const {
  return project::Value{value(call, variable)}.is_true();
}

std::vector<const project::Call*> Job::object_runs() const {
  std::vector<const project::Call*> runs;
  for (const Site& site : sites) {
    if (site.kind == Site::Kind::modules) continue;
    runs.insert(runs.end(), site.statement->runs.begin(), site.statement->runs.end());
  }
  std::ranges::sort(runs, {}, &project::Call::index);
  return runs;
}

Statements Job::site_statements() const {
  Statements statements;
  for (const Site& site : sites) statements.push_back(site.statement);
  return statements;
}

Visits Job::object_visits() const {
  Statements statements;
  for (const Site& site : sites) {
    if (site.kind != Site::Kind::modules) statements.push_back(site.statement);
  }
  return flow.visits(statements);
}

bool Job::compiles_objects() const {
  return std::ranges::any_of(sites,
                             [](const Site& site) { return site.kind != Site::Kind::modules; });
}

bool Job::has_native_compiles() const {
  return std::ranges::any_of(project.compiles(), [](const project::Compile& compile) {
    return compile.is_cuda() && !compile.custom;
  });
}

bool Job::may_compile_natively() const {
  return has_native_compiles() ||
         survey.may_enable([](std::string_view language) { return language == "CUDA"; });
}

bool Job::needs_architectures_for_each_target() const {
  return has_native_compiles() || !survey.uses("CMAKE_CUDA_ARCHITECTURES").empty();
}

std::string Job::setting(const project::Compile& compile, const Key& key) const {
  for (const Record& record : commands) {
    const bool is_its = record.source == compile.source &&
                        record.target == (compile.target ? compile.target->name : "");
    if (is_its && record.settings.contains(key)) return record.settings.at(key);
  }
  return {};
}

}  // namespace cuweld::migrate
