// CMake knows the toolkit's version only once CUDA is enabled. A list of architectures that is
// written after that point is simply wrapped in an if() on the version.
//
// A list that is written earlier must already be valid when CMake tests the compiler. So the fix
// removes the architectures before CUDA is enabled, and restores them afterwards if the version
// supports them.
#include "diagnose/edits/drop_architectures.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "diagnose/edits/architectures.h"
#include "diagnose/edits/calls.h"
#include "diagnose/edits/conditions.h"
#include "diagnose/queries/architectures.h"
#include "diagnose/queries/cmake_calls.h"
#include "listfile/branch.h"
#include "listfile/condition.h"
#include "nvcc/releases.h"

namespace cuweld::diagnose {
namespace {

// The toolkits before `boundary` (for old architectures) or from it on (for new ones), and the
// rejected architectures that they do not support either.
struct VersionRange {
  arch::Version boundary;
  Architectures unsupported;
};

// The release that removed or introduced an architecture. Empty if no known toolkit supports it.
std::optional<arch::Version> boundary_of(const DropRequest& request, Architecture architecture) {
  if (request.age == Age::too_old) {
    const nvcc::Release* last = nvcc::last_release_for(architecture);
    return last ? std::optional(release_after(last->version)) : std::nullopt;
  }
  const nvcc::Release& newest = nvcc::releases().back();
  const nvcc::Release* first = nvcc::first_release_for(architecture);
  if (!first && architecture.number < newest.architectures.back()) return std::nullopt;
  return std::max(first ? first->version : release_after(newest.version),
                  release_after(request.toolkit));
}

// The ranges that are farthest from the current toolkit come first.
std::vector<VersionRange> version_ranges(const DropRequest& request) {
  const bool is_old = request.age == Age::too_old;
  std::set<arch::Version> boundaries;
  for (const Architecture each : request.rejected) {
    if (const auto boundary = boundary_of(request, each)) boundaries.insert(*boundary);
  }
  std::vector<VersionRange> all;
  for (const arch::Version boundary : boundaries) {
    Architectures unsupported = request.rejected;
    std::erase_if(unsupported, [&](Architecture each) {
      const auto own = boundary_of(request, each);
      return own && (is_old ? *own >= boundary : *own <= boundary);
    });
    all.insert(is_old ? all.end() : all.begin(), {boundary, std::move(unsupported)});
  }
  return all;
}

bool may_assign(const listfile::Command& command, std::string_view variable) {
  return os::is_one_of(command.name, {"set", "unset", "list", "string"}) && command.find(variable);
}

// Whether a variable keeps its value from one call until CUDA is enabled, in every configuration.
bool is_unchanged_until(const Project& project, const Call& setter, const Call& enabling,
                        const std::string& variable) {
  if (setter.script != enabling.script || setter.scope != enabling.scope || !setter.written() ||
      !enabling.written() || setter.line > enabling.line || os::has(setter.arguments, "CACHE") ||
      executions(project, setter).size() > 1) {
    return false;
  }
  const listfile::File& file = setter.script->syntax();
  const auto interferes = [&](const listfile::Command& command) {
    return command.name != "message" && os::contains(file.text(command.span), variable);
  };
  const auto also_enables = [&](const listfile::Command& command) {
    return command.name == enabling.command && &command != enabling.written() &&
           command.find("CUDA");
  };
  const auto sets_it_elsewhere = [&](const project::Script& script, const listfile::Command& each) {
    return may_assign(each, variable) &&
           (&script != setter.script || listfile::definition_around(file, each));
  };
  return std::none_of(setter.written() + 1, enabling.written(), interferes) &&
         std::ranges::none_of(file.commands(), also_enables) &&
         !any_own_command(project, sets_it_elsewhere);
}

std::string indented(const std::string& code) {
  return code.empty()
             ? ""
             : "\t" + os::replace_all(code.substr(0, code.size() - 1), "\n", "\n\t") + "\n";
}

// The if() tests that are true when the variables along the origin chains have the project's values
// rather than a user's. An unconditional set() needs no test.
std::vector<std::string> tests_for_project_values(const Project& project,
                                                  const OriginChains& origins,
                                                  const Call& enabling) {
  std::set<std::string> tests;
  for (const OriginChain& origin : origins) {
    for (const Mention& step : origin) {
      const Call& call = *step.call;
      const std::string name = project::Variables::assigned_by(call);
      if (name.empty() || call.index > enabling.index || !call.written()) continue;
      const bool is_environment = name == "ENV{CUDAARCHS}";
      const auto caches = [](const Call* each) { return os::has(each->arguments, "CACHE"); };
      if (is_environment || caches(&call)) {
        std::vector<std::string> words;
        for (const Word& word : assigned_words(call)) words.push_back(word.text);
        tests.insert(fmt::format(R"("$CACHE{{{}}}" STREQUAL {})",
                                 is_environment ? architectures_variable : name,
                                 listfile::literal(join(words, ";"))));
      } else if (call.written()->depth > 0 && !os::contains(name, "{") &&
                 std::ranges::none_of(own_assignments(project, name), caches)) {
        tests.insert(fmt::format(R"(NOT {0} STREQUAL "$CACHE{{{0}}}")", name));
      }
    }
  }
  return {tests.begin(), tests.end()};
}

class DropEditor {
 public:
  DropEditor(const Project& project, const DropRequest& request)
      : project_(project), request_(request), ranges_(version_ranges(request)) {}

