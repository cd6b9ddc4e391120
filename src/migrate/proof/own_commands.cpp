#include "migrate/proof/own_commands.h"

#include <array>
#include <set>

#include "os/text.h"

namespace cuweld::migrate {
namespace {

// The toolkit's files go by several paths.
std::string plain_word(const std::string& word) {
  const std::size_t slash = word.find('/');
  const bool is_path =
      slash == 0 || (slash != std::string::npos && (word[0] == '-' || word[slash - 1] == '='));
  std::error_code missing;
  const auto real = std::filesystem::weakly_canonical(is_path ? word.substr(slash) : "", missing);
  return is_path && !missing ? word.substr(0, slash) + real.string() : word;
}

// One module may find a script that forwards to nvcc, and the other nvcc itself.
bool is_found_nvcc(const project::Project& project, const std::string& word) {
  return std::ranges::any_of(std::array{"CUDA_NVCC_EXECUTABLE", "CUDAToolkit_NVCC_EXECUTABLE"},
                             [&](const char* variable) {
                               const auto entry = project.cache().find(variable);
                               return entry != project.cache().end() && entry->second.value == word;
                             });
}

// `objects` are those of FindCUDA's compiles, which an object library may come to stand for.
std::vector<std::string> plain_words(const project::Project& project, const project::Call& call,
                                     const std::set<std::filesystem::path>& objects) {
  std::vector<std::string> words;
  for (const project::Word& word : call.words()) {
    const bool is_object = word.text.starts_with("$<TARGET_OBJECTS:") ||
                           objects.contains(std::filesystem::path(word.text).lexically_normal());
    if (is_found_nvcc(project, word.text)) {
      words.emplace_back("<nvcc>");
    } else if (!is_object) {
      words.push_back(plain_word(word.text));
    } else if (words.empty() || words.back() != "<objects>") {
      words.emplace_back("<objects>");
    }
  }
  return words;
}

}  // namespace

Settings record_own_commands(const project::Project& project) {
  std::set<const project::Call*> compiles;  // Each is compared by what nvcc makes of it.
  std::set<std::filesystem::path> objects;
  for (const project::Compile& compile : project.compiles()) {
    compiles.insert(compile.custom);
    if (compile.by_findcuda && compile.output.extension() == ".o") objects.insert(compile.output);
  }
  Settings settings;
  for (const auto& [command, aspect] : {std::pair{"add_custom_command", Aspect::custom_command},
                                        {"add_custom_target", Aspect::custom_target},
                                        {"externalproject_add", Aspect::custom_target},
                                        {"add_test", Aspect::test},
                                        {"set_tests_properties", Aspect::test},
                                        {"install", Aspect::install_rule}}) {
    for (const project::Call* call : project.trace().calls(command)) {
      if (!call->own() || compiles.contains(call)) continue;
      const std::vector<std::string> words = plain_words(project, *call, objects);
      if (words.empty()) continue;
      const bool has_keyword =
          words.size() > 1 && os::is_one_of(words[0], {"NAME", "OUTPUT", "TARGET"});
      std::string& value = settings[{aspect, words[has_keyword ? 1 : 0]}];
      for (const std::string& word : words) value += word + "\n";
    }
  }
  return settings;
}

}  // namespace cuweld::migrate
