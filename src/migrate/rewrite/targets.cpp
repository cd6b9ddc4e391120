// cuda_add_library() and cuda_add_executable().
#include <fmt/format.h>

#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/target_code.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

// CMake links the runtime into a program with CUDA files by itself, though after all else.
bool gets_runtime_anyway(const Job& job, const Site& site) {
  const auto is_simple = [&](const project::Target* target) {
    return std::ranges::any_of(target->compiles, &project::Compile::by_findcuda) && target->link &&
           std::ranges::none_of(target->link->arguments, [&](const std::string& word) {
             return os::contains(word, "cudart") && !os::contains(word, "cudart_static");
           });
  };
  const auto is_cuda_file = [](const auto* source) { return source->text.ends_with(".cu"); };
  if (site.kind != Site::Kind::executable || job.runtime != "CUDA::cudart_static") return false;
  return std::ranges::any_of(site.sources, is_cuda_file) &&
         std::ranges::all_of(site.targets, is_simple);
}

// Whether the next link of the target begins with the runtime, as FindCUDA's own did.
bool links_runtime_itself(const Job& job, const Site& site) {
  const Statement& site_statement = *site.statement;
  for (const Statement* link : job.survey.named({"target_link_libraries"})) {
    if (link->file != site_statement.file || link->command < site_statement.command ||
        link->text(0) != site.target->text) {
      continue;
    }
    return link->opener == site_statement.opener && !link->excludes(site_statement) &&
           link->text(1) == "${CUDA_LIBRARIES}";
  }
  return false;
}

// CMake wants STATIC and the like right after the name.
void move_keywords(Job& job, const Site& site) {
  const Statement& statement = *site.statement;
  Code moved;
  for (const listfile::Argument* keyword : site.keywords) {
    const bool follows_source = !site.sources.empty() && site.sources.front() < keyword;
    if (!follows_source) continue;
    moved.push_back(job.editor.written(statement, *keyword));
    job.editor.remove(statement, *keyword);
  }
  if (moved.empty()) return;
  const std::size_t end = site.target->span.end;
  job.editor.replace(statement, {end, end}, " " + spaced(moved));
}

// Neighbours go as one, so that a line with nothing else goes with them.
void remove_options(Job& job, const Site& site) {
  std::set<const listfile::Argument*> all(site.option_keywords.begin(), site.option_keywords.end());
  for (const Site::Options& options : site.options) {
    all.insert(options.arguments.begin(), options.arguments.end());
  }
  const listfile::File& file = *site.statement->file;
  std::vector<listfile::Argument> runs;
  for (const listfile::Argument* argument : all) {
    const bool follows_last =
        !runs.empty() &&
        file.text({runs.back().span.end, argument->span.begin}).find_first_not_of(" \t") ==
            std::string_view::npos;
    (follows_last ? runs.back() : runs.emplace_back(*argument)).span.end = argument->span.end;
  }
  for (const listfile::Argument& run : runs) job.editor.remove(*site.statement, run);
}

}  // namespace

void translate_target(Job& job, const Site& site) {
  const Statement& statement = *site.statement;
  Code before;
  std::string target = job.editor.written(statement, *site.target);
  if (os::is_one_of(target, {"${ARGV}", "${ARGN}"})) {
    before = {"set(cuda_arguments " + target + ")", "list(GET cuda_arguments 0 cuda_target)"};
    target = "${cuda_target}";
  }
  if (!job.survey.assignments("CUDA_INCLUDE_DIRS").empty()) {
    before.emplace_back("include_directories(${CUDA_INCLUDE_DIRS})");
  }
  Code after = target_settings(job, site, target);
  if (!gets_runtime_anyway(job, site) && !links_runtime_itself(job, site)) {
    after.push_back(
        fmt::format("target_link_libraries({} {}{})", target, job.link_keyword, job.runtime));
  }

  job.editor.rename(statement, site.kind == Site::Kind::library ? "add_library" : "add_executable");
  const std::string sources = sources_of(job, site, before);
  if (site.has_hidden_options) {
    job.editor.replace(statement, {site.sources.front()->span.begin, site.sources.back()->span.end},
                       sources);
  }
  append(before, source_languages(job, site.sources.empty() ? "${cuda_arguments}" : sources));
  move_keywords(job, site);
  remove_options(job, site);
  job.editor.insert_before(statement, before);
  job.editor.insert_after(statement, after);
}

}  // namespace cuweld::migrate
