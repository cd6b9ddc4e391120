#include "launcher/compile/rename.h"

#include <filesystem>

#include "binary/elf.h"
#include "binary/elf_edit.h"
#include "launcher/compile/module_id.h"
#include "launcher/scratch.h"
#include "os/process_group.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

struct Images {
  struct File {
    std::string name;
    std::string bytes;

    static auto fields(auto& self) { return std::tie(self.name, self.bytes); }
  };

  std::vector<std::string> command;  // With no output.
  std::string module_id;
  std::vector<File> files;

  static auto fields(auto& self) { return std::tie(self.command, self.module_id, self.files); }
};

std::optional<std::string> pack_renamed(Images images, std::string_view new_id,
                                        const Roots& roots) {
  const os::ProcessGroup group;
  for (auto& [name, bytes] : images.files) {
    write_temporary(group.folder() / name,
                    with_module_id(std::move(bytes), images.module_id, new_id));
  }
  images.command[0] = std::filesystem::absolute(roots.local_path(images.command[0]));
  images.command.emplace_back("--create=packed.fatbin");
  if (group.run({images.command, group.folder()}).value().status != 0) return std::nullopt;
  return read_temporary(group.folder() / "packed.fatbin");
}

std::optional<std::string> renamed_object(const Job& job, const Product& product,
                                          std::string_view new_id, const Ledger& ledger) {
  std::string object = with_module_id(product.object, product.module_id.text, new_id);
  if (product.module_id.images == cache::Key()) return object;

  std::optional<Images> images = ledger.find<Images>(product.module_id.images);
  const auto fatbin = images ? pack_renamed(std::move(*images), new_id, job.roots) : std::nullopt;
  const binary::Elf elf(object);
  const binary::Elf::Section* section = elf.find("__nv_relfatbin");
  if (!section) section = elf.find(".nv_fatbin");
  if (!fatbin || !section) return std::nullopt;
  return binary::with_section_contents(object, elf.index_of(*section), *fatbin);
}

}  // namespace

cache::Key keep_images(std::vector<std::string> command, const std::string& folder,
                       const std::string& module_id, Ledger& ledger) {
  constexpr std::string_view file = ",file=";
  std::erase_if(command, [](const std::string& word) {
    return os::starts_with_one_of(word, {"--create", "--embedded-fatbin"});
  });
  Images images{std::move(command), module_id};
  for (const std::string& word : images.command) {
    if (!word.starts_with("--image")) continue;
    const std::string name = word.substr(word.find(file) + file.size());
    images.files.push_back({name, read_temporary(folder + name)});
  }
  const cache::Key key = cache::key_of("images", images);
  ledger.keep(key, images);
  return key;
}

bool exports_module_id(std::string_view object, std::string_view module_id) {
  const binary::Elf elf(object);
  return std::ranges::any_of(elf.symbols(binary::Elf::Section::symbols), [&](const auto& symbol) {
    return symbol.binding != binary::Binding::local && os::contains(symbol.name, module_id);
  });
}

Diagnostics with_module_id(const Diagnostics& said, std::string_view old_id,
                           std::string_view new_id) {
  return {with_module_id(said.out, old_id, new_id), with_module_id(said.err, old_id, new_id)};
}

bool rename_for(const Job& job, Product& product, const Ledger& ledger) {
  const ModuleId& old_id = product.module_id;
  const std::string new_id = module_id_for(job.command.source, old_id.text);
  const bool is_same_object =
      old_id.kept_by == job.key_of_object_path() && is_id_of(job.command.source, old_id.text);
  if (new_id == old_id.text || is_same_object) return true;

  std::optional<std::string> object =
      old_id.is_renamable ? renamed_object(job, product, new_id, ledger) : std::nullopt;
  if (!object) return false;
  product.object = std::move(*object);
  product.said = with_module_id(product.said, old_id.text, new_id);
  if (old_id.kept_by != cache::Key()) product.module_id.kept_by = job.key_of_object_path();
  product.module_id.text = new_id;
  return true;
}

}  // namespace cuweld::launcher
