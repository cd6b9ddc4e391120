#include "migrate/rewrite/propagate_host_flags.h"

#include "migrate/rewrite/flag_lists.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

constexpr const char* propagation = "CUDA_PROPAGATE_HOST_FLAGS";

// This is only for those of FindCUDA's variables that are on by default.
bool may_be_on(const Context& ctx, std::string_view variable) {
  if (ctx.may_vary(variable)) return true;
  if (!ctx.object_runs.empty())
    return project::is_true(ctx.value_at(*ctx.object_runs[0], variable));
  const FlowNodes assignments = ctx.assignment_nodes(variable);
  return assignments.empty() || project::is_true(assignments.back()->statement->text(1));
}

std::string host_variable(const Context& ctx, const std::string& build_type = "") {
  return "CMAKE_" + host_language(ctx) + "_FLAGS" + variable_suffix(build_type);
}

// Whether the project uses a computed name, such as CMAKE_CXX_FLAGS_${type}.
bool computes_host_variable(const Context& ctx) {
  return ctx.index.is_used(host_variable(ctx) + "_");
}

// Whether a build type's host flags are the project's or the user's, and not CMake's defaults.
bool has_own_host_flags(const Context& ctx, const std::string& build_type) {
  static const std::map<std::string, Flags> defaults{{"Debug", {"-g"}},
                                                     {"Release", {"-O3", "-DNDEBUG"}},
                                                     {"MinSizeRel", {"-O1", "-DNDEBUG"}},
                                                     {"RelWithDebInfo", {"-O2", "-g", "-DNDEBUG"}}};
  const std::string variable = host_variable(ctx, build_type);
  const std::string& traced = ctx.project.configuration();
  const auto differs = [&](const project::Call* run) {
    return os::split(ctx.value_at(*run, variable), " ") != find_or_empty(defaults, build_type);
  };
  return ctx.index.is_assigned(variable) || ctx.is_set_indirectly(variable) ||
         computes_host_variable(ctx) ||
         (variable == host_variable(ctx, traced.empty() ? "Debug" : traced) &&
          std::ranges::any_of(ctx.object_runs, differs));
}

// The outermost place that comes before all compile macros, and after everything that changes the
// host flags or would undo their propagation. Null if there is no such place.
const FlowNode* place_to_propagate(const Context& ctx, bool copies_debug_flags) {
  if (computes_host_variable(ctx)) return nullptr;
  Statements changes = ctx.index.assignments(nvcc_flags);
  if (copies_debug_flags) {
    append(changes, ctx.index.assignments("CUDA_NVCC_FLAGS_DEBUG"));
    append(changes, ctx.index.assignments("CMAKE_BUILD_TYPE"));
  } else {
    std::erase_if(changes, std::not_fn(overwrites));
  }
  for (const std::string& type :
       may_be_on(ctx, propagation) ? concat({{""}, ctx.build_types}) : Code{}) {
    if (ctx.is_set_indirectly(host_variable(ctx, type))) return nullptr;
    append(changes, ctx.index.assignments(host_variable(ctx, type)));
  }
  if (!ctx.flow.reaches_all(concat({changes, ctx.macro_statements}))) return nullptr;

  const FlowNodes earlier = concat({ctx.flow.nodes(changes), ctx.language.nodes});
  for (const FlowNode* place : ctx.flow.insertion_points_before(ctx.object_nodes)) {
    const auto is_too_late = [&](const FlowNode* change) {
      return change->order >= place->order &&
             (os::has(ctx.object_nodes, change) || may_precede({change}, ctx.object_nodes));
    };
    if (!place->is_in_loop() && std::ranges::none_of(earlier, is_too_late)) return place;
  }
  return nullptr;
}

// Sets nvcc_host_flags to the flags in the form that -Xcompiler needs.
Code escape_for_xcompiler(const std::string& flags) {
  return {fmt::format(R"(string(REGEX REPLACE "-+std=c[+][+]11" "" nvcc_host_flags "{}"))", flags),
          R"(string(REPLACE "," "\\," nvcc_host_flags "${nvcc_host_flags}"))"};
}

Code with_users_build_types(const Code& build_types) {
  return concat({build_types, {"${CMAKE_BUILD_TYPE}", "${CMAKE_CONFIGURATION_TYPES}"}});
}

