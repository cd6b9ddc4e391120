#include "binary/ptx_definitions.h"

#include <fmt/core.h>

#include <unordered_map>
#include <vector>

#include "binary/ptx.h"
#include "binary/ptx_lexer.h"
#include "os/text.h"

namespace cuweld::binary {
namespace {

// nvcc exports some file-local symbols, under names that it makes unique.
bool is_file_local(const DeviceSymbol& symbol) {
  return symbol.binding == Binding::local || symbol.name.starts_with("__nv_static_") ||
         os::contains(symbol.name, "_INTERNAL") || os::contains(symbol.name, "_GLOBAL__N_");
}

// Labels, parameters, stack frames and call prototypes, whose names depend on the rest of the file.
bool is_generated_name(std::string_view token) {
  return os::starts_with_one_of(token, {"$", "_", "prototype_"});
}

// The hash of one definition, which does not cover the definitions that it refers to.
struct HashedBody {
  std::string hash;
  std::vector<std::size_t> locals;  // The file-local definitions that it refers to, in order.
};

class DefinitionHasher {
 public:
  explicit DefinitionHasher(const std::vector<PtxDeclaration>& declarations)
      : declarations_(declarations) {
    for (const auto& each : declarations) indices_.emplace(each.symbol.name, indices_.size());
    for (const auto& each : declarations) bodies_.push_back(hash_body(each));
  }

  os::Digest hash_with_locals(std::size_t root) const {
    std::vector<std::size_t> reached = {root};
    std::unordered_map<std::size_t, std::size_t> numbers = {{root, 0}};
    std::string text;
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const HashedBody& body = bodies_[reached[next]];
      text += body.hash;
      for (const std::size_t local : body.locals) {
        const auto [entry, is_new] = numbers.try_emplace(local, numbers.size());
        if (is_new) reached.push_back(local);
        text += fmt::format(" {} ", entry->second);
      }
    }
    return os::hash(text);
  }

 private:
  HashedBody hash_body(const PtxDeclaration& declaration) const {
    const DeviceSymbol& symbol = declaration.symbol;
    HashedBody body;
    std::string text;
    if (symbol.is_variable()) {
      // Two of the user's variables differ even when they start out equal.
      const bool is_users = os::starts_with_one_of(symbol.name, {"__nv_static_", "_Z"});
      text = fmt::format("{} {} {} ", static_cast<int>(symbol.kind), symbol.size,
                         is_users ? symbol.name : "");
    }
    std::unordered_map<std::string_view, std::size_t> generated;
    PtxLexer tokens(declaration.body);
    for (std::string_view token = tokens.next(); !token.empty(); token = tokens.next()) {
      const auto declared = indices_.find(token);
      if (token == ".loc") {
        tokens.skip_line();
      } else if (declared != indices_.end() &&
                 is_file_local(declarations_[declared->second].symbol)) {
        body.locals.push_back(declared->second);
        text += "<local> ";
      } else if (declared == indices_.end() && is_generated_name(token)) {
        text += fmt::format("<{}> ", generated.try_emplace(token, generated.size()).first->second);
      } else {
        text.append(token) += ' ';
      }
    }
    body.hash = os::hash(text).hex();
    return body;
  }

  const std::vector<PtxDeclaration>& declarations_;
  std::unordered_map<std::string_view, std::size_t> indices_;
  std::vector<HashedBody> bodies_;
};

}  // namespace

std::map<std::string, os::Digest> hash_ptx_definitions(std::string_view text) {
  const std::vector<PtxDeclaration> declarations = ptx_declarations(text, CompilerVariables::keep);
  const DefinitionHasher hasher(declarations);
  std::map<std::string, os::Digest> hashes;
  std::uint64_t alignment = 16;  // The minimum that ptxas uses.
  for (std::size_t index = 0; index < declarations.size(); ++index) {
    const DeviceSymbol& symbol = declarations[index].symbol;
    if (symbol.kind == SymbolKind::shared && !symbol.defined) {
      alignment = std::max(alignment, declarations[index].alignment);
      hashes[".shared"] = os::hash(std::to_string(alignment));
    }
    if (!symbol.defined || is_file_local(symbol)) continue;
    hashes[symbol.name] = hasher.hash_with_locals(index);
  }
  return hashes;
}

}  // namespace cuweld::binary
