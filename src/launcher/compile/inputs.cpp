#include "launcher/compile/inputs.h"

#include <fmt/core.h>

#include <unordered_set>

#include "launcher/compile/dependency_file.h"
#include "launcher/compile/host_query.h"
#include "launcher/compile/markers.h"
#include "launcher/compile/places.h"
#include "launcher/compile/preprocessed.h"
#include "launcher/tool_identity.h"
#include "nvcc/forwarder.h"
#include "nvcc/unsupported_command.h"
#include "os/mapped_file.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

// The options that can name a header, as the directives that they stand for.
std::string preamble_of(const Step& step) {
  std::string text;
  for (std::size_t i = 1; i < step.words.size(); ++i) {
    const std::string& word = step.words[i];
    const std::string& option = step.words[i - 1];
    if (option == "-include") text += fmt::format("#include \"{}\"\n", word);
    if (option == "-D" || os::contains(word, "-D")) text += fmt::format("#define _ {}\n", word);
  }
  return text;
}

bool is_script(const std::string& program) {
  return os::MappedFile(program).bytes().starts_with("#!");
}

bool is_hosts(const Step& step) {
  return step.stage == Stage::preprocess || step.stage == Stage::host;
}

}  // namespace

Inputs::Inputs(const Job& job, Recipe& recipe, const os::Timestamp& start,
               const cache::Store* store)
    : job_(job),
      recipe_(recipe),
      start_(start),
      store_(store),
      survey_(job.roots, start),
      streams_(recipe.steps.size()) {
  if (!recipe.environment.contains("PATH"))
    throw nvcc::UnsupportedCommand("a toolkit with no profile");
  for (Step& step : recipe.steps) {
    const std::string named = survey_.find_tool(step.words[0], recipe.environment.at("PATH"));
    step.words[0] = survey_.find_tool(nvcc::behind_forwarder(named), recipe.environment.at("PATH"));
  }
}

void Inputs::preprocess(const Step& step, Workshop& workshop) {
  start_.await_next_tick();
  Workshop::Words words = step.words;
  const std::string rule = step.outputs[0] + ".d";
  // A script must get the command that nvcc would give it, and is asked again each time anyway.
  if (!is_script(words[0])) words.insert(words.end(), {"-MD", "-MT", "x", "-MF", rule});
  if (!workshop.run(step, words)) throw nvcc::UnsupportedCommand("an error in preprocessing");
  const std::scoped_lock turn(readers_[step.index % readers_.size()]);
  const os::MappedFile output(step.outputs[0]);
  Preprocessed text = read_preprocessed(output.bytes());
  const RootlessText rootless = without_roots(output.bytes(), job_.roots);
  const std::optional<std::string> stretches = stretches_with_places(output.bytes());
  streams_[step.index] = {
      .exact = rootless.digest,
      .tokens = os::hash(text.tokens),
      .stretches = os::hash(stretches.value_or("")),
      .headers = std::move(text.headers),
      .named_files = std::move(text.named_files),
      .reported_files = read_prerequisites(os::try_read(rule).value_or("")),
      .reads_clock = has_clock_literal(text.tokens),
      .asks_for_places = !stretches,
      .in_code = job_.roots.anchors_in(text.tokens) | job_.roots.anchors_in(stretches.value_or("")),
      .in_markers = rootless.anchors | (text.has_relative_path ? anchor::working_folder : 0)};
}

// Returns its files. Those behind a wrapper are found with the wrapper's own variables, later.
std::vector<std::string> Inputs::survey_host_compiler() {
  const std::string& started = recipe_.only(Stage::host).words[0];
  host_is_wrapped_ = !is_driver(started, host_compiler_, store_);
  if (host_is_wrapped_) return {};
  std::vector<std::string> files = {started};
  for (const std::string& program : host_compiler_.programs) {
    files.push_back(survey_.find_tool(program, recipe_.environment.at("PATH")));
  }
  host_is_wrapped_ = has_wrapped_part(files, store_);
  for (const std::string& file : host_compiler_.sought) survey_.add_sought(file);
  for (const std::string& file : host_compiler_.consulted) survey_.add_tool(file);
  for (const std::string& folder : host_compiler_.shelves) survey_.add_shelf(folder);
  return files;
}

