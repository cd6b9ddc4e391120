#include "nvcc/compile_command.h"

#include <array>
#include <filesystem>
#include <map>

#include "nvcc/flags.h"
#include "nvcc/tool_options.h"
#include "nvcc/unsupported_command.h"
#include "os/text.h"

namespace cuweld::nvcc {
namespace {

enum class Takes { nothing, text, path, tool_options, option_files, destination };

struct KnownOption {
  std::string_view name;
  std::string_view short_name;  // Empty if it is the same.
  Takes takes = Takes::nothing;
};

// The options whose whole effect shows in the commands that `nvcc --dryrun` prints.
constexpr auto known_options = std::to_array<KnownOption>({
    {"allow-unsupported-compiler"},
    {"brief-diagnostics", "brief-diag", Takes::text},
    {"compile", "c"},
    {"compiler-bindir", "ccbin", Takes::path},
    {"compiler-options", "Xcompiler", Takes::text},
    {"compress-mode", "", Takes::text},
    {"cudadevrt", "", Takes::text},
    {"cudart", "", Takes::text},
    {"debug", "g"},
    {"default-stream", "", Takes::text},
    {"define-macro", "D", Takes::text},
    {"dependency-output", "MF", Takes::destination},
    {"dependency-target-name", "MT", Takes::destination},
    {"device-c", "dc"},
    {"device-debug", "G"},
    {"device-entity-has-hidden-visibility", "", Takes::text},
    {"device-stack-protector", "", Takes::text},
    {"device-w", "dw"},
    {"diag-error", "", Takes::text},
    {"diag-suppress", "", Takes::text},
    {"diag-warn", "", Takes::text},
    {"disable-warnings", "w"},
    {"display-error-number", "err-no"},
    {"dlink-time-opt", "dlto"},
    {"dopt", "", Takes::text},
    {"expt-extended-lambda"},
    {"expt-relaxed-constexpr"},
    {"extended-lambda"},
    {"extensible-whole-program", "ewp"},
    {"extra-device-vectorization"},
    {"fmad", "", Takes::text},
    {"forward-unknown-opts"},
    {"forward-unknown-to-host-compiler"},
    {"forward-unknown-to-host-linker"},
    {"frandom-seed", "", Takes::text},
    {"ftemplate-backtrace-limit", "", Takes::text},
    {"ftemplate-depth", "", Takes::text},
    {"ftz", "", Takes::text},
    {"gen-opt-lto"},
    {"generate-code", "gencode", Takes::text},
    {"generate-dependencies-with-compile", "MD"},
    {"generate-dependency-targets", "MP"},
    {"generate-line-info", "lineinfo"},
    {"generate-nonsystem-dependencies-with-compile", "MMD"},
    {"gpu-architecture", "arch", Takes::text},
    {"gpu-code", "code", Takes::text},
    {"include-path", "I", Takes::path},
    {"keep-device-functions"},
    {"library", "l", Takes::text},
    {"library-path", "L", Takes::path},
    {"linker-options", "Xlinker", Takes::text},
    {"lto"},
    {"m64"},
    {"machine", "", Takes::text},
    {"maxrregcount", "", Takes::text},
    {"no-compress"},
    {"no-display-error-number", "no-err-no"},
    {"no-exceptions", "noeh"},
    {"no-host-device-initializer-list", "nohdinitlist"},
    {"no-host-device-move-forward", "nohdmoveforward"},
    {"nvlink-options", "Xnvlink", Takes::text},
    {"Ofast-compile", "Ofc", Takes::text},
    {"optimize", "O", Takes::text},
    {"options-file", "optf", Takes::option_files},
    {"output-file", "o", Takes::destination},
    {"pre-include", "include", Takes::path},
    {"prec-div", "", Takes::text},
    {"prec-sqrt", "", Takes::text},
    {"ptxas-options", "Xptxas", Takes::tool_options},
    {"relocatable-device-code", "rdc", Takes::text},
    {"resource-usage", "res-usage"},
    {"restrict"},
    {"shared"},
    {"split-compile", "", Takes::text},
    {"static-global-template-stub", "", Takes::text},
    {"std", "", Takes::text},
    {"system-include", "isystem", Takes::path},
    {"threads", "t", Takes::text},
    {"undefine-macro", "U", Takes::text},
    {"use_fast_math"},
    {"Wdefault-stream-launch"},
    {"Werror", "", Takes::text},
    {"Wext-lambda-captures-this"},
    {"Wmissing-launch-bounds"},
    {"Wno-deprecated-declarations"},
    {"Wno-deprecated-gpu-targets"},
    {"Wreorder"},
    {"x", "", Takes::text},
    {"Xcicc", "", Takes::tool_options},
    {"Xcudafe", "", Takes::tool_options},
    {"Xfatbin", "", Takes::tool_options},
});

struct Match {
  const KnownOption* option = nullptr;
  std::optional<std::string> value;
};

Match match(const std::string& word) {
  const std::size_t dashes = word.starts_with("--") ? 2 : 1;
  const std::size_t equals = word.find('=');
  const std::string_view name = std::string_view(word).substr(dashes, equals - dashes);
  for (const KnownOption& known : known_options) {
    if (name != known.name && (name != known.short_name || name.empty())) continue;
    if (equals == std::string::npos) return {&known};
    return {&known, word.substr(equals + 1)};
  }
  // -Ifolder. Not -ofile, and of libraries only the usual, as nvcc's own options begin alike.
  const bool is_threads = word.size() > 2 && word[1] == 't' && std::isdigit(word[2]) != 0;
  const bool is_library =
      os::starts_with_one_of(word, {"-lcu", "-lnv", "-lnpp"}) ||
      os::is_one_of(word, {"-ldl", "-lgomp", "-lm", "-lpthread", "-lrt", "-lstdc++"});
  if (is_threads || is_library || (word.size() > 2 && os::contains("DILOU", word.substr(1, 1)))) {
    return {match(word.substr(0, 2)).option, word.substr(2)};
  }
  return {};
}

class CommandReader {
 public:
  void read(const std::vector<std::string>& words, int depth = 0) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      if (!word.starts_with('-')) {
        inputs_.push_back(word);
        command_.options.push_back({"", word, true});
        continue;
      }
      auto [known, value] = match(word);
      if (!known) {
        if (!is_known_host_option(word) && !unknown_) unknown_ = word.substr(0, word.find('='));
        command_.options.push_back({"", word});
        continue;
      }
      if (known->takes != Takes::nothing && !value && i + 1 < words.size()) value = words[++i];
      add(*known, value.value_or(""), depth);
    }
  }