  std::vector<Edits> run() const {
    if (ranges_.empty()) return {substitution(request_.origins, request_.rejected)};
    std::vector<Edits> parts;
    std::map<std::string, OriginChains> by_version_variable;
    std::map<std::string, OriginChains> by_list_variable;
    for (const OriginChain& origin : request_.origins) {
      const VersionTest test(project_, *origin.front().call);
      const Call* setter = test.is_known ? nullptr : last_setter(origin, test);
      if (setter) {
        by_list_variable[project::Variables::assigned_by(*setter)].push_back(origin);
        continue;
      }
      if (!test.is_known) parts.push_back(insert_toolkit_search(project_, *origin.front().call));
      by_version_variable[test.is_known ? test.variable : "CUDAToolkit_VERSION"].push_back(origin);
    }
    for (const auto& [variable, origins] : by_version_variable) {
      parts.push_back(wrap_in_version_test(variable, origins));
    }
    for (const auto& [variable, origins] : by_list_variable)
      remove_and_restore(variable, origins, parts);
    return parts;
  }

 private:
  // The assignment whose variable holds the architecture when the version becomes known, or null.
  static const Call* last_setter(const OriginChain& origin, const VersionTest& test) {
    const Call* last = nullptr;
    for (const Mention& step : origin) {
      if (test.set_by && step.call->index < test.set_by->index) last = step.call;
    }
    return last && os::is_one_of(last->command, {"set", "list", "string"}) ? last : nullptr;
  }

  std::string test_for(const VersionTest& test, const VersionRange& range) const {
    if (request_.age == Age::too_new) return test.at_least(range.boundary);
    // With Clang as the CUDA compiler, this variable does not hold the toolkit's version.
    return test.below(range.boundary) + (test.variable.starts_with("CMAKE_")
                                             ? " OR CMAKE_CUDA_COMPILER_ID STREQUAL \"Clang\""
                                             : "");
  }

  Edits substitution(const OriginChains& origins, const Architectures& unsupported) const {
    const bool is_all = unsupported == request_.rejected;
    const Substitution substitute = [&](Architecture each) -> std::optional<Architecture> {
      if (!os::has(unsupported, each)) return each;
      const bool is_last = is_all && !request_.others_remain && each == unsupported.back();
      return is_last ? std::optional(request_.replacement) : std::nullopt;
    };
    Edits edits;
    std::set<const listfile::Argument*> edited;
    for (const OriginChain& origin : origins) {
      const Mention& written = origin.front();
      if (!edited.insert(written.argument).second || (!written.literal && !is_all)) continue;
      const Edits more = written.literal ? substitute_architectures(written, substitute)
                                         : select_architecture(written, request_.replacement);
      if (more.empty() && is_all) return {};
      append(edits, more);
    }
    return edits;
  }

  Edits wrap_in_version_test(const std::string& variable, const OriginChains& origins) const {
    VersionTest test(project_, *origins.front().front().call);
    test.variable = variable;
    std::vector<listfile::Branch> branches;
    for (const VersionRange& each : ranges_) {
      branches.push_back({test_for(test, each), substitution(origins, each.unsupported)});
    }
    branches.push_back({"", substitution(origins, request_.rejected)});
    if (branches.back().edits.empty()) return {};
    return in_branches(project_, branches, unused_name(project_, "gpu_architectures"));
  }

