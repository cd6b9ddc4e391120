#include "launcher/compile/pipeline.h"

#include "launcher/compile/host_side.h"
#include "launcher/compile/rename.h"
#include "launcher/lto_meaning.h"
#include "nvcc/unsupported_command.h"
#include "os/mapped_file.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

using Node = plan::Graph::Node;

Recipe ask_for_recipe(const Job& job, const os::ProcessGroup& group, const Accidents& accidents) {
  TemporaryNames names{group.folder()};
  if (!accidents.temporary_stem.empty()) names.stem = accidents.temporary_stem;
  os::Command command = job.plain_command(names.folder);
  command.arguments.insert(command.arguments.begin() + 1, "--dryrun");
  const os::Captured answer = group.run(command).value();
  if (answer.status != 0 || !answer.out.empty())
    throw nvcc::UnsupportedCommand("a command that nvcc refuses");
  return {nvcc::read_dry_run(answer.err, names.folder), job.command, names};
}

class Pipeline {
 public:
  Pipeline(const Job& job, const os::ProcessGroup& group, Ledger& ledger,
           const Accidents& accidents)
      : job_(job),
        ledger_(ledger),
        accidents_(accidents),
        recipe_(ask_for_recipe(job, group, accidents)),
        inputs_(job, recipe_, start_, ledger.local_store()),
        workshop_(recipe_, group, graph_, ledger) {}

  Compiled run(plan::Slots& slots, DirectPath* direct) {
    preprocess(slots);
    Memo memo(job_, inputs_, workshop_, ledger_);
    const cache::Key key = key_of_tokens(memo);
    const bool had_same_tokens = !inputs_.host_is_wrapped() && recall(memo, key);
    if (!had_same_tokens) compile(slots, memo);

    Product product = workshop_.sum_up();
    // With threads nvcc has an exit status of its own, and with -pipe GCC removes the old object.
    if (product.status != 0 &&
        (job_.command.has("threads") || os::has(recipe_.host_options, "-pipe"))) {
      throw nvcc::UnsupportedCommand("an error under --threads or -pipe");
    }
    product.headers = inputs_.headers();
    product.object = std::move(object_);
    product.is_in_place = inputs_.host_is_wrapped();
    product.module_id = whole_.module_id;
    if (is_cacheable_ && !had_same_tokens) remember(memo, key, product.object);
    if (std::optional<Ties> ties = inputs_.ties(); ties && direct && is_cacheable_) {
      direct->keep(product, {inputs_.evidence(), whole_.late_headers}, *ties);
    }
    if (!inputs_.are_settled()) ledger_.keep_nothing();
    return {std::move(product), had_same_tokens};
  }

 private:
  void preprocess(plan::Slots& slots) {
    graph_.add([&] {
      inputs_.question_tools(workshop_);
      return true;
    });
    for (const Step& step : recipe_.steps) {
      if (step.stage != Stage::preprocess) continue;
      graph_.add([&] {
        inputs_.preprocess(step, workshop_);
        return true;
      });
    }
    graph_.run(slots);
    inputs_.survey();
  }

  // Every stream counts: the host's and the device's may each change alone.
  cache::Key key_of_tokens(const Memo& memo) const {
    std::string parts =
        cache::encode(inputs_.tokens(), inputs_.times(),
                      job_.place(inputs_.host_anchors() | inputs_.device_anchors()));
    for (const Step& step : recipe_.steps) {
      if (step.stage != Stage::preprocess) {
        parts += cache::encode(memo.key_of(step));
      } else if (inputs_.records_places()) {
        parts += cache::encode(inputs_.stream(step.index).exact);
      }
    }
    return cache::key_of("tokens", parts);
  }

  bool recall(const Memo& memo, const cache::Key& key) {
    Product product;
    std::optional<Work> work = memo.find(key, [&](const Work& found) {
      const auto object_key = cache::decode<cache::Key>(found.outputs.at(0)).value();
      product = {.object = ledger_.find<std::string>(object_key).value_or(""),
                 .module_id = found.module_id};
      return !product.object.empty() && rename_for(job_, product, ledger_);
    });
    if (!work) return false;
    for (const Step& step : recipe_.steps) {
      if (step.stage == Stage::preprocess) continue;
      Account& account = workshop_.account(step) = work->accounts.at(step.index);
      account.said = with_module_id(account.said, work->module_id.text, product.module_id.text);
    }
    const bool is_renamed = work->module_id.text != product.module_id.text;
    whole_ = std::move(*work);
    whole_.module_id = product.module_id;
    object_ = std::move(product.object);
    if (is_renamed) ledger_.keep(key_of_object(object_), object_);
    is_cacheable_ = true;
    return true;
  }