  CompileCommand finish() {
    if (!command_.has("compile") && !command_.has("device-c") && !command_.has("device-w")) {
      throw UnsupportedCommand("a command that is not a compile to an object");
    }
    if (unknown_) throw UnsupportedCommand("the option " + *unknown_);
    if (inputs_.size() != 1) throw UnsupportedCommand("a compile of several files, or none");
    command_.source = inputs_[0];
    using std::filesystem::path;
    command_.object =
        destination("output-file", path(inputs_[0]).filename().replace_extension("o"));
    const bool all_headers = command_.has("generate-dependencies-with-compile");
    const bool own_headers = command_.has("generate-nonsystem-dependencies-with-compile");
    if (all_headers != own_headers) {
      command_.dependency_file = {
          destination("dependency-output", path(command_.object).replace_extension("d")),
          destination("dependency-target-name", command_.object), all_headers,
          command_.has("generate-dependency-targets")};
    } else if (all_headers || destinations_.size() > destinations_.count("output-file")) {
      throw UnsupportedCommand("dependency options that do not fit together");
    }
    return std::move(command_);
  }

 private:
  void add(const KnownOption& known, const std::string& value, int depth) {
    if (known.takes == Takes::destination) {
      if (!destinations_.emplace(known.name, value).second)
        throw UnsupportedCommand("an output named twice");
    } else if (known.takes == Takes::option_files) {
      for (const std::string& file : os::split(value, ",")) {
        read(words_of_option_file(file, depth), depth + 1);
      }
    } else {
      command_.options.push_back({std::string(known.name), value, known.takes == Takes::path});
    }
    if (known.takes != Takes::tool_options) return;
    for (const std::string& item : os::split(value, ", \"")) {
      if (!is_known_device_tool_option(item) && !unknown_)
        unknown_ = item.substr(0, item.find('='));
    }
  }

  std::string destination(std::string_view name, const std::string& otherwise) const {
    const auto given = destinations_.find(name);
    std::string path = given == destinations_.end() ? otherwise : given->second;
    // nvcc hands the name to a shell.
    if (path.empty() || path == "-" || path.find_first_of("$`\"\\") != std::string::npos) {
      throw UnsupportedCommand("an output's name");
    }
    return path;
  }

  CompileCommand command_;
  std::vector<std::string> inputs_;
  std::map<std::string_view, std::string> destinations_;
  std::optional<std::string> unknown_;
};

}  // namespace

bool CompileCommand::has(std::string_view name) const {
  return std::ranges::find(options, name, &Option::name) != options.end();
}

bool CompileCommand::asks_the_gpu() const {
  return std::ranges::any_of(options, [](const Option& option) {
    return option.name == "gpu-architecture" && option.value == "native";
  });
}

CompileCommand read_compile_command(const std::vector<std::string>& arguments) {
  CommandReader reader;
  reader.read(with_flags_of_environment(arguments));
  return reader.finish();
}

}  // namespace cuweld::nvcc
