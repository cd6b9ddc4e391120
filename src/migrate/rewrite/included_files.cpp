#include "migrate/rewrite/included_files.h"

#include "os/text.h"
#include "project/paths.h"

namespace cuweld::migrate {
namespace {

namespace fs = std::filesystem;
using Values = std::set<std::string>;

// The folders that may be the current one while a file runs.
Values source_folders(const Survey& survey, const listfile::File& file, bool with_parents) {
  fs::path folder = file.path().parent_path();
  Values folders{folder.string()};
  if (file.path().filename() == "CMakeLists.txt" && !with_parents) return folders;
  while (project::is_within(folder = folder.parent_path(), survey.folder()) &&
         folder.has_relative_path()) {
    folders.insert(folder.string());
  }
  folders.insert(survey.folder().string());
  return folders;
}

Values expansions(const Survey& survey, const listfile::File& file, const std::string& text,
                  int depth);

Values values_of_variable(const Survey& survey, const listfile::File& file, const std::string& name,
                          int depth) {
  if (name == "CMAKE_CURRENT_LIST_DIR") return {file.path().parent_path().string()};
  if (name == "CMAKE_SOURCE_DIR") return {survey.folder().string()};
  if (name.ends_with("_SOURCE_DIR") && survey.assignments(name).empty()) {
    return source_folders(survey, file, name != "CMAKE_CURRENT_SOURCE_DIR");
  }
  Values values;
  for (const Use& use : survey.uses(name)) {
    const Statement& statement = *use.statement;
    const std::size_t index = statement.index_of(*use.argument);
    const bool loops = statement.name() == "foreach" && index == 0;
    if (use.kind != Use::Kind::assignment && !loops) continue;
    for (std::size_t i = index + 1; i < statement.arguments().size(); ++i) {
      const std::string value(statement.text(i));
      if (value == "CACHE") break;
      if (os::contains(value, "${" + name + "}") && !os::contains(value, ";")) continue;
      values.merge(expansions(survey, *statement.file,
                              statement.has("LISTS") ? "${" + value + "}" : value, depth + 1));
    }
  }
  return values;
}

// What a text may come to. Nothing, if it holds a variable whose values are not known.
Values expansions(const Survey& survey, const listfile::File& file, const std::string& text,
                  int depth) {
  constexpr int deepest = 4;
  constexpr std::size_t most = 1000;
  Values all;
  for (const std::string& element : os::split(text, ";")) {
    const std::size_t begin = element.rfind("${");
    const std::size_t end = element.find('}', begin);
    if (begin == std::string::npos) {
      all.insert(element);
    } else if (end != std::string::npos && depth < deepest) {
      const std::string name = element.substr(begin + 2, end - begin - 2);
      for (const std::string& value : values_of_variable(survey, file, name, depth)) {
        if (all.size() > most) break;
        all.merge(expansions(survey, file,
                             element.substr(0, begin) + value + element.substr(end + 1), depth));
      }
    }
  }
  return all;
}

Values subfolders(const Values& folders) {
  Values all;
  for (const std::string& folder : folders) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      all.insert(entry.path().string());
    }
  }
  return all;
}

}  // namespace

std::set<fs::path> included_files(const Survey& survey, const listfile::File& file,
                                  const listfile::Command& command) {
  if (!os::is_one_of(command.name, {"include", "add_subdirectory", "find_package"}) ||
      command.arguments.empty()) {
    return {};
  }
  std::set<fs::path> files;
  const Values here = source_folders(survey, file, /*with_parents=*/false);
  const auto seek = [&](const Values& folders, const std::string& name) {
    for (const std::string& folder : folders) {
      std::error_code missing;
      const fs::path path = fs::canonical(project::resolved(name, folder), missing);
      if (!missing && fs::is_regular_file(path)) files.insert(path);
    }
  };
  Values names = expansions(survey, file, command.arguments.front().text, 0);
  if (command.name == "add_subdirectory") {
    for (const std::string& name : names.empty() ? subfolders(here) : names) {
      seek(here, name + "/CMakeLists.txt");
    }
    return files;
  }
  Values modules;
  for (const std::string& folder : values_of_variable(survey, file, "CMAKE_MODULE_PATH", 0)) {
    modules.insert(project::resolved(folder, survey.folder()).string());
  }
  for (const std::string& name : names) {
    if (command.name == "include") seek(here, name);
    seek(modules, (command.name == "include" ? name : "Find" + name) + ".cmake");
  }
  return files;
}

}  // namespace cuweld::migrate
