#include "launcher/link/one_link.h"

#include <fmt/core.h>

#include "launcher/keys/module_id.h"
#include "launcher/steps/files.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

struct CachedLink {
  StepResult result;
  std::string image;
  std::string registrations;
  std::vector<std::string> ids;
  cache::Key names;    // Of the files and the modules, which the messages may quote.
  cache::Key sources;  // Of a link with LTO.

  static auto fields(auto& self) {
    return std::tie(self.result, self.image, self.registrations, self.ids, self.names,
                    self.sources);
  }
};

std::optional<CachedLink> find_link(const cache::Key& key, const cache::Key& names,
                                    const std::vector<std::string>& ids, StepCache& cache) {
  std::optional<CachedLink> fitted;
  cache.find_first<CachedLink>({key}, [&](const CachedLink& found) {
    if (found.names != names && !found.result.is_silent()) return false;
    if (found.sources != cache::Key() && found.sources != key_of_sources(found.image)) return false;
    auto image = with_module_ids(found.image, found.ids, ids);
    auto registrations = with_module_ids(found.registrations, found.ids, ids);
    if (image && registrations)
      fitted = {found.result, std::move(*image), std::move(*registrations)};
    return fitted.has_value();
  });
  return fitted;
}

// Each link writes to files of its own, and they are put in place only if all succeed.
std::optional<CachedLink> link_architecture(std::size_t index, const LinkInputs& inputs,
                                            const LinkContext& context,
                                            const os::StopCondition& cancel) {
  const nvcc::NvlinkCommand& link = context.plan.links[index];
  const cache::Key key =
      cache::key_of("link", context.linker(), link.options, link.registrations.empty(),
                    inputs.key(), inputs.libraries[index].warnings);
  const std::vector<std::string> ids = inputs.module_ids();
  const cache::Key names = cache::key_of(inputs.files, ids);
  std::optional<CachedLink> linked = find_link(key, names, ids, context.runner.cache());
  if (linked) {
    context.runner.record_reuse("nvlink");
    return linked;
  }

  const std::string image = context.runner.temporary(fmt::format("whole-{}.cubin", index));
  const std::string registrations = context.runner.temporary(fmt::format("whole-{}.reg.c", index));
  Words words = link.words;
  for (std::string& word : words) {
    if (word == link.output) word = image;
    if (word.starts_with("--register-link-binaries="))
      word = "--register-link-binaries=" + registrations;
    if (word.starts_with("-nvvmpath=")) word = "-nvvmpath=" + context.nvvm_directory();
  }
  const std::optional<StepResult> result = context.run("nvlink", link.architecture, words, cancel);
  if (!result) return std::nullopt;
  if (result->status != 0) return CachedLink{*result};
  linked = {*result, read_temporary(image), os::try_read(registrations).value_or(""), ids, names};
  if (link.has_lto()) linked->sources = key_of_sources(linked->image);
  context.runner.cache().store(key, *linked);
  return linked;
}

}  // namespace

LinkOutput link_as_one(const LinkInputs& inputs, const LinkContext& context) {
  const std::vector<nvcc::NvlinkCommand>& links = context.plan.links;
  std::vector<CachedLink> results(links.size());
  OrderedResults order(links.size());
  plan::Graph graph;
  for (std::size_t index = 0; index < links.size(); ++index) {
    graph.add([&, index] {
      results[index] = link_architecture(index, inputs, context, order.when_cancelled(index))
                           .value_or(CachedLink());
      return order.set(index, results[index].result);
    });
  }
  context.runner.run(graph);

  // nvlink leaves the registrations that the first architecture wrote.
  LinkOutput output{.registrations = results[0].registrations};
  for (CachedLink& linked : results) {
    output.result.append(linked.result);
    output.cubins.push_back(std::move(linked.image));
  }
  return output;
}

}  // namespace cuweld::launcher
