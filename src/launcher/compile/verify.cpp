#include "launcher/compile/verify.h"

#include <filesystem>

#include "launcher/compile/dependency_file.h"
#include "launcher/compile/module_id.h"
#include "launcher/compile/pipeline.h"
#include "launcher/compile/workshop.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

namespace fs = std::filesystem;

struct Visible {
  int status = 0;
  Diagnostics said;
  std::string rule;
  std::string object;
};

Visible visible_part(const Job& job, const Product& product) {
  const bool has_rule = product.status == 0 && job.command.dependency_file;
  return {product.status, product.said,
          has_rule ? dependency_rule(job.command, product.headers) : "", product.object};
}

std::string masked(std::string text, std::string_view prefix, std::size_t count) {
  for (std::size_t at = 0; (at = os::find(text, prefix, at)) != std::string::npos;) {
    at += prefix.size();
    if (at + count <= text.size()) text.replace(at, count, count, '0');
  }
  return text;
}

std::string without_temporary_names(std::string bytes) {
  return masked(masked(std::move(bytes), "tmpxft_", 8), "/cuweld-", 6);
}

std::vector<std::string> comparable_lines(const std::string& text, const Job& job) {
  std::vector<std::string> lines = os::split(without_temporary_names(text), "\n");
  std::erase_if(lines,
                [](const std::string& line) { return os::contains(line, ": Compile time = "); });
  // nvcc's own threads report in any order.
  if (job.command.has("threads")) std::ranges::sort(lines);
  return lines;
}

std::optional<std::string> difference(const Visible& one, const Visible& other, const Job& job) {
  if (one.status != other.status) return "the exit status";
  if (comparable_lines(one.said.out, job) != comparable_lines(other.said.out, job) ||
      comparable_lines(one.said.err, job) != comparable_lines(other.said.err, job)) {
    return "the diagnostics";
  }
  if (one.rule != other.rule) return "the dependency file";
  if (without_temporary_names(one.object) != without_temporary_names(other.object))
    return "the object";
  return std::nullopt;
}

// nvcc removes its temporary files as it ends, so they are watched while it runs.
void note_accidents(const fs::path& folder, Accidents& accidents) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(".module_id")) {
      accidents = {name.substr(0, name.find('-')), os::try_read(entry.path()).value_or("")};
    }
  }
}

Visible run_nvcc(const Job& job, const os::ProcessGroup& group, Accidents& accidents) {
  const auto watch = [&] {
    if (accidents.module_id.empty()) note_accidents(group.folder(), accidents);
    return true;
  };
  const os::Captured captured = group.run(job.plain_command(group.folder()), watch).value();
  Visible result{captured.status, diagnostics_of(captured, group)};
  if (result.status != 0) return result;
  result.object = os::read_file(job.command.object);
  if (job.command.dependency_file) result.rule = os::read_file(job.command.dependency_file->path);
  return result;
}

Visible compile_afresh(const Job& job, const os::ProcessGroup& group, plan::Slots& slots,
                       const Accidents& accidents) {
  Ledger without_cache;
  return visible_part(job,
                      run_pipeline(job, group, slots, without_cache, nullptr, accidents).product);
}

}  // namespace

std::optional<std::string> difference_from_nvcc(const Job& job, const Product& product,
                                                plan::Slots& slots) {
  const Visible ours = visible_part(job, product);
  {
    const os::ProcessGroup group;
    Accidents accidents;
    const Visible theirs = run_nvcc(job, group, accidents);
    auto found = difference(ours, theirs, job);
    if (!found || accidents.module_id.empty()) return found;
    if (!is_random(accidents.module_id) && accidents.module_id != product.module_id.text) {
      return "the module id";
    }
    found = difference(compile_afresh(job, group, slots, accidents), theirs, job);
    if (found) return found;
  }
  return difference(
      compile_afresh(job, os::ProcessGroup(), slots, {.module_id = product.module_id.text}), ours,
      job);
}

}  // namespace cuweld::launcher
