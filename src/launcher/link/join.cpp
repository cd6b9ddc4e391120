#include "launcher/link/join.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "binary/cubin.h"
#include "launcher/link/cannot_split.h"
#include "launcher/steps/files.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

using binary::Elf;

constexpr int type_extensible_whole_program = 0xff00;

bool has_module_constants(std::string_view cubin) {
  return std::ranges::any_of(Elf(cubin).sections(), [](const Elf::Section& section) {
    return section.name.starts_with(".nv.constant") && section.info == 0;
  });
}

// ptxas has put the offsets of constants into the code, with no relocations. nvlink does not mind
// moving them all the same, and it merges the constants of two copies of a weak kernel. So this
// lists what the join must not change, by name.
using ConstantLayout = std::multiset<std::pair<std::string_view, std::uint64_t>>;

void add_layout(const Elf& cubin, ConstantLayout& layout) {
  for (const Elf::Section& section : cubin.sections()) {
    if (os::starts_with_one_of(section.name, {".text.", ".nv.constant"})) {
      layout.emplace(section.name, section.size);
    }
  }
  for (const Elf::Symbol& symbol : cubin.symbols(Elf::Section::symtab)) {
    const std::optional<binary::DeviceSymbol> found = binary::device_symbol_of(symbol);
    if (!found || !found->defined || found->kind == binary::SymbolKind::shared) continue;
    if (found->kind == binary::SymbolKind::constant) {
      layout.emplace(symbol.name, symbol.value);
    } else if (found->binding != binary::Binding::local) {
      layout.emplace(symbol.name, symbol.size);
    }
  }
}

}  // namespace

std::string join_parts(std::vector<std::string_view> parts, std::size_t link,
                       const LinkContext& context) {
  const nvcc::NvlinkCommand& command = context.plan.links[link];
  const auto with_constants = std::ranges::find_if(parts, has_module_constants);
  if (with_constants != parts.end()) std::iter_swap(parts.begin(), with_constants);

  const std::string output = context.runner.temporary(fmt::format("joined-{}.cubin", link));
  Words words = {command.words[0], "-o", output};
  std::ranges::copy(command.target_options, std::back_inserter(words));
  ConstantLayout expected;
  for (const std::string_view part : parts) {
    const Elf elf(part);
    if (elf.type() != type_extensible_whole_program)
      throw CannotSplit("an island that is not all LTO code");
    add_layout(elf, expected);
    words.push_back(context.runner.temporary(fmt::format("part-{}-{}.cubin", link, words.size())));
    write_temporary(words.back(), part);
  }
  const StepResult result = context.run("join", command.architecture, words).value();
  if (result.status != 0 || !result.err.empty())
    throw CannotSplit("a message about joining the islands");

  std::string joined = read_temporary(output);
  ConstantLayout layout;
  add_layout(Elf(joined), layout);
  if (layout != expected)
    throw CannotSplit("islands that share a kernel, a variable or a bank of constants");
  // With recursion or alloca, one link still records the kernel's own frame for the driver.
  for (const binary::Kernel& kernel : binary::read_cubin(joined).kernels) {
    if (!kernel.resources->stack) throw CannotSplit("a kernel whose stack size is unknown");
  }
  return joined;
}

}  // namespace cuweld::launcher
