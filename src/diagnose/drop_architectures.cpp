// A list that is written once CMake knows the toolkit's version gets an if() around it. One that is
// written earlier must already be right for CMake's trial of the compiler. So it loses the
// architectures first, and gets them back where the version has turned out to allow it.
#include "diagnose/drop_architectures.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/architecture_edits.h"
#include "diagnose/architectures.h"
#include "diagnose/calls.h"
#include "diagnose/versions.h"
#include "listfile/condition.h"
#include "nvcc/releases.h"
#include "os/text.h"

namespace cuweld::diagnose {
namespace {

using arch::Architecture;
using project::Call;
using project::Trail;
using Architectures = std::vector<Architecture>;

// The toolkits on the far side of one release, and the architectures that even they lack.
struct OtherToolkits {
  arch::Version boundary;
  Architectures lacking;
};

// The release that removed an architecture, or brought it. Empty if no known toolkit has it.
std::optional<arch::Version> boundary_of(const Dropping& dropping, Architecture architecture) {
  if (dropping.age == Age::too_old) {
    const nvcc::Release* last = nvcc::last_release_for(architecture);
    return last ? std::optional(release_after(last->version)) : std::nullopt;
  }
  const nvcc::Release& newest = nvcc::releases().back();
  const nvcc::Release* first = nvcc::first_release_for(architecture);
  if (!first && architecture.number < newest.architectures.back()) return std::nullopt;
  return std::max(first ? first->version : release_after(newest.version),
                  release_after(dropping.toolkit));
}

// The farthest from this toolkit come first.
std::vector<OtherToolkits> other_toolkits(const Dropping& dropping) {
  const bool is_old = dropping.age == Age::too_old;
  std::set<arch::Version> boundaries;
  for (const Architecture each : dropping.rejected) {
    if (const auto boundary = boundary_of(dropping, each)) boundaries.insert(*boundary);
  }
  std::vector<OtherToolkits> all;
  for (const arch::Version boundary : boundaries) {
    Architectures lacking = dropping.rejected;
    std::erase_if(lacking, [&](Architecture each) {
      const auto own = boundary_of(dropping, each);
      return own && (is_old ? *own >= boundary : *own <= boundary);
    });
    all.insert(is_old ? all.end() : all.begin(), {boundary, std::move(lacking)});
  }
  return all;
}

bool assigns_in_text(const listfile::Command& command, std::string_view variable) {
  return os::is_one_of(command.name, {"set", "unset", "list", "string"}) && command.find(variable);
}

// Whether a variable goes from one call to the enabling of CUDA untouched, whatever the options.
bool goes_straight_to(const project::Project& project, const Call& setter, const Call& enabling,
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
  const auto sets_it_elsewhere = [&](const auto& entry) {
    return entry.second.own() &&
           std::ranges::any_of(
               entry.second.syntax().commands(), [&](const listfile::Command& each) {
                 return assigns_in_text(each, variable) &&
                        (&entry.second != setter.script || listfile::definition_around(file, each));
               });
  };
  return std::none_of(setter.written() + 1, enabling.written(), interferes) &&
         std::ranges::none_of(file.commands(), also_enables) &&
         std::ranges::none_of(project.trace().scripts(), sets_it_elsewhere);
}

std::string indented(const std::string& code) {
  return code.empty()
             ? ""
             : "\t" + os::replace_all(code.substr(0, code.size() - 1), "\n", "\n\t") + "\n";
}

// The tests that hold while the variables along some trails have the project's values, and not a
// user's. A set() that runs under no condition needs none.
std::vector<std::string> tests_for_own_values(const project::Project& project,
                                              const std::vector<Trail>& trails,
                                              const Call& enabling) {
  std::set<std::string> tests;
  for (const Trail& trail : trails) {
    for (const project::Mention& step : trail) {
      const Call& call = *step.call;
      const std::string name = project::Variables::assigned_by(call);
      if (name.empty() || call.index > enabling.index || !call.written()) continue;
      const bool is_environment = name == "ENV{CUDAARCHS}";
      const auto caches = [](const Call* each) { return os::has(each->arguments, "CACHE"); };
      if (is_environment || caches(&call)) {
        std::vector<std::string> words;
        for (const project::Word& word : assigned_words(call)) words.push_back(word.text);
        tests.insert(fmt::format(R"("$CACHE{{{}}}" STREQUAL {})",
                                 is_environment ? architectures_variable : name,
                                 listfile::literal(fmt::format("{}", fmt::join(words, ";")))));
      } else if (call.written()->depth > 0 && !os::contains(name, "{") &&
                 std::ranges::none_of(own_assignments(project, name), caches)) {
        tests.insert(fmt::format(R"(NOT {0} STREQUAL "$CACHE{{{0}}}")", name));
      }
    }
  }
  return {tests.begin(), tests.end()};
}

class Dropper {
 public:
  Dropper(const project::Project& project, const Dropping& dropping)
      : project_(project), dropping_(dropping), others_(other_toolkits(dropping)) {}