  // CMake code that removes architectures from a variable that currently holds `value`.
  std::string removal_code(const std::string& variable, const std::string& value,
                           const Architectures& unsupported, bool may_differ) const {
    std::vector<std::string> items;
    for (const std::string& item : project::split_list(value)) {
      const auto entry = arch::Request::parse(item);
      if (entry && os::has(unsupported, entry->architecture)) items.push_back(item);
    }
    const bool is_all = unsupported == request_.rejected;
    const bool replaces = is_all && !request_.others_remain;
    if (!items.empty()) {
      std::string code = fmt::format("list(REMOVE_ITEM {} {})\n", variable, fmt::join(items, " "));
      if (replaces || (is_all && may_differ && variable == architectures_variable)) {
        code += fmt::format("if({0} STREQUAL \"\")\n\tset({0} {1})\nendif()\n", variable,
                            format_like(items.front(), request_.replacement));
      }
      return code;
    }
    std::string code;
    for (auto each = unsupported.rbegin(); each != unsupported.rend(); ++each) {
      const bool is_gencode = os::contains(value, "arch=compute_" + each->text() + ",");
      if (is_gencode && !(replaces && each == unsupported.rbegin())) {
        code += fmt::format(
            "string(REGEX REPLACE \"(-gencode|--generate-code)[ =;]arch=compute_{1},[^ ;]*\" \"\" "
            "{0} \"${{{0}}}\")\n",
            variable, each->text());
        continue;
      }
      const std::string lead = os::contains(value, "_" + each->text()) ? "_" : "";
      const std::string_view model = project::find_token(value, each->text()) ? "" : ".";
      if (!project::find_token(value, format_like(model, *each))) continue;
      code +=
          fmt::format("string(REPLACE \"{1}{2}\" \"{1}{3}\" {0} \"${{{0}}}\")\n", variable, lead,
                      format_like(model, *each), format_like(model, request_.replacement));
    }
    return code;
  }

  // Whether repeating the set() after CUDA is enabled restores the original value.
  bool can_be_repeated(const Call& setter, const Call& enabling, const OriginChain& origin) const {
    const listfile::File& file = setter.script->syntax();
    return ranges_.size() == 1 && ranges_[0].unsupported.empty() &&
           origin.front().call == &setter && setter.command == "set" &&
           !os::contains(file.text(setter.written()->span), "$") &&
           (setter.written()->depth == 0 || listfile::conditions_of(file, *setter.written()) ==
                                                listfile::conditions_of(file, *enabling.written()));
  }

  void remove_and_restore(std::string variable, const OriginChains& origins,
                          std::vector<Edits>& parts) const {
    const VersionTest test(project_, *origins.front().front().call);
    const Call& enabling = *test.set_by;
    const Call& setter = *last_setter(origins.front(), test);
    const std::string value =
        project_.variables().before(enabling, variable).value_or(Value{}).text;
    const bool is_direct =
        variable != "ENV{CUDAARCHS}" && is_unchanged_until(project_, setter, enabling, variable) &&
        std::ranges::all_of(origins,
                            [&](auto& each) { return last_setter(each, test) == &setter; });
    if (is_direct && std::ranges::all_of(origins, [&](const OriginChain& each) {
          return can_be_repeated(setter, enabling, each);
        })) {
      parts.push_back(substitution(origins, request_.rejected));
      parts.push_back(insert_after(
          &enabling, fmt::format("if({})\n\tset({})\nendif()", test_for(test, ranges_[0]),
                                 listfile::test_of(setter.script->syntax(), *setter.written()))));
      return;
    }
    if (variable == "ENV{CUDAARCHS}") {
      variable = architectures_variable;
      parts.push_back(insert_after(
          &setter, fmt::format(R"(set({} "$ENV{{CUDAARCHS}}" CACHE STRING "CUDA architectures"))",
                               variable)));
    }

    const std::string saved =
        unused_name(project_, "REQUESTED_" + os::replace_all(variable, "CMAKE_", ""));
    std::string removal = fmt::format("set({} \"${{{}}}\")\n{}", saved, variable,
                                      removal_code(variable, value, request_.rejected, !is_direct));
    if (const auto tests = tests_for_project_values(project_, origins, enabling); !tests.empty()) {
      removal =
          fmt::format("if({})\n{}endif()\n", listfile::conjunction_of(tests), indented(removal));
    }
    removal.insert(
        0, "# Leave out the architectures that some toolkits lack, until the version is known.\n");
    const std::string_view lines = std::string_view(removal).substr(0, removal.size() - 1);
    parts.push_back(is_direct ? insert_after(&setter, lines) : insert_before(&enabling, lines));
    std::string restoration;
    for (const VersionRange& each : ranges_) {
      restoration +=
          fmt::format("{}if({})\n\tset({} \"${{{}}}\")\n{}", restoration.empty() ? "" : "else",
                      listfile::conjunction_of({saved, test_for(test, each)}), variable, saved,
                      indented(removal_code(variable, value, each.unsupported, false)));
    }
    parts.push_back(insert_after(&enabling, restoration + "endif()"));
  }

  const Project& project_;
  const DropRequest& request_;
  const std::vector<VersionRange> ranges_;
};

}  // namespace

std::vector<Edits> drop_architectures(const Project& project, const DropRequest& request) {
  return DropEditor(project, request).run();
}

}  // namespace cuweld::diagnose
