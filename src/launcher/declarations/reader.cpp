#include "launcher/declarations/reader.h"

#include "launcher/keys/line_markers.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

// Reads one declaration, but not its members.
class ShapeReader {
 public:
  using Kind = Declaration::Kind;

  // `class_name` is empty outside a class. The declaration ends by `limit`.
  ShapeReader(const Tokens& tokens, Index begin, Index limit, std::string_view class_name)
      : tokens_(tokens), limit_(limit), class_name_(class_name), at_(begin) {
    shape_.begin = shape_.head = begin;
    if (!read() || shape_.end > limit) {
      shape_ = {.begin = begin,
                .head = shape_.head,
                .end = end_of_unknown_shape(),
                .is_template = shape_.is_template};
      body_ = no_index;
    }
  }

  const Declaration& shape() const { return shape_; }
  Index body() const { return body_; }

 private:
  std::string_view token() const { return at_ < limit_ ? tokens_[at_] : ""; }

  bool ends_at(Index end, Kind kind) {
    shape_.kind = kind;
    shape_.end = end;
    return true;
  }

  Index find(std::initializer_list<std::string_view> wanted) const {
    Index at = at_;
    while (at < limit_ && !os::is_one_of(tokens_[at], wanted)) at = tokens_.skip(at);
    return at;
  }

  // It may be too early or too late. What is left over has no type, and so no known shape either.
  Index end_of_unknown_shape() const {
    for (Index at = shape_.begin; at < limit_; at = tokens_.skip(at)) {
      if (tokens_[at] == ";") return at + 1;
      const Index next = tokens_.skip(at);
      const bool goes_on = tokens_.kind(next) == TokenKind::punctuation && tokens_[next] != "[";
      if (tokens_[at] == "{" && !goes_on) return next;
    }
    return limit_;
  }

  bool read() {
    if (token() == ";" || tokens_.kind(at_) == TokenKind::directive)
      return ends_at(at_ + 1, Kind::other);
    if (os::is_one_of(token(), {"public", "protected", "private"}))
      return ends_at(at_ + 2, Kind::other);
    if (token() == "extern" && tokens_[at_ + 2] == "{" && !tokens_.is_name(at_ + 1))
      return read_block();
    if (token() == "namespace" || (token() == "inline" && tokens_[at_ + 1] == "namespace"))
      return read_block();
    while (token() == "template") {
      if (tokens_[at_ + 1] != "<") return false;
      shape_.is_template |= tokens_[at_ + 2] != ">";
      at_ = skip_angles(tokens_, at_ + 1);
      if (at_ == no_index) return false;
      shape_.head = at_;
    }
    if (token() == "using") return read_using();
    if (!read_up_to_name()) return false;
    if (class_key_ != no_index && !has_type_ && os::is_one_of(token(), {"{", ":", ";"}))
      return read_type();
    return token() == "(" && !is_pointer_to_function() ? read_function() : read_variable();
  }

  bool read_block() {
    shape_.opener = find({"{", ";"});
    if (token() == "inline") ++at_;
    if (tokens_.is_name(at_ + 1)) shape_.name = at_ + 1;
    return tokens_[shape_.opener] == "{" && ends_at(tokens_.skip(shape_.opener), Kind::block);
  }

  bool read_using() {
    const Index stop = find({"=", ",", ";"});
    shape_.name = tokens_[stop] == "=" ? at_ + 1 : stop - 1;
    if (tokens_[stop] == "=") shape_.opener = stop;
    return tokens_[stop] != "," && !os::is_one_of(tokens_[at_ + 1], {"namespace", "enum"}) &&
           tokens_.is_name(shape_.name) && ends_at(find({";"}) + 1, Kind::alias);
  }

  // What seemed to be the name was a type.
  void drop_name() {
    has_type_ |= shape_.name != no_index;
    shape_.name = no_index;
  }

  // Stops after the last name before the parameters, the initialiser or the members.
  bool read_up_to_name() {
    while (at_ < limit_) {
      if (opens_attribute(tokens_, at_)) {
        at_ = skip_attribute(tokens_, at_);
      } else if (os::is_one_of(token(), {"(", "=", "{", ";", ",", "[", ":"})) {
        return true;
      } else if (token() == "operator") {
        shape_.name = at_;
        at_ += 2 + (os::is_one_of(tokens_[at_ + 1], {"(", "["}) ? 1 : 0);
        at_ = find({"(", ";"});
        return token() == "(";
      } else if (token() == "<" && shape_.name == at_ - 1) {
        at_ = skip_angles(tokens_, at_);
      } else if (!read_word()) {
        return false;
      }
    }
    return false;
  }