  std::vector<Edits> run() const {
    if (others_.empty()) return {substitution(dropping_.trails, dropping_.rejected)};
    std::vector<Edits> parts;
    std::map<std::string, std::vector<Trail>> by_version_variable;
    std::map<std::string, std::vector<Trail>> by_carrier;
    for (const Trail& trail : dropping_.trails) {
      const VersionTest test(project_, *trail.front().call);
      const Call* carrier = test.is_known ? nullptr : last_setter(trail, test);
      if (carrier) {
        by_carrier[project::Variables::assigned_by(*carrier)].push_back(trail);
        continue;
      }
      if (!test.is_known) parts.push_back(look_for_toolkit(project_, *trail.front().call));
      by_version_variable[test.is_known ? test.variable : "CUDAToolkit_VERSION"].push_back(trail);
    }
    for (const auto& [variable, trails] : by_version_variable) {
      parts.push_back(branch_in_place(variable, trails));
    }
    for (const auto& [variable, trails] : by_carrier) restore_later(variable, trails, parts);
    return parts;
  }

 private:
  // The assignment whose variable holds the architecture when the version becomes known, or null.
  static const Call* last_setter(const Trail& trail, const VersionTest& test) {
    const Call* last = nullptr;
    for (const project::Mention& step : trail) {
      if (test.source && step.call->index < test.source->index) last = step.call;
    }
    return last && os::is_one_of(last->command, {"set", "list", "string"}) ? last : nullptr;
  }

  std::string test_for(const VersionTest& test, const OtherToolkits& toolkits) const {
    if (dropping_.age == Age::too_new) return test.from(toolkits.boundary);
    // Clang's own version says nothing of the toolkit's.
    return test.below(toolkits.boundary) + (test.variable.starts_with("CMAKE_")
                                                ? " OR CMAKE_CUDA_COMPILER_ID STREQUAL \"Clang\""
                                                : "");
  }

  Edits substitution(const std::vector<Trail>& trails, const Architectures& lacking) const {
    const bool is_all = lacking == dropping_.rejected;
    const Substitute substitute = [&](Architecture each) -> std::optional<Architecture> {
      if (!os::has(lacking, each)) return each;
      const bool is_last = is_all && !dropping_.others_remain && each == lacking.back();
      return is_last ? std::optional(dropping_.replacement) : std::nullopt;
    };
    Edits edits;
    std::set<const listfile::Argument*> edited;
    for (const Trail& trail : trails) {
      const project::Mention& written = trail.front();
      if (!edited.insert(written.argument).second || (!written.literal && !is_all)) continue;
      const Edits more = written.literal ? substitute_architectures(written, substitute)
                                         : select_architecture(written, dropping_.replacement);
      if (more.empty() && is_all) return {};
      edits.insert(edits.end(), more.begin(), more.end());
    }
    return edits;
  }

  Edits branch_in_place(const std::string& variable, const std::vector<Trail>& trails) const {
    VersionTest test(project_, *trails.front().front().call);
    test.variable = variable;
    std::vector<listfile::Branch> branches;
    for (const OtherToolkits& each : others_) {
      branches.push_back({test_for(test, each), substitution(trails, each.lacking)});
    }
    branches.push_back({"", substitution(trails, dropping_.rejected)});
    if (branches.back().edits.empty()) return {};
    return in_branches(project_, branches, unused_name(project_, "gpu_architectures"));
  }

