#include "nvcc/tool_options.h"

#include "nvcc/unsupported_command.h"
#include "os/text.h"

namespace cuweld::nvcc {
namespace {

// Without their -f, their no- and their value.
constexpr std::string_view plain_features =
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
    " float-store merge-constants peel-loops stack-check unroll-all-loops use-ld "
    "zero-call-used-regs"
    " strict-flex-arrays ";

constexpr std::string_view plain_device_options =
    " O0 O1 O2 O3 O4 Werror allow-expensive-optimizations compress compress-all compress-mode "
    "def-load-cache"
    " def-store-cache diag_error diag_remark diag_suppress diag_warning disable-optimizer-constants"
    " disable-warnings display_error_number dlcm dscm flcm fmad force-load-cache maxrregcount"
    " opt-level promote_warnings register-usage-level suppress-stack-size-warning v verbose w"
    " warn-double-usage warn-lmem-usage warn-on-double-precision-use warn-on-local-memory-usage"
    " warn-on-spills warn-spills warning-as-error ";

bool lists(std::string_view list, std::string_view option) {
  return os::contains(list, " " + std::string(option.substr(0, option.find('='))) + " ");
}

bool is_known_feature(std::string_view feature) {
  if (feature == "no-lto") return true;
  if (feature.starts_with("no-")) feature.remove_prefix(3);
  return lists(plain_features, feature) ||
         os::starts_with_one_of(feature, {"align-", "builtin-", "tree-"});
}

bool is_debug_option(std::string_view option) {
  return os::is_one_of(option, {"-g", "-g1", "-g2", "-g3", "-gz", "-gline-tables-only"}) ||
         os::starts_with_one_of(option, {"-gdwarf", "-ggdb"});
}

}  // namespace

bool is_known_host_option(std::string_view option) {
  if (option.starts_with("-f")) return is_known_feature(option.substr(2));
  if (os::starts_with_one_of(option, {"-Wa,", "-Wp,", "-mllvm"})) {
    return option == "-Wa,--noexecstack" || os::starts_with_one_of(option, {"-Wp,-D", "-Wp,-U"});
  }
  return is_debug_option(option) ||
         os::is_one_of(option, {"-g0", "-pg", "-pipe", "-pthread", "-rdynamic", "-w"}) ||
         os::starts_with_one_of(option,
                                {"-D", "-I", "-O", "-U", "-W", "-m", "-isystem", "-pedantic",
                                 "-std=", "-stdlib=", "--param=", "--sysroot="});
}

void require_known_host_options(const std::vector<std::string>& options) {
  for (std::size_t i = 0; i < options.size(); ++i) {
    const std::string& option = options[i];
    if (os::is_one_of(option, {"-D", "-I", "-U", "-idirafter", "-iquote", "-isystem", "--param",
                               "--sysroot"})) {
      ++i;
    } else if (!is_known_host_option(option)) {
      throw UnsupportedCommand("the host option " + option.substr(0, option.find('=')));
    }
  }
}

bool is_known_device_tool_option(std::string_view option) {
  const std::size_t dashes = option.find_first_not_of('-');
  if (dashes == 0) return std::ranges::all_of(option, os::is_name_character);  // A value.
  return dashes <= 2 && lists(plain_device_options, option.substr(dashes));
}

}  // namespace cuweld::nvcc
