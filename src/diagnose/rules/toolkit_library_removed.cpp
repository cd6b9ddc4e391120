#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "diagnose/calls.h"
#include "diagnose/flags.h"
#include "diagnose/rule.h"
#include "diagnose/toolkit_parts.h"
#include "diagnose/versions.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::toolkit_library_removed {
namespace {

constexpr std::string_view explanation = R"(
Toolkits lose libraries. `nvToolsExt` gave way to the header-only NVTX 3, `nvgraph` and `nppicom`
went with CUDA 11, `cublas_device` with CUDA 10, and `nppi` was split into several with CUDA 9. The
library's imported target, its FindCUDA variable and its header go with it.

## Cure

For NVTX, include `<nvtx3/nvToolsExt.h>`, which every toolkit since 10.0 has, and link only
`${CMAKE_DL_LIBS}`. Drop another library if nothing calls it. If something does, port that code or
keep to an older toolkit. `cuweld fix` keeps `nvToolsExt` for the toolkits that have it.
)";

using buildlog::Problem;

struct Removed {
  std::string_view name;
  std::string_view cure;
  std::optional<arch::Version> since = {};  // Empty if even CUDA 11.0 lacks it.
};

constexpr auto removed_libraries = std::to_array<Removed>({
    {"nvToolsExt",
     "NVTX 3 needs no library: include <nvtx3/nvToolsExt.h> and link ${CMAKE_DL_LIBS}",
     {{12, 9}}},
    {"nvgraph", "drop it if nothing calls it; its successor is cuGraph"},
    {"nppicom", "drop it if nothing calls it; its successor is nvJPEG"},
    {"nppi", "link the parts that are used: CUDA::nppial, CUDA::nppicc, CUDA::nppig and so on"},
    {"cublas_device", "drop it; kernels can no longer call cuBLAS"},
    {"cublasemu", "drop it; there is no emulation mode"},
    {"cufftemu", "drop it; there is no emulation mode"},
    {"cudartemu", "drop it; there is no emulation mode"},
    {"nvcuvenc", "drop it if nothing calls it; its successor is in the Video Codec SDK"},
    {"cufft_static_nocallback", "link CUDA::cufft_static in its place", {{13, 0}}},
});

const Removed* removed(std::string_view name) {
  if (name.ends_with("_static")) name.remove_suffix(std::string_view("_static").size());
  const auto* found = std::ranges::find(removed_libraries, name, &Removed::name);
  return found == removed_libraries.end() ? nullptr : found;
}

bool names(const buildlog::Message& message, const Removed& library) {
  return message.is_error &&
         std::ranges::any_of(os::split(message.text, " :\"'`(),"), [&](const std::string& word) {
           return removed(library_name(word)) == &library ||
                  removed(library_name(word + "-NOTFOUND")) == &library;
         });
}

// The project's own search for a removed library, whose result has the name given.
const project::Call* search_for(const project::Project& project, std::string_view variable) {
  for (const project::Call* call : project.trace().calls("find_library")) {
    if (call->own() && !call->arguments.empty() && call->arguments[0] == variable &&
        std::ranges::any_of(call->arguments, removed)) {
      return call;
    }
  }
  return nullptr;
}

Diagnosis report_library(const project::Project& project, const Removed& library,
                         std::string_view variable) {
  Diagnosis diagnosis;
  diagnosis.message = fmt::format("the library {} is gone from CUDA {}", library.name,
                                  project.tools().cuda_version);
  diagnosis.help = library.cure;
  for (const buildlog::Message& message : project.messages()) {
    if (names(message, library) || (!variable.empty() && os::contains(message.text, variable))) {
      diagnosis.explains.push_back(&message);
    }
  }
  return diagnosis;
}

// Makes an edit at a call count only for the toolkits that lack the library. `variable` holds the
// result of a search for it, if there was one.
std::vector<Edits> where_missing(const project::Project& project, const project::Call& call,
                                 const std::string& item, const std::string& variable,
                                 const Removed& library, Edits edits) {
  if (!library.since || edits.empty()) return {edits};
  const auto unless = [&](std::string test) {
    return in_branches(project, {{std::move(test)}, {"", edits}},
                       unused_name(project, fmt::format("{}_library", library.name)));
  };
  if (!variable.empty()) return {unless(variable)};
  if (item.starts_with("CUDA::") && found_before(project, "CUDAToolkit", call)) {
    return {unless("TARGET " + item)};
  }
  // Some distributions left it out before NVIDIA did.
  const arch::Version since = std::min(
      *library.since, arch::Version::parse(project.tools().cuda_version).value_or(*library.since));
  VersionTest version(project, call);
  if (version.is_known) return {unless(version.below(since))};
  version.variable = "CUDAToolkit_VERSION";
  return {look_for_toolkit(project, call), unless(version.below(since))};
}

// Edits the item where it is written, or else the first argument that comes to nothing but it.
std::vector<Edits> drop(const project::Project& project, const project::Trail& trail,
                        const std::string& item, const std::string& variable,
                        const Removed& library) {
  const bool is_nvtx = library.name == "nvToolsExt";
  const project::Mention& written = trail.front();
  if (written.literal) {
    return where_missing(
        project, *written.call, item, variable, library,
        is_nvtx ? replace(written, item.starts_with("-l") ? "-ldl" : "${CMAKE_DL_LIBS}")
                : remove_flag(written));
  }
  for (const project::Mention& step : trail) {
    if (!step.argument || expansion_of(step) != item) continue;
    return where_missing(
        project, *step.call, item, variable, library,
        {is_nvtx ? listfile::replace(step.file(), *step.argument, "${CMAKE_DL_LIBS}")
                 : listfile::remove(step.file(), *step.argument)});
  }
  return {};
}