  bool read_word() {
    const TokenKind kind = tokens_.kind(at_);
    if (kind == TokenKind::name) {
      const bool is_qualified = tokens_[at_ - (tokens_[at_ - 1] == "~" ? 2 : 1)] == "::";
      if (token() != "final" || class_key_ == no_index) {
        if (!is_qualified) drop_name();
        shape_.name = at_;
      }
    } else if (kind == TokenKind::type_keyword || os::is_one_of(token(), {"*", "&", "&&"})) {
      drop_name();
      has_type_ = true;
    } else if (kind == TokenKind::with_operand) {
      has_type_ |= token() != "alignas";
      if (tokens_[++at_] != "(") return false;
    } else if (kind == TokenKind::class_key) {
      class_key_ = std::min(class_key_, at_);
    } else if (kind != TokenKind::specifier && kind != TokenKind::string && token() != "::" &&
               token() != "~") {
      return false;
    }
    at_ = tokens_.skip(at_);
    return true;
  }

  bool read_type() {
    at_ = find({"{", ";"});
    // Braces among the bases would be taken for the members.
    const Index after = tokens_.skip(at_);
    if (token() == "{" && tokens_.kind(after) == TokenKind::punctuation &&
        !os::is_one_of(tokens_[after], {";", "*"})) {
      return false;
    }
    if (token() == "{") shape_.opener = at_;
    return ends_at(find({";"}) + 1,
                   tokens_[class_key_] == "enum" ? Kind::enumeration : Kind::record);
  }

  // (*name)(
  bool is_pointer_to_function() const {
    return tokens_[at_ + 1] == "*" && tokens_.is_name(at_ + 2) && tokens_[at_ + 3] == ")" &&
           tokens_[at_ + 4] == "(" && tokens_[shape_.name] != "operator";
  }

  bool read_variable() {
    if (token() == "(") {
      drop_name();
      shape_.name = at_ + 2;
    }
    if (shape_.name == no_index || !has_type_) return false;
    const Index end = find({";"});
    if (const Index opener = find({"=", "{", ";"}); opener < end) shape_.opener = opener;
    if (find({",", ";"}) < end) shape_.name = no_index;
    return ends_at(end + 1,
                   tokens_.has(shape_.head, at_, "typedef") ? Kind::alias : Kind::variable);
  }

  bool read_function() {
    const std::string_view name = tokens_[shape_.name];
    const bool needs_type = name != "operator" && name != class_name_;
    if (name.empty() || (needs_type && !has_type_) || tokens_.has(shape_.head, at_, "typedef"))
      return false;
    shape_.opener = at_;
    at_ = tokens_.skip(at_);
    skip_qualifiers();
    if (token() == "->") at_ = find({"{", ";", "=", "requires", "try"});
    if (token() == "=" && os::is_one_of(tokens_[at_ + 1], {"default", "delete", "0"})) at_ += 2;
    if (token() == ";") return ends_at(at_ + 1, Kind::function);
    body_ = at_;
    if (token() == ":") {
      while (at_ < limit_ &&
             (token() != "{" || !os::is_one_of(tokens_[at_ - 1], {")", "}", "..."})))
        at_ = tokens_.skip(at_);
    }
    if (token() != "{") return false;
    at_ = tokens_.skip(at_);
    // Anything else shows that the braces were part of the return type.
    if (tokens_.kind(at_) == TokenKind::punctuation &&
        !os::is_one_of(token(), {"", ";", "[", "~", "::"})) {
      return false;
    }
    return ends_at(at_ + (token() == ";" ? 1 : 0), Kind::function);
  }

  void skip_qualifiers() {
    for (;;) {
      if (opens_attribute(tokens_, at_)) {
        at_ = skip_attribute(tokens_, at_);
      } else if (tokens_.kind(at_) == TokenKind::with_operand) {
        at_ = tokens_[at_ + 1] == "(" ? tokens_.skip(at_ + 1) : at_ + 1;
      } else if (os::is_one_of(token(), {"const", "volatile", "__restrict", "__restrict__", "&",
                                         "&&", "override", "final"})) {
        ++at_;
      } else {
        return;
      }
    }
  }

  const Tokens& tokens_;
  Index limit_;
  std::string_view class_name_;
  Index at_;
  Declaration shape_;
  Index body_ = no_index;
  Index class_key_ = no_index;
  bool has_type_ = false;  // Before the name.
};

std::string_view without_underscores(std::string_view name) {
  if (name.size() > 4 && name.starts_with("__") && name.ends_with("__"))
    return name.substr(2, name.size() - 4);
  return name;
}

}  // namespace

Index skip_angles(const Tokens& tokens, Index at) {
  // Without a limit, a long list of comparisons would take quadratic time.
  int steps_left = 2048;
  for (std::ptrdiff_t depth = 0;
       steps_left-- > 0 && !os::is_one_of(tokens[at], {"", ";", "}", ")", "]"});
       at = tokens.skip(at)) {
    const std::string_view token = tokens[at];
    // A `<` that compares may be taken for one that opens. That ends at a function's body.
    if (token == "{" && tokens[at - 1] == ")") break;
    if (token == "<" && tokens.kind(at - 1) != TokenKind::number && tokens[at - 1] != ")") ++depth;
    if (os::is_one_of(token, {">", ">>", ">>>"})) depth -= std::ssize(token);
    if (depth <= 0) return depth == 0 ? at + 1 : no_index;
  }
  return no_index;
}

