#include "listfile/branch.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "listfile/condition.h"
#include "listfile/style.h"
#include "os/text.h"

namespace cuweld::listfile {
namespace {

// The code of a region in one branch, without its first indentation and its last line end.
struct Variant {
  std::string test;
  std::string code;
};

bool touches(const Command& command, Span span) {
  return command.span.begin < span.end && span.begin < command.span.end;
}

// The whole lines of the commands that an edit changes. Empty for an insertion of lines.
Span lines_of(const File& file, const Edit& edit) {
  if (inserts_lines(file, edit)) return edit.span;
  Span span = edit.span;
  for (const Command& command : file.commands()) {
    if (!touches(command, edit.span)) continue;
    span = {std::min(span.begin, command.span.begin), std::max(span.end, command.span.end)};
  }
  return {file.line(file.line_of(span.begin)).begin,
          file.line(file.line_of(span.end - 1) + 1).begin};
}

std::vector<Span> regions_of(const File& file, const std::vector<Branch>& branches) {
  std::vector<Span> spans;
  for (const Branch& branch : branches) {
    for (const Edit& edit : branch.edits) spans.push_back(lines_of(file, edit));
  }
  std::ranges::sort(spans, {}, &Span::begin);
  // Adjacent regions share one if(), unless one of them has an unbalanced block.
  const auto is_balanced = [&](Span span) {
    return !File({}, std::string(file.text(span))).error();
  };
  std::vector<Span> regions;
  for (const Span span : spans) {
    if (regions.empty() || span.begin > regions.back().end ||
        (span.begin == regions.back().end && !(is_balanced(span) && is_balanced(regions.back())))) {
      regions.push_back(span);
    }
    regions.back().end = std::max(regions.back().end, span.end);
  }
  return regions;
}

std::optional<std::string> edited_text(const File& file, Span region, std::vector<Edit> edits) {
  std::erase_if(edits, [&](const Edit& edit) {
    return edit.span.begin < region.begin || edit.span.end > region.end;
  });
  for (Edit& edit : edits)
    edit.span = {edit.span.begin - region.begin, edit.span.end - region.begin};
  return listfile::apply(file.text(region), std::move(edits));
}

std::string_view first_margin(std::string_view lines) {
  lines.remove_prefix(std::min(lines.find_first_not_of("\r\n"), lines.size()));
  return lines.substr(0, lines.find_first_not_of(" \t"));
}

std::string stripped(std::string_view lines) {
  const std::size_t begin = lines.find_first_not_of(" \t\r\n");
  if (begin == std::string_view::npos) return {};
  return std::string(lines.substr(begin, lines.find_last_not_of("\r\n") + 1 - begin));
}

// Changes the margin of each line but the first. A line that begins inside quotes is left alone.
std::string with_margin(const std::string& code, std::string_view old, std::string_view margin) {
  const File snippet({}, code);
  std::string result;
  bool at_line_start = false;
  for (const Token& token : snippet.tokens()) {
    std::string_view text = snippet.text(token.span);
    if (at_line_start && token.kind != TokenKind::line_end) {
      if (token.kind == TokenKind::space && text.starts_with(old)) text.remove_prefix(old.size());
      result += margin;
    }
    result += text;
    at_line_start = token.kind == TokenKind::line_end;
  }
  return result;
}

std::string if_block(const Style& style, std::vector<Variant> variants, const std::string& margin) {
  if (variants.size() == 2 && variants[0].code.empty()) {
    variants = {{negation_of(variants[0].test), variants[1].code}};
  }
  if (variants.back().code.empty()) variants.pop_back();
  const auto line = [&](std::string_view name, std::string_view test) {
    return fmt::format("{}{}({})", style.command_name(name),
                       style.space_before_parenthesis ? " " : "", test);
  };
  const std::string inner = margin + style.indentation;
  std::string text;
  for (const Variant& variant : variants) {
    text += line(text.empty() ? "if" : variant.test.empty() ? "else" : "elseif", variant.test);
    if (!variant.code.empty()) {
      text += style.line_end + inner + with_margin(variant.code, margin, inner);
    }
    text += style.line_end + margin;
  }
  return text + line("endif", "");
}

// The reference to the variable that can replace these arguments, or an empty string.
std::string reference_for(std::span<const Argument> arguments, std::string_view variable) {
  const auto is_one_word = [](const Argument& each) {
    return !os::contains(each.text, "\\") &&
           (each.kind == TokenKind::unquoted ||
            (each.kind == TokenKind::quoted && !each.text.empty() &&
             each.text.find_first_of(";$") == std::string::npos));
  };
  if (std::ranges::all_of(arguments, is_one_word)) return fmt::format("${{{}}}", variable);
  return arguments.size() == 1 ? fmt::format("\"${{{}}}\"", variable) : "";
}

// Turns each variant into a set() of the variable, and returns the one command that then follows.
std::optional<std::string> factor_out_command(const Style& style, std::vector<Variant>& variants,
                                              std::string_view variable) {
  std::vector<File> versions;
  for (const Variant& variant : variants) {
    if (versions.emplace_back("", variant.code).commands().size() != 1) return std::nullopt;
  }
  const File& longest = *std::ranges::max_element(
      versions, {}, [](const File& each) { return each.commands().front().arguments.size(); });
  const Command& model = longest.commands().front();
  const bool is_long = longest.line_of(model.span.end) > 1 || model.span.size() > 100 ||
                       os::contains(model.name, "add_") || model.name == "foreach";
  if (!is_long || os::is_one_of(model.name, {"set", "list", "string"})) return std::nullopt;

  std::size_t head = model.arguments.size();
  std::size_t tail = head;
  for (const File& version : versions) {
    const std::vector<Argument>& other = version.commands().front().arguments;
    const auto same = [](const Argument& a, const Argument& b) { return a.text == b.text; };
    const auto front = std::mismatch(other.begin(), other.end(), model.arguments.begin(),
                                     model.arguments.end(), same)
                           .first;
    const auto back = std::mismatch(other.rbegin(), other.rend(), model.arguments.rbegin(),
                                    model.arguments.rend(), same)
                          .first;
    head = std::min<std::size_t>(head, front - other.begin());
    tail = std::min<std::size_t>(tail, back - other.rbegin());
  }
  for (const File& version : versions) {
    tail = std::min(tail, version.commands().front().arguments.size() - head);
  }
  if (head + tail == model.arguments.size()) return std::nullopt;

  std::vector<Variant> setters;
  std::string reference;
  for (const File& version : versions) {
    const std::span<const Argument> all = version.commands().front().arguments;
    const auto middle = all.subspan(head, all.size() - head - tail);
    const std::string needed = reference_for(middle, variable);
    if (needed.empty() || (needed != reference && !reference.empty() && middle.size() != 1)) {
      return std::nullopt;
    }
    if (reference.empty()) reference = needed;
    std::string values;
    for (const Argument& each : middle) values += fmt::format(" {}", version.text(each.span));
    setters.push_back(
        {variants[setters.size()].test,
         style.format(fmt::format("set({}{})", variable, values.empty() ? " \"\"" : values), "")});
  }
  variants = std::move(setters);
  const Span span{model.arguments[head].span.begin,
                  model.arguments[model.arguments.size() - tail - 1].span.end};
  return listfile::apply(longest.text(), {{{}, span, reference}});
}

std::optional<Edit> branch_region(const File& file, Span region,
                                  const std::vector<Branch>& branches, std::string_view variable) {
  std::vector<Variant> variants;
  std::optional<std::string> margin;
  for (const Branch& branch : branches) {
    const std::optional<std::string> text = edited_text(file, region, branch.edits);
    if (!text) return std::nullopt;
    std::string code = File({}, *text).commands().empty() ? "" : stripped(*text);
    if (!margin && !code.empty()) margin = first_margin(*text);
    if (!variants.empty() && variants.back().code == code) variants.pop_back();
    variants.push_back({branch.test, std::move(code)});
  }
  if (variants.size() == 1) {
    return Edit{file.path(), region, *edited_text(file, region, branches.back().edits)};
  }

  const Style style(file);
  const auto shared =
      variable.empty() ? std::nullopt : factor_out_command(style, variants, variable);
  if (std::ranges::any_of(variants,
                          [](auto& each) { return File({}, each.code).error().has_value(); })) {
    return std::nullopt;
  }
  std::string text = *margin + if_block(style, std::move(variants), *margin);
  if (shared) text += style.line_end + *margin + *shared;
  // The last line of a file may have no line end.
  if (region.begin != file.line(file.line_of(region.begin)).begin) text.insert(0, style.line_end);
  if (region.end < file.text().size() || file.text().ends_with('\n')) text += style.line_end;
  return Edit{file.path(), region, std::move(text)};
}

}  // namespace

std::vector<Edit> as_branches(const File& file, const std::vector<Branch>& branches,
                              std::string_view variable) {
  std::vector<Edit> edits;
  for (const Span region : regions_of(file, branches)) {
    std::optional<Edit> edit = branch_region(file, region, branches, variable);
    if (!edit) return {};
    edits.push_back(std::move(*edit));
  }
  return edits;
}

bool inserts_lines(const File& file, const Edit& edit) {
  return edit.span.size() == 0 && std::ranges::none_of(file.commands(), [&](const Command& each) {
           return touches(each, edit.span);
         });
}

Edit move_after(const File& file, const Edit& insertion, const Command& command) {
  Edit edit = insert_after(file, command, "?");
  edit.text = os::replace_all(
      edit.text, "?",
      with_margin(stripped(insertion.text), first_margin(insertion.text), first_margin(edit.text)));
  return edit;
}

}  // namespace cuweld::listfile
