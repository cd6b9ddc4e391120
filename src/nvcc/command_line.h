// The one parser of command lines for nvcc, for its tools and for the host compiler.
//
// It never fails: a word that it does not know stays in the result, as an option with no spec. So
// it also serves for a fragment of a command, or for flags that nvcc would reject. The launcher,
// which has to understand every word, starts at invocation.h.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arch/architecture.h"
#include "nvcc/option_table.h"

namespace cuweld::nvcc {

// An option with its value, or an input file.
struct Option {
  const OptionSpec* spec =
      nullptr;            // Null for an input, or for an option that is not in the table.
  std::string_view name;  // The spec's, such as "include-path", or empty.
  std::string word;       // The first word, as it was written.
  std::string value;      // With no spec, this is the whole word.
  bool value_is_next_word = false;
  bool lacks_value = false;  // It takes a value, and has none.
  bool is_path = false;      // The value names a file or a directory.

  bool is_input() const { return !word.starts_with('-'); }
  bool takes(ValueKind kind) const { return spec && spec->value == kind; }
  bool names_architectures() const { return spec && spec->lto == UnderLto::arch; }

  // The one or two words that it was written as.
  std::vector<std::string> words() const;

  // All that was written before the value: "-I", "-std=", or "-o " if the value is the next word.
  std::string before_value() const;

  // The option as it was written, without its value, which may be a secret. Use this in messages.
  std::string spelling() const;
};

// Parses a single word. For "-Xcompiler" the result lacks its value.
Option parse_option(std::string word, Tool parser = Tool::nvcc);

// Whether the word after this one is its value in any case. That is not so for -Ofc, whose value
// is optional, or for -O and -Werror, which GCC takes with no value.
bool takes_next_word(std::string_view word);

// The words of a file that is given with --options-file. This is not a shell's grammar: a single
// quote is an ordinary character, and a backslash escapes any other, inside double quotes too.
std::vector<std::string> split_options_file(std::string_view text);

// One kind of code that nvcc's output is to hold.
struct Output {
  enum class Kind { sass, ptx, lto };

  Kind kind = Kind::sass;
  arch::Architecture architecture;

  auto operator<=>(const Output&) const = default;
};

// Where nvcc stops.
enum class Goal {
  object,       // -c, -dc or -dw
  device_code,  // -ptx, -cubin and the like
  device_link,  // -dlink
  link,         // A program or a library.
  other,        // -E, -M, --version and the like
};

class CommandLine {
 public:
  // Gives the text of an options file, or nothing to leave its --options-file in the command.
  using FileReader = std::function<std::optional<std::string>(const std::string& file)>;

  // If the first word is the program, it counts as an input. With `read_file`, the words of each
  // options file take the place of its --options-file.
  explicit CommandLine(const std::vector<std::string>& words, Tool parser = Tool::nvcc,
                       const FileReader& read_file = {});

  const std::vector<Option>& options() const { return options_; }
  std::vector<std::string> words() const;

  // A name is an OptionSpec's, such as "gpu-architecture", and stands for both spellings.
  bool has(std::string_view name) const;
  std::optional<std::string> last(std::string_view name) const;
  std::vector<std::string> values(std::string_view name) const;

  Goal goal() const;

  // Whether the device code is left for a device link to finish.
  bool relocatable() const;

  // Sorted. Empty if the architecture is nvcc's default, or a keyword such as `native`.
  std::vector<Output> outputs() const;

  // Every architecture that is named, as an intermediate stage or as an output. Sorted.
  std::vector<arch::Architecture> architectures() const;

  bool uses_lto() const;

  // What -Xcompiler passes on, and the -f options that nvcc does not know and so forwards.
  std::vector<std::string> host_flags() const;

  // The values of -I, -isystem, -iquote and -idirafter, in the order in which they are written.
  std::vector<std::string> include_directories() const;

 private:
  void parse(const std::vector<std::string>& words, Tool parser, const FileReader& read_file,
             int depth);
  bool parse_options_files(const std::string& list, const FileReader& read_file, int depth);

  std::vector<Option> options_;
};

}  // namespace cuweld::nvcc
