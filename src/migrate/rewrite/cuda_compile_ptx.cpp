// Turns the macros that make PTX, cubin and fatbin files into custom commands. CMake's own
// CUDA_PTX_COMPILATION would change the files' paths, which programs often rely on, and would add
// the flags of the build type, which these files never had.
#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/propagate_host_flags.h"
#include "migrate/rewrite/target_settings.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

// What FindCUDA puts before "_generated_" in the names of the files.
std::string file_prefix(const Context& ctx, const CompileMacro& macro) {
  if (macro.target) return ctx.editor.text(*macro.statement, macro.target->inside);
  if (!count_call(ctx, macro).empty()) return macro.statement->name() + "_${cuda_count}";
  const std::string name = macro.compiles.front()->output.filename().string();
  return name.substr(0, name.find("_generated_"));
}

// Returns the directory of the files. Code that must run first is appended to `code`.
std::string output_directory(const Context& ctx, const Statement& macro, Code& code) {
  const std::string variable = "CUDA_GENERATED_OUTPUT_DIR";
  if (!ctx.index.is_assigned(variable) &&
      (!macro.ran() || ctx.value_at(*macro.runs.front(), variable).empty())) {
    return "${CMAKE_CURRENT_BINARY_DIR}";
  }
  code.emplace_back(R"(set(cuda_folder "${CMAKE_CURRENT_BINARY_DIR}"))");
  append(code, if_block(variable, {R"(set(cuda_folder "${CUDA_GENERATED_OUTPUT_DIR}"))",
                                   R"(file(MAKE_DIRECTORY "${cuda_folder}"))"}));
  return "${cuda_folder}";
}

// Appends a property's values to cuda_options, each after `option`. They come from the macro's
// target if it has one, and otherwise from the directory, provided that some command sets them.
Code add_property(const Context& ctx, const CompileMacro& macro, const std::string& property,
                  const std::string& option, Names setters) {
  if (macro.target) {
    return {
        fmt::format("list(APPEND cuda_options \"$<$<BOOL:{0}>:{1}$<JOIN:{0},$<SEMICOLON>{1}>>\")",
                    "$<TARGET_PROPERTY:" + macro.target->text + "," + property + ">", option)};
  }
  if (ctx.index.calls_to(setters).empty()) return {};
  return {"get_directory_property(cuda_values " + property + ")",
          "list(TRANSFORM cuda_values PREPEND " + option + ")",
          "list(APPEND cuda_options ${cuda_values})"};
}

// Sets cuda_options to all of nvcc's options.
Code collect_options(const Context& ctx, const CompileMacro& macro) {
  Code code = detect_cxx11(ctx);
  if (const char* variable = "CUDA_PROPAGATE_HOST_FLAGS"; ctx.may_vary(variable)) {
    code = if_block(variable, code, {R"(set(nvcc_standard ""))"});
  }
  const Flags flags = concat({code.empty() ? Flags{} : Flags{"${nvcc_standard}"},
                              flag_list_of(ctx, macro, ""), options_of(ctx, macro, "")});
  code.push_back("set(cuda_options " + as_arguments(concat({flags, {"-DNVCC"}})) + ")");
  if (lists_may_have(ctx, [](std::string_view text) { return os::contains(text, " "); })) {
    code.emplace_back(R"(string(REPLACE " " ";" cuda_options "${cuda_options}"))");
  }
  if (ctx.index.is_assigned("CUDA_HOST_COMPILER")) {
    append(code, if_block("CMAKE_CUDA_HOST_COMPILER",
                          {R"(list(PREPEND cuda_options "-ccbin=${CMAKE_CUDA_HOST_COMPILER}"))"}));
  }
  if (const std::string list = include_list(ctx); !list.empty()) {
    append(code, {"list(TRANSFORM " + list + " PREPEND -I OUTPUT_VARIABLE cuda_values)",
                  "list(APPEND cuda_options ${cuda_values})"});
  }
  return concat({code,
                 add_property(ctx, macro, "INCLUDE_DIRECTORIES", "-I",
                              {"include_directories", "cuda_include_directories"}),
                 add_property(ctx, macro, "COMPILE_DEFINITIONS", "-D",
                              {"add_definitions", "add_compile_definitions"})});
}

}  // namespace

void translate_cuda_compile_ptx(Context& ctx, const CompileMacro& macro) {
  const Statement& statement = *macro.statement;
  if (!os::is_one_of(macro.format, {"ptx", "cubin", "fatbin"})) {
    return ctx.editor.cannot_translate(statement, "the format of these files is not known",
                                       "write OBJ, PTX, CUBIN or FATBIN, and migrate again");
  }
  const std::string result = ctx.editor.text(statement, *macro.result);
  Code code = count_call(ctx, macro);
  const std::string sources = sources_of(ctx, macro, code);
  append(code, collect_options(ctx, macro));
  code.push_back("set(cuda_sources " + sources + ")");
  if (!std::ranges::all_of(macro.sources, is_cu_file) &&
      !ctx.index.is_used("CUDA_SOURCE_PROPERTY_FORMAT")) {
    code.emplace_back(R"(list(FILTER cuda_sources INCLUDE REGEX "[.]cu$"))");
  }
  const std::string directory = output_directory(ctx, statement, code);
  code.push_back("set(" + result + " \"\")");

  const Code command{R"(OUTPUT "${cuda_output}")",
                     "COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -" + macro.format + " ${cuda_options}",
                     "\t\"${cuda_source}\" -o \"${cuda_output}\" -MD -MF \"${cuda_output}.d\"",
                     R"(DEPENDS "${cuda_source}")",
                     R"(DEPFILE "${cuda_output}.d")",
                     "COMMAND_EXPAND_LISTS VERBATIM"};
  const Code body = concat({{R"(get_filename_component(cuda_source "${cuda_source}" ABSOLUTE))",
                             R"(get_filename_component(cuda_name "${cuda_source}" NAME))",
                             fmt::format(R"(set(cuda_output "{}/{}_generated_${{cuda_name}}.{}"))",
                                         directory, file_prefix(ctx, macro), macro.format)},
                            block("add_custom_command(", command, ")"),
                            {"list(APPEND " + result + " \"${cuda_output}\")"}});
  append(code, foreach_block("cuda_source IN LISTS cuda_sources", body));
  ctx.editor.replace(statement, code);
}

}  // namespace cuweld::migrate
