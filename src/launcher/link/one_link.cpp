#include "launcher/link/one_link.h"

#include <fmt/core.h>

#include "launcher/link/module_ids.h"
#include "launcher/scratch.h"
#include "os/shared_files.h"
#include "os/text.h"
#include "plan/graph.h"

namespace cuweld::launcher {
namespace {

struct Linked {
  Report report;
  std::string image;
  std::string registrations;
  std::vector<std::string> ids;
  cache::Key names;    // Of the files and the modules, which the report may quote.
  cache::Key sources;  // Of a link with LTO.

  static auto fields(auto& self) {
    return std::tie(self.report, self.image, self.registrations, self.ids, self.names,
                    self.sources);
  }
};

std::optional<Linked> find_linked(const cache::Key& key, const cache::Key& names,
                                  const std::vector<std::string>& ids, const Ledger& ledger) {
  std::optional<Linked> fitted;
  ledger.find_first<Linked>({key}, [&](const Linked& found) {
    const bool is_silent = found.report.out.empty() && found.report.err.empty();
    if (found.names != names && !is_silent) return false;
    if (found.sources != cache::Key() && found.sources != key_of_sources(found.image)) return false;
    auto image = with_module_ids(found.image, found.ids, ids);
    auto registrations = with_module_ids(found.registrations, found.ids, ids);
    if (image && registrations)
      fitted = {found.report, std::move(*image), std::move(*registrations)};
    return fitted.has_value();
  });
  return fitted;
}

// Each link writes to files of its own, and they are put in place only if all succeed.
std::optional<Linked> link_architecture(std::size_t index, const Material& material, Crew& crew,
                                        const Crew::Wanted& is_wanted) {
  const nvcc::NvlinkCommand& link = crew.plan().links[index];
  const cache::Key key =
      cache::key_of("link", crew.linker(), link.options, link.registrations.empty(), material.key(),
                    material.libraries[index].warnings);
  const std::vector<std::string> ids = material.module_ids();
  const cache::Key names = cache::key_of(material.files, ids);
  std::optional<Linked> linked = find_linked(key, names, ids, crew.ledger());
  if (linked) {
    crew.ledger().note_reuse("nvlink");
    return linked;
  }

  const std::string image = crew.temporary(fmt::format("whole-{}.cubin", index));
  const std::string registrations = crew.temporary(fmt::format("whole-{}.reg.c", index));
  Crew::Words words = link.words;
  for (std::string& word : words) {
    if (word == link.output) word = image;
    if (word.starts_with("--register-link-binaries="))
      word = "--register-link-binaries=" + registrations;
    if (word.starts_with("-nvvmpath=")) word = "-nvvmpath=" + crew.nvvm_folder();
  }
  const std::optional<Report> report = crew.run("nvlink", link.architecture, words, is_wanted);
  if (!report) return std::nullopt;
  if (report->status != 0) return Linked{*report};
  linked = {*report, read_temporary(image), os::try_read(registrations).value_or(""), ids, names};
  if (link.has_lto()) linked->sources = key_of_sources(linked->image);
  crew.ledger().keep(key, *linked);
  return linked;
}

}  // namespace

LinkOutput link_as_one(const Material& material, Crew& crew) {
  const std::vector<nvcc::NvlinkCommand>& links = crew.plan().links;
  std::vector<Linked> results(links.size());
  std::vector<std::atomic<bool>> has_failed(links.size());
  plan::Graph graph;
  for (std::size_t index = 0; index < links.size(); ++index) {
    graph.add([&, index] {
      const auto is_wanted = [&] {
        return !graph.is_abandoned() &&
               std::none_of(&has_failed[0], &has_failed[index], std::identity());
      };
      if (is_wanted())
        results[index] = link_architecture(index, material, crew, is_wanted).value_or(Linked());
      has_failed[index] = results[index].report.status != 0;
      return true;
    });
  }
  graph.run(*crew.ledger().executor().slots());

  // nvlink leaves the registrations that the first architecture wrote.
  LinkOutput output{.registrations = results[0].registrations};
  for (Linked& linked : results) {
    output.report.add(linked.report);
    output.cubins.push_back(std::move(linked.image));
  }
  return output;
}

}  // namespace cuweld::launcher
