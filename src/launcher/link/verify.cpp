#include "launcher/link/verify.h"

#include <algorithm>
#include <set>

#include "binary/cubin.h"
#include "os/text.h"
#include "symbols/host_uses.h"

namespace cuweld::launcher {
namespace {

std::set<std::string> hosts_symbols(std::string_view cubin, const symbols::Inputs& inputs) {
  const auto is_used = [&](const std::string& name) {
    return std::ranges::any_of(inputs.objects, [&](const symbols::Object& object) {
      return std::ranges::any_of(object.host_variables, [&](std::string_view pattern) {
        return symbols::matches_pattern(pattern, name);
      });
    });
  };
  std::set<std::string> names;
  for (const binary::DeviceSymbol& symbol : binary::read_cubin(cubin).symbols) {
    if (symbol.kind == binary::SymbolKind::kernel ||
        (symbol.is_variable() && is_used(symbol.name))) {
      names.insert(symbol.name);
    }
  }
  return names;
}

}  // namespace

std::optional<std::string> difference_between(const LinkOutput& one_link, const LinkOutput& islands,
                                              const symbols::Inputs& inputs) {
  if (one_link.result.status != 0) return "an error";
  if (one_link.result.err != islands.result.err) return "their messages";
  if (!std::ranges::is_permutation(os::split(one_link.registrations, "\n"),
                                   os::split(islands.registrations, "\n"))) {
    return "the objects that they register";
  }
  for (std::size_t index = 0; index < islands.cubins.size(); ++index) {
    const std::set<std::string> ours = hosts_symbols(islands.cubins[index], inputs);
    for (const std::string& name : hosts_symbols(one_link.cubins[index], inputs)) {
      if (!ours.contains(name)) return name;
    }
  }
  return std::nullopt;
}

}  // namespace cuweld::launcher