Declarations::Declarations(std::string_view text, std::string_view toolkit)
    : tokens_(text), toolkit_(toolkit), main_file_(quoted_name(text.substr(0, text.find('\n')))) {
  read_members(0, tokens_.size(), no_index);
}

bool Declarations::is_in_project(Index token) const {
  const Region& region = tokens_.region_of(token);
  return !region.is_system_file && (toolkit_.empty() || !region.file.starts_with(toolkit_));
}

void Declarations::read_members(Index begin, Index end, Index parent) {
  using Kind = Declaration::Kind;
  const bool is_in_class = parent != no_index && all_[parent].kind == Kind::record;
  const std::string_view class_name = is_in_class ? tokens_[all_[parent].name] : "";
  while (begin < end) {
    const ShapeReader reader(tokens_, begin, end, class_name);
    Declaration read = reader.shape();
    read.parent = parent;
    read.is_template |= parent != no_index && all_[parent].is_template;
    read.is_in_project = is_in_project(read.begin) && is_in_project(read.end - 1);
    const Index index = size();
    all_.push_back(read);
    if (reader.body() != no_index) {
      Declaration& body = all_.emplace_back(read);
      body.kind = Kind::body;
      body.begin = body.head = reader.body();
      body.parent = index;
      body.next = size();
    } else if (read.opener != no_index) {
      const Index close = tokens_.skip(read.opener) - 1;
      // Nothing is asked about the members of a library's templates.
      const bool needs_members = read.is_in_project || !read.is_template;
      if (read.kind == Kind::enumeration) read_enumerators(read.opener + 1, close, index);
      if (read.kind == Kind::block || (read.kind == Kind::record && needs_members))
        read_members(read.opener + 1, close, index);
    }
    all_[index].next = size();
    begin = read.end;
  }
}

void Declarations::read_enumerators(Index begin, Index end, Index parent) {
  while (begin < end) {
    Declaration& enumerator = all_.emplace_back(Declaration(all_[parent]));
    enumerator.kind = Declaration::Kind::enumerator;
    enumerator.begin = enumerator.head = enumerator.name = begin;
    enumerator.opener = no_index;
    enumerator.parent = parent;
    enumerator.next = size();
    while (begin < end && tokens_[begin] != ",") begin = tokens_.skip(begin);
    enumerator.end = begin = std::min(begin + 1, end);
  }
}

bool Declarations::has_specifier(const Declaration& declaration, std::string_view keyword) const {
  const Index end = std::min({declaration.name, declaration.opener, declaration.end});
  for (Index at = declaration.head; at < end; at = tokens_.skip(at)) {
    if (tokens_[at] == keyword) return true;
  }
  return false;
}

std::vector<Attribute> Declarations::attributes_of(Index index) const {
  std::vector<Attribute> attributes;
  for_each_own_token(index, [&](Index opener) {
    if (!opens_attribute(tokens_, opener)) return;
    const Index end = skip_attribute(tokens_, opener) - 2;
    for (Index at = opener + (tokens_[opener] == "[" ? 2 : 3); at < end; at = tokens_.skip(at)) {
      if (tokens_.kind(at) == TokenKind::punctuation || tokens_[at + 1] == "::") continue;
      const bool has_arguments = tokens_[at + 1] == "(";
      attributes.push_back({without_underscores(tokens_[at]), at + 2,
                            has_arguments ? tokens_.skip(at + 1) - 1 : at + 2});
    }
  });
  return attributes;
}

bool Declarations::has_attribute(Index index, std::initializer_list<std::string_view> names) const {
  return std::ranges::any_of(attributes_of(index), [&](const Attribute& attribute) {
    return os::is_one_of(attribute.name, names);
  });
}

std::vector<bool> host_only_functions(const Declarations& declarations) {
  const Tokens& tokens = declarations.tokens();
  const auto is_function = [](const Declaration& each) {
    return each.is_in_project &&
           (each.kind == Declaration::Kind::function || each.kind == Declaration::Kind::body);
  };
  // It is enough that one declaration of a function says so.
  std::vector<bool> may_be_for_device(tokens.symbol_count());
  for (Index index = 0; index < declarations.size(); ++index) {
    const Declaration& each = declarations[index];
    if (is_function(each) && (declarations.has_attribute(index, {"device", "global"}) ||
                              declarations.is_constexpr(each)))
      may_be_for_device[tokens.symbol(each.name)] = true;
  }
  std::vector<bool> is_host;
  for (const Declaration& each : declarations)
    is_host.push_back(is_function(each) && !may_be_for_device[tokens.symbol(each.name)]);
  return is_host;
}

}  // namespace cuweld::launcher
