#include "launcher/link/split.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "launcher/link/batch_link.h"
#include "launcher/link/join.h"
#include "launcher/link/odr_check.h"
#include "launcher/scratch.h"
#include "plan/graph.h"

namespace cuweld::launcher {
namespace {

// An older nvlink is not known to show inline functions to odr_check.h.
constexpr arch::Version oldest_release{12, 6};

void require_plain_link(const LinkPlan& plan, const Material& material, Splitting splitting) {
  if (splitting == Splitting::none) throw Unsplit("CUWELD_ISLANDS=0");
  if (!plan.links[0].has_lto() ||
      std::ranges::none_of(material.inputs.objects, &symbols::Object::has_lto_code)) {
    throw Unsplit("a link without LTO");
  }
  if (material.inputs.runtime.empty()) throw Unsplit("a link without libcudadevrt");
  if (!plan.release()) throw Unsplit("an unknown toolkit, or an output that is no object");
  if (*plan.release() < oldest_release) throw Unsplit("a toolkit before 12.6");
  for (const nvcc::NvlinkCommand& link : plan.links) {
    if (!link.option_for_one_link.empty())
      throw Unsplit("nvlink's option " + link.option_for_one_link);
    if (link.refuses_warnings() && !material.libraries[0].warnings.empty())
      throw Unsplit("a warning about a library");
  }
}

// As nvlink writes it, for link.stub.
std::string registrations_of(const std::vector<symbols::Object>& objects) {
  std::string text = fmt::format("#define NUM_PRELINKED_OBJECTS {}\n", objects.size());
  for (auto object = objects.rbegin(); object != objects.rend(); ++object) {
    text += fmt::format("DEFINE_REGISTER_FUNC({})\n", object->id);
  }
  return text;
}

// The dearest go first, so that none is left to run alone at the end.
void link_batches(std::deque<BatchLink>& links, Crew& crew) {
  std::multimap<std::uint64_t, BatchLink*, std::greater<>> pending;
  std::set<std::string> written;
  for (BatchLink& link : links) {
    if (link.is_done()) continue;
    pending.emplace(link.cost(), &link);
    for (const auto& [name, bytes] : link.inputs()) {
      if (written.insert(name).second) write_temporary(crew.temporary(name), bytes);
    }
  }
  plan::Graph graph;
  for (const auto& [cost, link] : pending) {
    graph.add([&, link = link] {
      link->run([&] { return !graph.is_abandoned(); });
      return true;
    });
  }
  graph.run(*crew.ledger().executor().slots());
}

}  // namespace

LinkOutput link_by_islands(const Material& material, Crew& crew, Splitting splitting) {
  const std::vector<nvcc::NvlinkCommand>& commands = crew.plan().links;
  require_plain_link(crew.plan(), material, splitting);
  const symbols::Table table(material.inputs.objects);
  if (!symbols::obstacle_to_splitting(material.inputs, table).empty()) {
    throw Unsplit("an obstacle, which `cuweld inspect --islands` names");
  }
  const std::vector<symbols::Batch> batches =
      make_batches(material.inputs, table, find_islands(table),
                   {.ignores_host_uses = commands[0].ignores_host_uses(),
                    .weighs_cost = splitting == Splitting::by_cost});
  if (batches.size() < 2) throw Unsplit("one island, or islands that are cheaper together");

  std::deque<BatchLink> links;
  for (const nvcc::NvlinkCommand& command : commands) {
    for (const symbols::Batch& batch : batches)
      links.emplace_back(batch, command, table, material, crew);
  }
  require_one_definition_rule(material, crew);
  link_batches(links, crew);

  LinkOutput output{.registrations = registrations_of(material.inputs.objects)};
  auto link = links.begin();
  for (std::size_t index = 0; index < commands.size(); ++index) {
    std::vector<std::string_view> parts;
    for (; parts.size() < batches.size(); ++link) {
      if (link->is_reused()) crew.ledger().note_reuse("nvlink");
      parts.emplace_back(link->result().cubin);
      output.report.add(link->result().report);
    }
    output.cubins.push_back(join_parts(parts, index, crew));
    output.report.err += material.libraries[index].warnings;  // Even with -w.
  }
  return output;
}

}  // namespace cuweld::launcher