Code prepend_to_cuda_flags(const Context& ctx) {
  const Code body = concat(
      {escape_for_xcompiler("${CMAKE_" + host_language(ctx) + "_${nvcc_variable}}"),
       // Quotes within the flags must survive the shell.
       {R"(string(REGEX REPLACE "\\\\?\"" "\\\\\"" nvcc_host_flags "${nvcc_host_flags}"))",
        R"(string(PREPEND CMAKE_CUDA_${nvcc_variable} "-Xcompiler \"${nvcc_host_flags}\" "))"}});
  return concat(
      {{"# The host code of CUDA files gets the C++ flags.",
        fmt::format(R"(string(TOUPPER "{}" nvcc_variables))",
                    join(with_users_build_types(ctx.build_types), ";")),
        "list(REMOVE_DUPLICATES nvcc_variables)", "list(TRANSFORM nvcc_variables PREPEND FLAGS_)"},
       foreach_block("nvcc_variable FLAGS ${nvcc_variables}", body),
       detect_cxx11(ctx),
       {R"(string(PREPEND CMAKE_CUDA_FLAGS "${nvcc_standard} "))"}});
}

}  // namespace

std::string host_language(const Context& ctx) {
  return may_be_on(ctx, "CUDA_HOST_COMPILATION_CPP") ? "CXX" : "C";
}

bool propagate_through_variables(Context& ctx) {
  const bool propagates = may_be_on(ctx, propagation);
  const bool copies_debug_flags =
      may_lack_build_type(ctx) && (propagates || ctx.index.is_assigned("CUDA_NVCC_FLAGS_DEBUG"));
  if (!propagates && !copies_debug_flags) return true;
  // A build type's host flags would come after an -Xcompiler in the general list, and override it.
  if (ctx.may_vary(propagation) ||
      (propagates && ctx.may_contain(flags_variable(""), "-Xcompiler"))) {
    return false;
  }
  const FlowNode* place = place_to_propagate(ctx, copies_debug_flags);
  if (!place) return false;

  Code code = propagates ? prepend_to_cuda_flags(ctx) : Code{};
  if (copies_debug_flags) {
    append(code, if_block("NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES",
                          {R"(string(APPEND CMAKE_CUDA_FLAGS " ${CMAKE_CUDA_FLAGS_DEBUG}"))"}));
  }
  ctx.editor.insert_before(*place->statement, code);
  return true;
}

void define_propagation_function(Context& ctx) {
  if (!may_be_on(ctx, propagation)) return;
  const Code body =
      concat({{R"(string(TOUPPER "${config}" suffix))",
               R"(string(REGEX REPLACE "^_$" _DEBUG suffix "_${suffix}"))"},
              escape_for_xcompiler(fmt::format("${{{0}}} ${{{0}${{suffix}}}}", host_variable(ctx))),
              {R"(set(condition "$<AND:$<COMPILE_LANGUAGE:CUDA>,$<CONFIG:${config}>>"))",
               "target_compile_options(${target} PRIVATE "
               R"("$<${condition}:${nvcc_standard};-Xcompiler=${nvcc_host_flags}>"))"}});
  const Code loop =
      foreach_block("config \"\" " + join(with_users_build_types(ctx.build_types)), body);
  ctx.after_find_package.emplace_back(
      "# Gives the host code of a target's CUDA files the C++ flags, as they are at the call.");
  append(ctx.after_find_package, block("function(target_nvcc_host_flags target)",
                                       concat({detect_cxx11(ctx), loop}), "endfunction()"));
}

Code propagate_to_target(const Context& ctx, const std::string& target) {
  if (!may_be_on(ctx, propagation)) return {};
  const Code call{"target_nvcc_host_flags(" + target + ")"};
  return ctx.may_vary(propagation) ? if_block(propagation, call) : call;
}

Code detect_cxx11(const Context& ctx) {
  if (!may_be_on(ctx, propagation)) return {};
  const Code body{R"(string(TOUPPER "${nvcc_config}" nvcc_config))",
                  fmt::format(R"(string(APPEND nvcc_standard " ${{{}_${{nvcc_config}}}}"))",
                              host_variable(ctx))};
  return concat(
      {{fmt::format(R"(set(nvcc_standard "${{{}}}"))", host_variable(ctx))},
       foreach_block("nvcc_config " + join(with_users_build_types(standard_build_types())), body),
       {R"(string(REGEX MATCH "-std=c[+][+]11" nvcc_standard "${nvcc_standard}"))"}});
}

bool may_lack_build_type(const Context& ctx) {
  return ctx.project.configuration().empty() || !ctx.index.is_assigned("CMAKE_BUILD_TYPE");
}

std::vector<std::string> build_types_with_flags(const Context& ctx) {
  std::vector<std::string> found;
  for (const std::string& type : ctx.makes_objects ? ctx.build_types : Code{}) {
    const auto has_options = [&](const CompileMacro& macro) {
      return std::ranges::count(macro.options, type, &CompileMacro::Options::build_type) > 0;
    };
    if (ctx.index.is_assigned(flags_variable(type)) || has_own_host_flags(ctx, type) ||
        std::ranges::any_of(ctx.macros, has_options)) {
      found.push_back(type);
      if (type == "Debug" && may_lack_build_type(ctx)) found.emplace_back();
    }
  }
  return found;
}

}  // namespace cuweld::migrate