  // Code that takes architectures out of a variable that now holds `value`.
  std::string filter(const std::string& variable, const std::string& value,
                     const Architectures& lacking, bool may_differ) const {
    std::vector<std::string> items;
    for (const std::string& item : project::split_list(value)) {
      const auto request = arch::Request::parse(item);
      if (request && os::has(lacking, request->architecture)) items.push_back(item);
    }
    const bool is_all = lacking == dropping_.rejected;
    const bool replaces = is_all && !dropping_.others_remain;
    if (!items.empty()) {
      std::string code = fmt::format("list(REMOVE_ITEM {} {})\n", variable, fmt::join(items, " "));
      if (replaces || (is_all && may_differ && variable == architectures_variable)) {
        code += fmt::format("if({0} STREQUAL \"\")\n\tset({0} {1})\nendif()\n", variable,
                            spelt_like(items.front(), dropping_.replacement));
      }
      return code;
    }
    std::string code;
    for (auto each = lacking.rbegin(); each != lacking.rend(); ++each) {
      const bool is_gencode = os::contains(value, "arch=compute_" + each->text() + ",");
      if (is_gencode && !(replaces && each == lacking.rbegin())) {
        code += fmt::format(
            "string(REGEX REPLACE \"(-gencode|--generate-code)[ =;]arch=compute_{1},[^ ;]*\" \"\" "
            "{0} \"${{{0}}}\")\n",
            variable, each->text());
        continue;
      }
      const std::string lead = os::contains(value, "_" + each->text()) ? "_" : "";
      const std::string_view model = project::find_token(value, each->text()) ? "" : ".";
      if (!project::find_token(value, spelt_like(model, *each))) continue;
      code += fmt::format("string(REPLACE \"{1}{2}\" \"{1}{3}\" {0} \"${{{0}}}\")\n", variable,
                          lead, spelt_like(model, *each), spelt_like(model, dropping_.replacement));
    }
    return code;
  }

  // Whether saying the assignment again, once the version is known, restores what it gave.
  bool can_be_repeated(const Call& setter, const Call& enabling, const Trail& trail) const {
    const listfile::File& file = setter.script->syntax();
    return others_.size() == 1 && others_[0].lacking.empty() && trail.front().call == &setter &&
           setter.command == "set" && !os::contains(file.text(setter.written()->span), "$") &&
           (setter.written()->depth == 0 || listfile::conditions_of(file, *setter.written()) ==
                                                listfile::conditions_of(file, *enabling.written()));
  }

  void restore_later(std::string variable, const std::vector<Trail>& trails,
                     std::vector<Edits>& parts) const {
    const VersionTest test(project_, *trails.front().front().call);
    const Call& enabling = *test.source;
    const Call& setter = *last_setter(trails.front(), test);
    const std::string value =
        project_.variables().before(enabling, variable).value_or(project::Value{}).text;
    const bool is_direct =
        variable != "ENV{CUDAARCHS}" && goes_straight_to(project_, setter, enabling, variable) &&
        std::ranges::all_of(trails, [&](auto& each) { return last_setter(each, test) == &setter; });
    if (is_direct && std::ranges::all_of(trails, [&](const Trail& each) {
          return can_be_repeated(setter, enabling, each);
        })) {
      parts.push_back(substitution(trails, dropping_.rejected));
      parts.push_back(after(
          &enabling, fmt::format("if({})\n\tset({})\nendif()", test_for(test, others_[0]),
                                 listfile::test_of(setter.script->syntax(), *setter.written()))));
      return;
    }
    if (variable == "ENV{CUDAARCHS}") {
      variable = architectures_variable;
      parts.push_back(after(
          &setter, fmt::format(R"(set({} "$ENV{{CUDAARCHS}}" CACHE STRING "CUDA architectures"))",
                               variable)));
    }

    const std::string saved =
        unused_name(project_, "REQUESTED_" + os::replace_all(variable, "CMAKE_", ""));
    std::string removal = fmt::format("set({} \"${{{}}}\")\n{}", saved, variable,
                                      filter(variable, value, dropping_.rejected, !is_direct));
    if (const auto tests = tests_for_own_values(project_, trails, enabling); !tests.empty()) {
      removal =
          fmt::format("if({})\n{}endif()\n", listfile::conjunction_of(tests), indented(removal));
    }
    removal.insert(0, "# What some toolkits lack is left out until the version is known.\n");
    const std::string_view lines = std::string_view(removal).substr(0, removal.size() - 1);
    parts.push_back(is_direct ? after(&setter, lines) : before(&enabling, lines));
    std::string restoration;
    for (const OtherToolkits& each : others_) {
      restoration +=
          fmt::format("{}if({})\n\tset({} \"${{{}}}\")\n{}", restoration.empty() ? "" : "else",
                      listfile::conjunction_of({saved, test_for(test, each)}), variable, saved,
                      indented(filter(variable, value, each.lacking, false)));
    }
    parts.push_back(after(&enabling, restoration + "endif()"));
  }

  const project::Project& project_;
  const Dropping& dropping_;
  const std::vector<OtherToolkits> others_;
};

}  // namespace

std::vector<Edits> drop_architectures(const project::Project& project, const Dropping& dropping) {
  return Dropper(project, dropping).run();
}

}  // namespace cuweld::diagnose
