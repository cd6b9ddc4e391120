#include "launcher/link/batch_link.h"

#include <fmt/format.h>

#include "launcher/link/module_ids.h"
#include "launcher/link/unsplit.h"
#include "launcher/scratch.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

// In the order of the link, as the first of several weak definitions wins.
std::vector<symbols::Index> merged(const std::vector<symbols::Index>& members,
                                   const std::vector<symbols::Index>& lenders) {
  std::vector<symbols::Index> objects;
  std::ranges::merge(members, lenders, std::back_inserter(objects));
  return objects;
}

// With an empty list nvlink would keep everything.
std::string options_to_keep(const symbols::Batch& batch, const symbols::Table& table) {
  std::vector<std::string> lines = {"-kernels-used=__cuweld_none\n",
                                    "-variables-used=__cuweld_none\n"};
  for (const symbols::Index index : batch.kept) {
    const symbols::Symbol& symbol = table.symbols[index];
    lines.push_back(
        fmt::format("-{}-used={}\n", symbol.is_kernel() ? "kernels" : "variables", symbol.name));
  }
  std::ranges::sort(lines);
  return fmt::format("{}", fmt::join(lines, ""));
}

// For the key: the kept names, with the place of an object in the batch for its module id.
std::vector<std::string> kept_without_ids(const symbols::Batch& batch, const symbols::Table& table,
                                          const symbols::Inputs& inputs) {
  std::vector<std::string> names;
  for (const symbols::Index index : batch.kept) {
    const symbols::Symbol& symbol = table.symbols[index];
    const auto place =
        std::ranges::lower_bound(batch.members, symbol.definers[0]) - batch.members.begin();
    names.push_back(os::replace_all(symbol.name, inputs.objects[symbol.definers[0]].id,
                                    fmt::format("<{}>", place)));
  }
  std::ranges::sort(names);
  return names;
}

void require_silence(const Report& report) {
  if (!report.out.empty() || !report.err.empty()) throw Unsplit("a message about an island");
}

}  // namespace

BatchLink::BatchLink(const symbols::Batch& batch, const nvcc::NvlinkCommand& command,
                     const symbols::Table& table, const Material& material, Crew& crew)
    : batch_(batch),
      command_(command),
      material_(material),
      crew_(crew),
      objects_(merged(batch.members, lenders_to(batch.members, table))),
      kept_(options_to_keep(batch, table)) {
  std::vector<cache::Key> object_keys;
  for (const symbols::Index object : objects_) {
    object_keys.push_back(material.object_keys[object]);
    ids_.emplace_back(material.inputs.objects[object].id);
  }
  key_ = cache::key_of("batch", crew.linker(), command.options_for_part(), material.runtime_key,
                       kept_without_ids(batch, table, material.inputs), object_keys);
  crew.ledger().find_first<BatchResult>({key_}, [&](const BatchResult& found) {
    if (found.sources != key_of_sources(found.cubin)) return false;
    std::optional<std::string> cubin = with_module_ids(found.cubin, found.ids, ids_);
    if (cubin) result_ = {found.report, std::move(*cubin), ids_};
    return is_done();
  });
  is_reused_ = is_done();
  if (is_reused_) require_silence(result_->report);
}

std::vector<BatchLink::Input> BatchLink::inputs() const {
  std::vector<Input> inputs;
  for (const symbols::Index index : objects_) {
    const symbols::Object& object = material_.inputs.objects[index];
    inputs.push_back(
        {cache::key_of(object.id, material_.object_keys[index]).hex() + ".fatbin", object.fatbin});
  }
  return inputs;
}

void BatchLink::run(const Crew::Wanted& is_wanted) {
  const symbols::Object& first = material_.inputs.objects[batch_.members[0]];
  const std::string stem = cache::key_of(key_, first.id).hex();  // Two batches may have one key.
  const std::string output = stem + ".cubin";
  Crew::Words inputs;
  for (const Input& input : this->inputs()) inputs.push_back(input.name);

  Crew::Words words = crew_.lto_command(command_.options_for_part(), material_.runtime_archive());
  words.insert(words.end(), inputs.begin(), inputs.end());
  inputs.push_back(stem + ".kept");
  write_temporary(crew_.temporary(inputs.back()), kept_);
  words.insert(words.end(), {"-optf=" + inputs.back(), "-Xptxas=-ewp", "-o", output});
  const std::string title = std::filesystem::path(first.name()).filename();
  const std::optional<Report> report =
      crew_.run_nvlink(title + ' ' + command_.architecture, words, inputs,
                       material_.runtime_archive(), {output}, is_wanted);
  if (!report) return;
  if (report->status != 0) throw Unsplit("an island that failed");
  result_ = {*report, read_temporary(crew_.temporary(output)), ids_};
  result_->sources = key_of_sources(result_->cubin);
  crew_.ledger().keep(key_, *result_);
  require_silence(*report);
}

}  // namespace cuweld::launcher
