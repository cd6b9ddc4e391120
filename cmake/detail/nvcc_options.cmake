# What LTO does to each option of nvcc 12.0 to 13.2, in its long and short names.
#
# Under LTO the optimiser and ptxas run at the link, which sees few of a file's options. So a file has
# LTO only if all of its options are listed here. Among those that the link is known to drop are
# --device-stack-protector, --sanitize, --jump-table-density and --Ofast-compile.
macro(_cuweld_define_nvcc_options)
  # These have done their work before the LTO code is written, or leave device code alone.
  string(
    JOIN |
    _options_kept
    # The preprocessor and the language
    "define-macro|undefine-macro|include-path|system-include|isystem|pre-include|include|x|std"
    "extended-lambda|expt-extended-lambda|expt-relaxed-constexpr|default-stream|restrict|frandom-seed"
    "ftemplate-depth|no-exceptions|noeh|no-host-device-initializer-list|nohdinitlist"
    "no-host-device-move-forward|nohdmoveforward|static-global-template-stub"
    "device-entity-has-hidden-visibility|keep-device-functions|generate-line-info|lineinfo|dopt"
    # Diagnostics
    "W[a-z-]+|w|disable-warnings|diag-error|diag-suppress|diag-warn|display-error-number|err-no"
    "no-display-error-number|no-err-no|brief-diagnostics|brief-diag|ftemplate-backtrace-limit"
    "optimization-info|opt-info|source-in-ptx|src-in-ptx|resource-usage|res-usage|verbose|v|time"
    "fdevice-time-trace"
    # The host's tools
    "compiler-options|Xcompiler|linker-options|Xlinker|archive-options|Xarchive|optimize|O|debug|g"
    "profile|pg|machine|m|m64|compiler-bindir|ccbin|archiver-binary|arbin|allow-unsupported-compiler"
    "forward-unknown-[a-z-]+|use-local-env|force-cl-env-setup|target-directory|target-dir|qpp-config"
    "shared|library|library-path|cudart|cudadevrt|D|U|I|L|l"
    # How nvcc runs, and what it leaves behind
    "compile|c|device-c|dc|threads|t|jobserver|split-compile|split-compile-extended|keep|keep-dir"
    "save-temps|objdir-as-tempdir|objtemp|generate-[a-z-]+-with-compile|MD|MMD|MP|MF|MT"
    "generate-dependency-targets|dependency-output|dependency-target-name"
    "compress-mode|no-compress|Xfatbin|nvlink-options|Xnvlink"
  )
  # These hold if every LTO file of the link has them.
  set(_options_shared "fmad|ftz|prec-div|prec-sqrt|use_fast_math|maxrregcount")
  set(_options_architecture "gpu-architecture|arch|gpu-code|code|generate-code|gencode")
  # Those whose value matters here, or may itself look like an option.
  string(
    JOIN |
    _options_valued
    "X[a-z]+|[a-z]+-options|fmad|ftz|prec-div|prec-sqrt|maxrregcount|rdc|relocatable-device-code"
    "${_options_architecture}"
  )

  # The same for -Xptxas. The shared ones hold because the link repeats them.
  set(_ptxas_kept "v|verbose|w|disable-warnings|Werror|warn[a-z-]+|suppress-[a-z-]+-(warning|info)")
  set(
    _ptxas_shared_long
    opt-level
    def-load-cache
    def-store-cache
    force-load-cache
    force-store-cache
  )
  set(
    _ptxas_shared_short
    O
    dlcm
    dscm
    flcm
    fscm
  )
  set(_cudafe_kept "--(diag_[a-z]+|display_error_number|promote_warnings|[a-z_]*diagnostics)")
endmacro()