void Inputs::question_tools(Workshop& workshop) {
  std::map<std::string, std::string> variables = recipe_.environment;
  const std::string library = variables["NVVMIR_LIBRARY_DIR"] + "/libdevice.10.bc";
  for (const std::string& file : {job_.nvcc[0], variables["_HERE_"] + "/nvcc",
                                  variables["_HERE_"] + "/nvcc.profile", library}) {
    survey_.add_tool(file);
  }
  host_compiler_ = ask_host_compiler(job_, recipe_, workshop, store_);
  const std::vector<std::string> host_files = survey_host_compiler();

  std::vector<std::string> device_files = {library};
  for (const Step& step : recipe_.steps) {
    if (is_hosts(step) || os::has(device_files, step.words[0])) continue;
    if (!is_genuine(step.words[0], signature::device_tool, store_)) {
      throw nvcc::UnsupportedCommand(fmt::format("a wrapper around {}", name_of(step.stage)));
    }
    device_files.push_back(step.words[0]);
  }

  survey_.identify_tools(nvcc::variable_in(recipe_.environment, "LD_LIBRARY_PATH"), store_);
  device_tools_ = survey_.contents_of(device_files);
  host_tools_ = cache::key_of(survey_.contents_of(host_files), host_compiler_.options);
}

void Inputs::survey() {
  std::vector<std::string> files = {job_.command.source};
  std::unordered_set<std::string_view> seen = {job_.command.source};
  for (const Stream& stream : streams_) {
    for (const Header& header : stream.headers) {
      if (!seen.insert(header.path).second) continue;
      headers_.push_back(header);
      if (!stream.named_files.contains(header.path) || os::file_status(header.path)) {
        files.push_back(header.path);
      }
    }
    for (const std::string& file : stream.named_files) survey_.add_named_file(file);
  }
  survey_.add_sources(files, host_compiler_.search, preamble_of(recipe_.only(Stage::preprocess)));
  for (const Stream& stream : streams_) survey_.check_against(stream.reported_files);
  evidence_ = survey_.evidence();
  evidence_.times_count = recipe_.device_records_times;
}

const cache::Key& Inputs::tools(const Step& step) const {
  return is_hosts(step) ? host_tools_ : device_tools_;
}

cache::Key Inputs::tokens() const {
  std::string parts;
  for (const Step& step : recipe_.steps) {
    const Stream& stream = streams_[step.index];
    if (step.stage == Stage::preprocess) parts += cache::encode(stream.tokens, stream.stretches);
  }
  return os::hash(parts);
}

cache::Key Inputs::times() const {
  std::string parts;
  for (const Evidence::File& file : evidence_.files) {
    if (evidence_.times_count) parts += cache::encode(file.stamp.written, file.stamp.size);
  }
  return os::hash(parts);
}

cache::Key Inputs::text() const {
  std::vector<cache::Key> parts;
  for (const Evidence::File& file : evidence_.files) parts.push_back(file.content);
  for (const Stream& stream : streams_) parts.push_back(stream.exact);
  return cache::key_of(parts);
}

bool Inputs::host_records_places() const {
  // Clang names a lambda by where it is written.
  return host_compiler_.has_debug_info || host_compiler_.is_sanitised || !host_compiler_.is_gcc ||
         std::ranges::any_of(streams_, &Stream::asks_for_places);
}

Anchors Inputs::anchors(bool with_markers) const {
  Anchors found = 0;
  for (const Stream& stream : streams_) {
    found |= stream.in_code | (with_markers || stream.asks_for_places ? stream.in_markers : 0);
  }
  return found;
}

Anchors Inputs::host_anchors() const {
  const HostCompiler& host = host_compiler_;
  return host.has_debug_info || host.is_sanitised || !host.is_gcc ? anchor::all : anchors(false);
}

Anchors Inputs::device_anchors() const {
  return recipe_.device_records_folder ? anchor::all : anchors(recipe_.device_records_places);
}

bool Inputs::are_settled() const {
  return survey_.is_settled() && evidence_.holds(job_.roots, store_);
}

std::optional<Ties> Inputs::ties() const {
  if (!survey_.is_predictable() || recipe_.asks_the_cpu || job_.command.asks_the_gpu() ||
      std::ranges::any_of(streams_, &Stream::reads_clock)) {
    return std::nullopt;
  }
  return Ties{.to_place = host_anchors() | device_anchors() | survey_.named_roots()};
}

Evidence Inputs::survey_late_headers(const std::vector<std::string>& files) const {
  Survey late(job_.roots, start_);
  late.add_sources(files, host_compiler_.search);
  if (!late.is_settled())
    throw nvcc::UnsupportedCommand("a toolkit that changed during the compile");
  return late.evidence();
}

}  // namespace cuweld::launcher