  void remember(Memo& memo, const cache::Key& key, const std::string& object) {
    const bool quotes_source = std::ranges::any_of(recipe_.steps, [&](const Step& step) {
      return step.stage != Stage::preprocess && step.stage != Stage::ptxas &&
             !workshop_.account(step).said.empty();
    });
    const cache::Key object_key = key_of_object(object);
    ledger_.keep(object_key, object);
    whole_.outputs = {cache::encode(object_key)};
    whole_.accounts = workshop_.accounts();
    memo.keep(key, whole_,
              quotes_source                   ? Scope::same_text
              : whole_.module_id.is_renamable ? Scope::any
                                              : Scope::same_source);
  }

  // Tasks are added longest path first. cudafe++ must lead, as cicc may come to wait for it.
  void compile(plan::Slots& slots, Memo& memo) {
    const Bench bench{job_, recipe_, inputs_, workshop_, memo, ledger_};
    DeviceSide device(bench);
    HostSide host(bench, accidents_.temporary_stem.empty());

    const Node split = graph_.add(
        [&] { return device.split_host_code(recipe_.only(Stage::cudafe), accidents_.module_id); });
    std::map<std::size_t, Node> images;
    const auto add_cicc = [&](const Step& step) {
      return images[step.index] = graph_.add([&] { return device.compile(step); });
    };
    const Node stub = add_cicc(recipe_.steps[recipe_.stub_writer]);
    const Node ahead =
        graph_.add([&] { return host.compile_ahead(device.module_id()); }, {split, stub});
    for (const Step& step : recipe_.steps) {
      if (step.stage == Stage::cicc && step.index != recipe_.stub_writer) add_cicc(step);
    }
    for (const Step& step : recipe_.steps) {
      if (step.stage != Stage::ptxas) continue;
      images[step.index] =
          graph_.add([&] { return device.assemble(step); }, {images.at(step.after[0])});
    }
    std::vector<Node> every_image;
    for (const auto& [index, node] : images) every_image.push_back(node);
    const Node packed = graph_.add([&] { return host.pack_images(); }, every_image);
    graph_.add([&] { return host.finish(); }, {ahead, packed});
    graph_.run(slots);

    object_ = host.object();
    is_cacheable_ = host.is_cacheable();
    whole_.module_id = {device.module_id(), host.is_renamable() && device.is_renamable()};
    whole_.late_headers = host.late_headers();
    if (object_.empty()) return;
    if (is_cacheable_) describe_module_id(memo, device.holds_module_id());
    explain_lto_code(memo);
  }

  void describe_module_id(const Memo& memo, bool is_in_device_code) {
    ModuleId& id = whole_.module_id;
    if (!exports_module_id(object_, id.text)) id.kept_by = job_.key_of_object_path();
    if (!is_in_device_code || !id.is_renamable) return;
    id.images = keep_images(memo.portable_command(recipe_.only(Stage::fatbinary)),
                            workshop_.temporary(""), id.text, ledger_);
  }

  void explain_lto_code(const Memo& memo) {
    const auto makes_lto_code = [](const Step& step) { return os::has(step.words, "-olto"); };
    if (std::ranges::none_of(recipe_.steps, makes_lto_code)) return;
    std::string parts;
    for (const Step& step : recipe_.steps) {
      if (step.stage == Stage::ptxas || step.stage == Stage::fatbinary)
        parts += cache::encode(memo.key_of(step));
      if (step.stage != Stage::cicc) continue;
      const std::string c = read_temporary(step.value_of("--gen_device_file_name"));
      const os::MappedFile source(step.input);
      parts += cache::encode(
          memo.key_of(step),
          meaning_of(source.bytes(), c, read_temporary(step.outputs[0]), whole_.module_id.text));
    }
    note_meaning(ledger_, object_, os::hash(parts));
  }

  const Job& job_;
  Ledger& ledger_;
  const Accidents& accidents_;
  os::Timestamp start_;
  Recipe recipe_;
  Inputs inputs_;
  plan::Graph graph_;
  Workshop workshop_;
  std::string object_;
  bool is_cacheable_ = false;
  Work whole_;
};

}  // namespace

Compiled run_pipeline(const Job& job, const os::ProcessGroup& group, plan::Slots& slots,
                      Ledger& ledger, DirectPath* direct, const Accidents& accidents) {
  Compiled compiled = Pipeline(job, group, ledger, accidents).run(slots, direct);
  if (compiled.product.is_in_place && compiled.product.status == 0) group.spare_background_work();
  return compiled;
}

}  // namespace cuweld::launcher
