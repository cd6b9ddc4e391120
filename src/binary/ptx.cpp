// Reads the declarations at the top level of PTX, and steps over the bodies of functions.

#include "binary/ptx.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "binary/bytes.h"
#include "binary/ptx_lexer.h"
#include "binary/symbols.h"

namespace cuweld::binary {
namespace {

uint64_t number_in(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal) text.remove_prefix(2);
  uint64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, hexadecimal ? 16 : 10);
  return value;
}

// The factor that a directive adds to a variable's size: 4 for .u32 or .f16x2, 2 for .v2, else 1.
uint64_t size_factor(std::string_view directive) {
  const std::size_t digits = directive.find_first_of("0123456789");
  if (digits == std::string_view::npos) return 1;
  const uint64_t number = number_in(directive.substr(digits));
  if (directive.starts_with(".v")) return number;
  return number / 8 * (directive.ends_with("x2") ? 2 : 1);
}

class PtxParser {
 public:
  explicit PtxParser(std::string_view text, CompilerVariables generated = CompilerVariables::skip)
      : tokens_(text), compiler_variables_(generated) {
    if (tokens_.next() != ".version") throw MalformedError("the PTX does not start with .version");
    const auto parsed_version = arch::Version::parse(tokens_.next());
    const auto parsed_target =
        tokens_.next() == ".target" ? arch::Architecture::parse(tokens_.next()) : std::nullopt;
    if (!parsed_version || !parsed_target)
      throw MalformedError("the PTX lacks its version or its target");
    version = *parsed_version;
    target = *parsed_target;
  }

  std::vector<PtxDeclaration> read() && {
    std::string_view linkage;
    std::size_t start = tokens_.position();
    for (std::string_view token = tokens_.next(); !token.empty(); token = tokens_.next()) {
      if (token == ".visible" || token == ".extern" || token == ".weak" || token == ".common") {
        linkage = token;
        continue;
      }
      if (token == ".entry" || token == ".func") {
        read_function(linkage, token == ".entry" ? SymbolKind::kernel : SymbolKind::function,
                      start);
      } else if (token == ".global" || token == ".const" || token == ".shared") {
        read_variables(linkage, token == ".global"  ? SymbolKind::global
                                : token == ".const" ? SymbolKind::constant
                                                    : SymbolKind::shared);
      } else if (token == ".alias") {
        const std::string_view name = tokens_.require_next();
        const std::size_t rest = tokens_.position();
        tokens_.require_next();
        tokens_.require_next();
        add(name, {.kind = SymbolKind::function, .defined = true}, tokens_.since(rest));
      } else if (token == "{") {
        tokens_.skip_group('{', '}');  // A section of debugging data.
      }
      linkage = {};
      start = tokens_.position();
    }
    if (!linkage.empty()) throw MalformedError("the PTX ends inside a declaration");
    return std::move(declarations_);
  }

  arch::Version version;
  arch::Architecture target;

 private:
  static Binding binding_of(std::string_view linkage) {
    if (linkage.empty()) return Binding::local;
    return linkage == ".weak" || linkage == ".common" ? Binding::weak : Binding::global;
  }

  // .func [.attribute(...)] [(results)] name [(parameters)] [directives] followed by ; or a body.
  void read_function(std::string_view linkage, SymbolKind kind, std::size_t start) {
    std::string_view name;
    std::string_view token = tokens_.require_next();
    for (; token != ";" && token != "{"; token = tokens_.require_next()) {
      if (token == "(") {
        tokens_.skip_group('(', ')');
      } else if (token == ".pragma") {
        while (tokens_.require_next() != ";") {
        }
      } else if (name.empty() && !token.starts_with('.')) {
        name = token;
      }
    }
    DeviceSymbol symbol{.kind = kind, .binding = binding_of(linkage), .defined = token == "{"};
    const std::size_t body = tokens_.position();
    if (symbol.defined) {
      tokens_.skip_group('{', '}');
      symbol.size = tokens_.position() - start;
    }
    add(name, symbol, tokens_.since(body));
  }

  // .global [.attribute(.managed)] [.align N] [.vN] .type name[N]... [= value] {, name...} ;
  void read_variables(std::string_view linkage, SymbolKind kind) {
    uint64_t element_size = 1;
    uint64_t alignment = 0;
    std::string_view token = tokens_.require_next();
    for (; token.starts_with('.') || token == "("; token = tokens_.require_next()) {
      if (token == ".align") alignment = number_in(tokens_.require_next());
      element_size *= size_factor(token);
      if (token != "(") continue;
      PtxLexer attributes = tokens_;
      if (attributes.next() == ".managed") kind = SymbolKind::managed;
      tokens_.skip_group('(', ')');
    }

    while (true) {
      const std::string_view name = token;
      uint64_t size = element_size;
      std::optional<std::size_t> value;
      for (token = tokens_.require_next(); token != "," && token != ";";
           token = tokens_.require_next()) {
        if (token == "[") size *= number_in(tokens_.require_next());
        if (token == "=") value = tokens_.position();
        if (token == "{") tokens_.skip_group('{', '}');
      }
      const bool defined = linkage != ".extern";
      add(name, {.kind = kind, .binding = binding_of(linkage), .defined = defined, .size = size},
          tokens_.since(value.value_or(tokens_.position())), alignment);
      if (token == ";") return;
      token = tokens_.require_next();
    }
  }

  void add(std::string_view name, DeviceSymbol symbol, std::string_view body,
           uint64_t alignment = 0) {
    if (name.empty() || (name.starts_with('$') && compiler_variables_ == CompilerVariables::skip))
      return;
    symbol.name = name;
    const auto [seen, is_new] = positions_.try_emplace(name, declarations_.size());
    if (is_new) {
      declarations_.push_back({std::move(symbol), body, alignment});
    } else if (symbol.defined) {
      declarations_[seen->second] = {std::move(symbol), body, alignment};
    }
  }

  PtxLexer tokens_;
  CompilerVariables compiler_variables_;
  std::vector<PtxDeclaration> declarations_;
  std::unordered_map<std::string_view, std::size_t> positions_;
};

}  // namespace

bool is_ptx(std::string_view text) { return PtxLexer(text).next() == ".version"; }

Module ptx_module(std::string_view text) {
  PtxParser parser(text);
  const Image image{.code = Code::ptx,
                    .architecture = parser.target,
                    .version = parser.version,
                    .size = text.size(),
                    .stored = text};
  // PTX does not record -rdc, so it counts as relocatable if it has undefined symbols.
  const bool needs_link =
      std::ranges::any_of(std::move(parser).read(), needs_definition, &PtxDeclaration::symbol);
  return {.linkage = needs_link ? Linkage::relocatable : Linkage::whole_program, .images = {image}};
}

std::vector<PtxDeclaration> ptx_declarations(std::string_view text, CompilerVariables generated) {
  return PtxParser(text, generated).read();
}

ImageContents read_ptx(std::string_view text) {
  ImageContents contents;
  for (auto& [symbol, body, alignment] : ptx_declarations(text)) {
    if (symbol.kind == SymbolKind::kernel && symbol.defined) {
      contents.kernels.push_back({symbol.name, symbol.size});
    }
    contents.symbols.push_back(std::move(symbol));
  }
  return contents;
}

}  // namespace cuweld::binary
