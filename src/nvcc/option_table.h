// The rows of cmake/detail/nvcc_options.txt, compiled in. That file explains each column.
#pragma once

#include <string_view>

namespace cuweld::nvcc {

enum class Tool {
  nvcc,
  host,
  cudafe,
  cicc,
  ptxas,
  fatbinary,
  nvlink,
  nvvm,
  nvprune,
  tileiras,
  linker,
  archiver,
  several,
};

enum class ValueKind { none, text, optional, number, path, list, paths, options, warnings };
enum class Caching { none, key, object, place, link, never, code, stop, target, whole };
enum class UnderLto { none, kept, shared, arch, value, lost };
enum class HostKnows { none, long_spelling, short_spelling, both };

struct OptionSpec {
  Tool parser;
  ValueKind value;
  Tool recipient;
  Caching caching;
  UnderLto lto;
  HostKnows host;
  std::string_view long_spelling;   // "--include-path", or empty.
  std::string_view short_spelling;  // "-I", or empty.
  bool allows_attached_value = false;

  // The long spelling, or else the short one, without dashes. Code refers to an option by this.
  std::string_view name() const;

  bool is_known_to_host(std::string_view spelling) const;
};

struct OptionMatch {
  const OptionSpec* spec = nullptr;  // Null if the word is no option that the table has.
  std::string_view spelling;         // The start of the word: "-I" of "-Idir", "-std" of "-std=x".
};

// Looks a word up among the options of `parser`. Those of nvcc include the host compiler's, which
// it can forward, and those of the host compiler include the ones that it shares with nvcc.
OptionMatch find_option(std::string_view word, Tool parser);

}  // namespace cuweld::nvcc
