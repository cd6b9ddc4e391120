#include <fmt/format.h>

#include "arch/version.h"
#include "migrate/rewrite/passes.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

constexpr arch::Version oldest_for_cmake_4{3, 5};

// 3.18 brought CUDA_ARCHITECTURES, and 3.20 dependency files for the custom commands of Makefiles.
arch::Version needed_version(const Job& job) {
  return {3, std::ranges::count(job.sites, Site::Kind::modules, &Site::kind) > 0 ? 20 : 18};
}

// Whether the statement's policies hold for some use of FindCUDA, or for the whole project.
bool governs_cuda(const Job& job, const Statement& statement) {
  if (statement.file->path() == job.survey.top()) return true;
  std::vector<const Statement*> users = job.survey.loads();
  for (const Site& site : job.sites) users.push_back(site.statement);
  return std::ranges::any_of(users, [&](const Statement* user) {
    return user->file == statement.file ||
           (statement.ran() && std::ranges::any_of(user->runs, [&](const project::Call* run) {
              return statement.runs.front()->directory->contains(*run->directory);
            }));
  });
}

void raise_version(Job& job, const Statement& statement) {
  const std::string_view range = statement.text(1);
  const std::size_t dots = range.find("...");
  const auto lowest = arch::Version::parse(range);
  const auto policies =
      dots == std::string::npos ? lowest : arch::Version::parse(range.substr(dots + 3));
  if (!lowest || !policies) return;
  const listfile::Span span = statement.arguments()[1].inside;
  const arch::Version needed = needed_version(job);
  const bool keeps = job.choices.keep_policies || job.choices.keep_oldest_policies;
  const arch::Version kept =
      job.choices.keep_oldest_policies ? *policies : std::max(*policies, oldest_for_cmake_4);

  if (!governs_cuda(job, statement) || (keeps && statement.name() == "cmake_policy")) {
    if (statement.ran() && kept > *policies) job.editor.replace(statement, span, kept.text());
  } else if (*lowest < needed) {
    const std::string_view upper_end = *policies > needed ? range.substr(dots) : "";
    job.editor.replace(statement, span, needed.text() + std::string(upper_end));
    if (keeps && kept < needed) {
      job.editor.insert_after(statement, {fmt::format("cmake_policy(VERSION {})", kept.text())});
    }
  }
}

// Before policy CMP0065, every program exported its symbols.
void keep_exports(Job& job, const Statement& minimum) {
  const bool did_by_default =
      !os::contains(minimum.text(1), "...") &&
      arch::Version::parse(minimum.text(1)).value_or(oldest_for_cmake_4) < arch::Version{3, 4} &&
      std::ranges::none_of(
          job.project.targets(),
          [](const project::Target* target) {
            return target->type == project::TargetType::executable && target->link &&
                   !target->link->has("-rdynamic");
          });
  if (did_by_default && !job.survey.named({"add_executable", "cuda_add_executable"}).empty()) {
    job.editor.insert_after(minimum, {"set(CMAKE_ENABLE_EXPORTS ON)"});
  }
}

}  // namespace

void raise_versions(Job& job) {
  const std::filesystem::path& top = job.survey.top();
  bool has_minimum = false;
  for (const Statement* statement : job.survey.named({"cmake_minimum_required", "cmake_policy"})) {
    const std::string_view policy = statement->text(1);
    if (statement->text(0) == "VERSION") raise_version(job, *statement);
    if (statement->name() == "cmake_minimum_required" && statement->file->path() == top &&
        !std::exchange(has_minimum, true)) {
      keep_exports(job, *statement);
    }
    const bool is_refused_by_cmake_4 =
        statement->ran() && policy <= "CMP0065" && !job.choices.keep_oldest_policies;
    if (statement->text(0) == "SET" && statement->text(2) == "OLD" &&
        (policy == "CMP0146" || is_refused_by_cmake_4)) {
      job.editor.remove(*statement);
    }
  }
  for (const Statement* statement : job.survey.assignments("CMAKE_POLICY_DEFAULT_CMP0146")) {
    job.editor.remove(*statement);
  }
  const auto first = std::ranges::find(job.survey.statements(), top,
                                       [](const Statement& each) { return each.file->path(); });
  if (!has_minimum && first != job.survey.statements().end()) {
    job.editor.insert_before(
        *first, {fmt::format("cmake_minimum_required(VERSION {})", needed_version(job).text())});
  }
}

}  // namespace cuweld::migrate
