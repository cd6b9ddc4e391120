#include "launcher/link/crew.h"

#include "launcher/scratch.h"
#include "launcher/tool_identity.h"
#include "nvcc/dry_run.h"
#include "nvcc/flags.h"
#include "nvcc/unsupported_command.h"
#include "os/environment.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

namespace fs = std::filesystem;

constexpr const char* libnvvm = "lib64/libnvvm.so";

// Raise it when a change would make an entry that is already stored mean something else.
constexpr int link_key_version = 2;

std::string find_nvvm_folder(const nvcc::NvlinkCommand& link, const fs::path& toolkit,
                             const fs::path& scratch) {
  if (!link.has_lto() || fs::exists(fs::path(link.nvvm_folder) / libnvvm)) return link.nvvm_folder;
  if (fs::exists(toolkit / libnvvm)) return toolkit;
  for (const char* const file : {"lib64/libnvvm.so.4", "lib/libnvvm.so", "lib/libnvvm.so.4"}) {
    if (!fs::exists(toolkit / file)) continue;
    fs::create_directories(scratch / "nvvm/lib64");
    fs::create_symlink(toolkit / file, scratch / "nvvm" / libnvvm);
    return scratch / "nvvm";
  }
  throw nvcc::UnsupportedCommand("a toolkit with no libnvvm");
}

std::vector<std::string_view> toolkit_settings() {
  std::vector<std::string_view> settings = os::whole_environment();
  std::erase_if(settings, [](std::string_view entry) {
    return !nvcc::is_read_by_toolkit(entry.substr(0, entry.find('=')));
  });
  std::ranges::sort(settings);
  return settings;
}

}  // namespace

bool Report::add(const Report& next) {
  if (status != 0) return false;
  status = next.status;
  out += next.out;
  err += next.err;
  cost += next.cost;
  return status == 0;
}

Crew::Crew(const LinkPlan& plan, const os::ProcessGroup& group, Ledger& ledger)
    : plan_(plan),
      group_(group),
      ledger_(ledger),
      toolkit_(fs::canonical(plan.environment.at("_HERE_")).parent_path()),
      nvvm_folder_(find_nvvm_folder(plan.links[0], toolkit_, group.folder())) {
  const nvcc::NvlinkCommand& link = plan.links[0];
  const std::string nvlink = find_tool(link.words[0]);
  if (!is_genuine(nvlink, signature::device_tool, ledger.local_store())) {
    throw nvcc::UnsupportedCommand("a wrapper around nvlink");
  }
  const auto libraries = libraries_identity(
      nvlink, nvcc::variable_in(plan.environment, "LD_LIBRARY_PATH"), ledger.local_store());
  linker_ = cache::key_of(
      link_key_version, identity_of_tool(nvlink), libraries.value(), toolkit_settings(),
      link.has_lto() ? identity_of_tool(fs::path(nvvm_folder_) / libnvvm) : cache::Key());
}

std::string Crew::find_tool(const std::string& name) const {
  if (os::contains(name, "/")) return name;
  for (const fs::path folder : os::split(plan_.environment.at("PATH"), ":")) {
    if (fs::is_regular_file(folder / name)) return fs::absolute(folder / name);
  }
  throw nvcc::UnsupportedCommand("a tool that is missing");
}

cache::Key Crew::identity_of_tool(const std::string& name) const {
  const std::optional<os::Digest> identity = tool_identity(find_tool(name), ledger_.local_store());
  if (!identity) throw nvcc::UnsupportedCommand("a tool that is missing");
  return *identity;
}

Crew::Words Crew::lto_command(Words options, const fs::path& runtime_archive) const {
  options.insert(options.begin(), plan_.links[0].words[0]);
  options.insert(options.end(), {"-nvvmpath=" + nvvm_folder_,
                                 "-L" + runtime_archive.parent_path().native(), "-lcudadevrt"});
  return options;
}

os::Command Crew::command_of(Words words) const {
  const bool is_nvlink = words[0] == plan_.links[0].words[0];
  words[0] = find_tool(words[0]);
  os::Command command{.arguments = std::move(words), .environment = plan_.environment};
  // The host compiler may be a wrapper, which must find the user's own.
  if (is_nvlink) command.environment["TMPDIR"] = group_.folder();
  return command;
}

std::optional<Report> Crew::report_of(std::optional<os::Captured> captured, plan::Span span) {
  span.end = plan::now();
  ledger_.note_run(span);
  if (span.stage == "nvlink") has_run_nvlink_ = true;
  if (!captured) return std::nullopt;
  if (captured->was_killed) throw nvcc::UnsupportedCommand("a step that was killed");
  return Report{captured->status, without_folder_of(group_, captured->out),
                without_folder_of(group_, captured->err), span.end - span.start};
}

std::optional<Report> Crew::run(const std::string& stage, const std::string& detail, Words words,
                                const Wanted& is_wanted) {
  const plan::Span span{.stage = stage, .detail = detail, .start = plan::now()};
  return report_of(ledger_.executor().run_here(group_, command_of(std::move(words)), is_wanted),
                   span);
}

std::optional<Report> Crew::run_nvlink(const std::string& detail, Words words, const Words& inputs,
                                       const std::string& archive, const Words& outputs,
                                       const Wanted& is_wanted) {
  plan::RemoteStep errand{
      command_of(std::move(words)), toolkit_, {fs::path(nvvm_folder_) / libnvvm}};
  errand.command.directory = group_.folder();
  errand.command.environment["TMPDIR"] = ".";
  errand.toolkit_files.push_back(archive);
  for (const std::string& name : inputs) errand.inputs.push_back(temporary(name));
  for (const std::string& name : outputs) errand.outputs.push_back(temporary(name));

  const bool can_travel =
      may_travel_ && std::ranges::all_of(errand.toolkit_files, [&](const fs::path& file) {
        return (fs::canonical(file.parent_path()).native() + '/')
            .starts_with(toolkit_.native() + '/');
      });
  const plan::Span span{.stage = "nvlink", .detail = detail, .start = plan::now()};
  plan::Executor& executor = ledger_.executor();
  return report_of(can_travel ? executor.run_anywhere(group_, errand, is_wanted)
                              : executor.run_here(group_, errand.command, is_wanted),
                   span);
}

}  // namespace cuweld::launcher