void check_item(const project::Project& project, const project::Word& word, const std::string& item,
                std::vector<Diagnosis>& diagnoses) {
  const std::string variable = item.ends_with("-NOTFOUND") ? item.substr(0, item.rfind('-')) : "";
  const project::Call* search = variable.empty() ? nullptr : search_for(project, variable);
  const Removed* library =
      removed(search ? *std::ranges::find_if(search->arguments, removed) : library_name(item));
  if (!library || project.target(item) || !toolkit_library(project, library->name).empty()) return;

  Diagnosis diagnosis = report_library(project, *library, variable);
  // Until the link, nothing shows whether the system has a copy.
  const bool foreseen =
      project.configured() && !project.run().built && !os::contains(word.text, "$<") &&
      !std::filesystem::exists(item) &&
      !std::filesystem::exists(fmt::format("/usr/lib/x86_64-linux-gnu/lib{}.so", library->name));
  const project::Trail trail = project::origin(project.variables(), word, item);
  if (trail.empty() || (diagnosis.explains.empty() && !foreseen)) return;
  diagnosis.blame(trail);
  diagnosis.relate(place_of(*trail.back().call), "linked here");
  if (search) diagnosis.relate(place_of(*search), "sought here");
  if (!os::has(word.call->arguments, "IMPORTED_LOCATION")) {
    offer(diagnosis, fmt::format("do without {} where it is gone", library->name),
          drop(project, trail, item, variable, *library));
  }
  diagnoses.push_back(std::move(diagnosis));
}

// find_library(... REQUIRED) stops the configure before anything is linked.
void check_search(const project::Project& project, const buildlog::Message& message,
                  std::vector<Diagnosis>& diagnoses) {
  const project::Call* call = message.is_error && message.text.starts_with("Could not find")
                                  ? call_of(project, message)
                                  : nullptr;
  if (!call || !call->written() || call != search_for(project, call->arguments[0])) return;
  const Removed& library = *removed(*std::ranges::find_if(call->arguments, removed));
  Diagnosis& diagnosis =
      diagnoses.emplace_back(report_library(project, library, call->arguments[0]));
  diagnosis.place = place_of(*call);
  const listfile::Argument* required = call->written()->find("REQUIRED");
  if (!required) return;
  const std::string code =
      fmt::format("if(NOT {0})\n\tset({0} {1})\nendif()", call->written()->arguments[0].text,
                  library.name == "nvToolsExt" ? "${CMAKE_DL_LIBS}" : "\"\"");
  offer(diagnosis, fmt::format("do without {} where it is gone", library.name),
        {{listfile::remove(call->script->syntax(), *required)}, after(call, code)});
}

void check_header(const Context& context, const buildlog::Message& message,
                  std::vector<Diagnosis>& diagnoses) {
  const std::string moved = "nvtx3/" + message.subject;
  if (!message.subject.starts_with("nvToolsExt") ||
      !toolkit_header(context.project, message.subject).empty() ||
      toolkit_header(context.project, moved).empty()) {
    return;
  }
  Diagnosis& diagnosis = diagnoses.emplace_back();
  diagnosis.place = place_of(context.project, message);
  diagnosis.message = fmt::format("`{}` is gone from CUDA {}", message.subject,
                                  context.project.tools().cuda_version);
  diagnosis.help = fmt::format("include <{}>, which needs no library", moved);
  diagnosis.explains = {&message};
  const project::SourceText& source = context.sources.of(context.project.file_of(message));
  Edits edits;
  for (const project::SourceText::Include& include : source.includes) {
    if (include.name == message.subject && context.project.owns(source.path)) {
      edits.push_back({source.path, {include.offset, include.offset}, "nvtx3/"});
    }
  }
  offer(diagnosis, fmt::format("include <{}>", moved), {edits});
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  std::vector<Diagnosis> diagnoses;
  std::set<std::pair<const project::Call*, std::string>> seen;
  for (const project::Target* target : project.targets()) {
    for (const project::Word& word : project.link_words(*target)) {
      if (!word.call || !seen.emplace(word.call, word.text).second) continue;
      for (const std::string& item : arguments_in(word.text))
        check_item(project, word, item, diagnoses);
    }
  }
  for (const buildlog::Message& message : project.messages()) {
    if (message.tool == buildlog::Tool::cmake) check_search(project, message, diagnoses);
    if (message.problem == Problem::missing_header) check_header(context, message, diagnoses);
  }
  return diagnoses;
}

Likelihood recognise(const buildlog::Message& message, const std::vector<buildlog::Message>&) {
  const bool is_lack = message.tool == buildlog::Tool::cmake ||
                       message.problem == Problem::missing_library ||
                       message.problem == Problem::missing_header;
  if (!is_lack || std::ranges::none_of(removed_libraries,
                                       [&](const Removed& each) { return names(message, each); })) {
    return Likelihood::none;
  }
  return message.problem == Problem::missing_header ? Likelihood::likely : Likelihood::certain;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "toolkit-library-removed",
      .summary = "The project uses a library that this toolkit no longer has",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::toolkit_library_removed
