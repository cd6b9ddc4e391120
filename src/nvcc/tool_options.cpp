#include "nvcc/tool_options.h"

#include <fmt/core.h>

#include "nvcc/command_line.h"
#include "nvcc/unsupported_command.h"
#include "os/text.h"

namespace cuweld::nvcc {
namespace {

// The host compiler's -f options, without the -f, any no- and any value.
constexpr std::string_view cacheable_features =
    " PIC PIE access-control aligned-new associative-math asynchronous-unwind-tables builtin"
    " cf-protection char8_t check-new color-diagnostics common concepts constexpr-depth"
    " constexpr-loop-limit constexpr-ops-limit constexpr-steps coroutines cx-limited-range"
    " data-sections delete-null-pointer-checks devirtualize elide-constructors exceptions"
    " excess-precision ext-numeric-literals fast-math fat-lto-objects finite-math-only fp-contract"
    " function-sections gnu-unique ident inline inline-functions inline-limit jump-tables"
    " keep-inline-functions lax-vector-conversions math-errno max-errors message-length"
    " ms-extensions non-call-exceptions omit-frame-pointer openmp openmp-simd operator-names"
    " optimize-sibling-calls permissive pic pie plt prefetch-loop-arrays random-seed"
    " reciprocal-math rounding-math rtti semantic-interposition short-enums short-wchar"
    " signaling-nans signed-char signed-zeros sized-deallocation stack-clash-protection"
    " stack-protector stack-protector-all stack-protector-strong strict-aliasing strict-enums"
    " strict-overflow template-backtrace-limit template-depth threadsafe-statics tls-model"
    " trapping-math trapv trivial-auto-var-init unroll-loops unsafe-math-optimizations"
    " unsigned-char unwind-tables use-cxa-atexit var-tracking var-tracking-assignments vectorize"
    " visibility visibility-inlines-hidden wrapv abi-version debug-prefix-map file-prefix-map"
    " macro-prefix-map diagnostics-color diagnostics-show-caret diagnostics-show-option"
    " diagnostics-show-template-tree eliminate-unused-debug-types standalone-debug sanitize"
    " sanitize-recover sanitize-address-use-after-scope concepts-diagnostics-depth"
    " float-store merge-constants peel-loops stack-check unroll-all-loops use-ld"
    " zero-call-used-regs strict-flex-arrays ";

bool is_cacheable_feature(std::string_view feature) {
  if (feature == "no-lto") return true;
  if (feature.starts_with("no-")) feature.remove_prefix(3);
  const std::string name(feature.substr(0, feature.find('=')));
  return os::contains(cacheable_features, " " + name + " ") ||
         os::starts_with_one_of(feature, {"align-", "builtin-", "tree-"});
}

bool is_cacheable_device_option(std::string_view item) {
  if (!item.starts_with('-')) return std::ranges::all_of(item, os::is_name_character);  // A value.
  // cicc documents no options. It takes the front end's, and -O and -fmad as ptxas spells them.
  const auto is_cacheable_for = [&](Tool tool) {
    const OptionSpec* spec = find_option(item, tool).spec;
    return spec && spec->caching == Caching::key;
  };
  return is_cacheable_for(Tool::ptxas) || is_cacheable_for(Tool::cudafe) ||
         is_cacheable_for(Tool::fatbinary);
}

}  // namespace

bool is_cacheable_host_option(std::string_view option) {
  if (option.starts_with("-f")) return is_cacheable_feature(option.substr(2));
  if (os::starts_with_one_of(option, {"-Wa,", "-Wp,", "-mllvm"})) {
    return option == "-Wa,--noexecstack" || os::starts_with_one_of(option, {"-Wp,-D", "-Wp,-U"});
  }
  return os::is_one_of(option, {"-g", "-g0", "-g1", "-g2", "-g3", "-gz", "-gline-tables-only",
                                "-pg", "-pipe", "-pthread", "-rdynamic", "-w"}) ||
         os::starts_with_one_of(option,
                                {"-D", "-I", "-O", "-U", "-W", "-m", "-gdwarf", "-ggdb", "-isystem",
                                 "-pedantic", "-std=", "-stdlib=", "--param=", "--sysroot="});
}

void require_cacheable_host_options(const std::vector<std::string>& words) {
  const CommandLine line(words, Tool::host);
  for (const Option& option : line.options()) {
    const bool is_cacheable =
        option.value_is_next_word
            ? os::is_one_of(option.word, {"-D", "-I", "-U", "-idirafter", "-iquote", "-isystem",
                                          "--param", "--sysroot"})
            : is_cacheable_host_option(option.word);
    if (!is_cacheable) throw UnsupportedCommand("the host option " + option.spelling());
  }
}

void require_cacheable_device_options(std::string_view list, std::string_view source) {
  for (const std::string& item : os::split(list, ", \t\"")) {
    if (is_cacheable_device_option(item)) continue;
    throw UnsupportedCommand(
        fmt::format("the option {} in {}", Option{.word = item}.spelling(), source));
  }
}

}  // namespace cuweld::nvcc
