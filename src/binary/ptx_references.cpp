// Finds the symbols that PTX bodies refer to. Nearly all of a body is instructions and registers,
// so for speed the scan stops only at characters that can start a symbol, a call or a comment.

#include <algorithm>
#include <array>
#include <unordered_map>

#include "binary/ptx.h"
#include "binary/references.h"
#include "os/text.h"

namespace cuweld::binary {
namespace {

// Includes the dots and colons of `ld.shared::cta.f32`, and the percent sign of a register.
bool is_in_ptx_word(char c) {
  return os::is_name_character(c) || c == '.' || c == '%' || c == '$' || c == ':';
}

class BodyReader {
 public:
  explicit BodyReader(const std::vector<SymbolReferences>& referrers) : referrers_(referrers) {
    for (const unsigned char c : {'c', '/', '"'}) is_first_character_[c] = true;
    for (uint32_t index = 0; index < referrers.size(); ++index) {
      const std::string& name = referrers[index].symbol.name;
      indices_.emplace(name, index);
      is_first_character_[static_cast<unsigned char>(name[0])] = true;
    }
  }

  void read(std::string_view body, SymbolReferences& owner) {
    body_ = body;
    for (at_ = next_candidate(0); at_ < body.size(); at_ = next_candidate(at_)) {
      if (skip_comment_or_string()) continue;
      const bool is_whole = at_ == 0 || !is_in_ptx_word(body[at_ - 1]);
      const std::string_view word = take_word();
      if (is_whole && (word == "call" || word.starts_with("call."))) {
        owner.calls_indirectly |= !add_use(take_callee(), owner);
      } else if (is_whole && add_use(word, owner) &&
                 !referrers_[owner.uses.back()].symbol.is_variable()) {
        owner.addresses.push_back(owner.uses.back());
      }
    }
  }

 private:
  std::size_t next_candidate(std::size_t at) const {
    while (at < body_.size() && !is_first_character_[static_cast<unsigned char>(body_[at])]) ++at;
    return at;
  }

  bool skip_between(std::string_view opener, std::string_view closer) {
    if (!body_.substr(at_).starts_with(opener)) return false;
    at_ = std::min(body_.find(closer, at_ + opener.size()), body_.size()) + closer.size();
    return true;
  }

  bool skip_comment_or_string() {
    return skip_between("//", "\n") || skip_between("/*", "*/") || skip_between("\"", "\"");
  }

  // Always takes at least one character.
  std::string_view take_word() {
    const std::size_t start = at_++;
    while (at_ < body_.size() && is_in_ptx_word(body_[start]) && is_in_ptx_word(body_[at_])) ++at_;
    return body_.substr(start, at_ - start);
  }

  // call [(results),] target [, (arguments)] [, prototype];
  std::string_view take_callee() {
    while (at_ < body_.size()) {
      if (skip_comment_or_string() || skip_between("(", ")")) continue;
      const std::string_view word = take_word();
      if (is_in_ptx_word(word[0]) && word[0] != '.') return word;
    }
    return {};
  }

  bool add_use(std::string_view word, SymbolReferences& owner) const {
    const auto found = indices_.find(word);
    if (found != indices_.end()) owner.uses.push_back(found->second);
    return found != indices_.end();
  }

  const std::vector<SymbolReferences>& referrers_;
  std::unordered_map<std::string_view, uint32_t> indices_;
  std::array<bool, 256> is_first_character_{};
  std::string_view body_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<SymbolReferences> ptx_references(std::string_view text) {
  std::vector<PtxDeclaration> declarations = ptx_declarations(text);
  std::vector<SymbolReferences> referrers;
  referrers.reserve(declarations.size());
  for (PtxDeclaration& each : declarations) referrers.push_back({std::move(each.symbol)});
  BodyReader reader(referrers);
  for (std::size_t index = 0; index < referrers.size(); ++index) {
    reader.read(declarations[index].body, referrers[index]);
  }
  return referrers;
}

}  // namespace cuweld::binary
