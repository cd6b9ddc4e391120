#include "diagnose/edits/architectures.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "diagnose/edits/calls.h"
#include "diagnose/edits/flags.h"
#include "diagnose/queries/architectures.h"

namespace cuweld::diagnose {
namespace {

using listfile::Span;

// An architecture's number and suffix, without sm_ before it or -real after it.
struct Number {
  Span span;
  Architecture architecture;
};

// An entry of a list of architectures, or a flag. Its spans are offsets in the file.
struct Item {
  Span span;
  std::vector<Number> numbers;
  bool is_flag = false;
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

Item read_item(const listfile::File& file, Span span) {
  const std::string_view text = file.text(span);
  Item item{.span = span, .is_flag = !arch::Request::parse(text.substr(0, text.find('(')))};
  for (std::size_t begin = 0; begin < text.size(); ++begin) {
    const std::string_view lead = text.substr(0, begin);
    const bool is_named =
        lead.ends_with("sm_") || lead.ends_with("compute_") || lead.ends_with("lto_");
    if (!is_digit(text[begin]) || (!is_named && (item.is_flag || begin > 0))) continue;
    const std::size_t end = std::min(text.find_first_not_of("0123456789.af", begin), text.size());
    if (const auto architecture = Architecture::parse(text.substr(begin, end - begin))) {
      item.numbers.push_back({{span.begin + begin, span.begin + end}, *architecture});
    }
  }
  return item;
}

std::vector<Item> items_of(const Mention& mention) {
  if (!mention.literal) return {};
  std::vector<Item> items;
  const std::string& text = mention.argument->text;
  const std::size_t base = mention.argument->inside.begin;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find_first_of(" \t\r\n;:>", begin), text.size());
    Item item = read_item(mention.file(), {base + begin, base + end});
    if (!item.numbers.empty()) items.push_back(std::move(item));
    begin = end + 1;
  }
  return items;
}

Edits substitute_item(const Mention& mention, const Item& item, const Substitution& substitute) {
  const listfile::File& file = mention.file();
  std::optional<Architecture> remaining;
  for (const Number& number : item.numbers) {
    if (!remaining) remaining = substitute(number.architecture);
  }
  if (!remaining) {
    const Span span = item.is_flag ? item.numbers.front().span : item.span;
    return remove_flag({mention.call, mention.argument, span, true});
  }
  Edits edits;
  for (const Number& number : item.numbers) {
    const Architecture now = substitute(number.architecture).value_or(*remaining);
    if (now != number.architecture) {
      edits.push_back({file.path(), number.span, format_like(file.text(number.span), now)});
    }
  }
  return edits;
}

}  // namespace

std::string format_like(std::string_view example, Architecture architecture) {
  std::string text = architecture.text();
  if (os::contains(example, ".")) text.insert(std::to_string(architecture.major()).size(), ".");
  return text;
}

std::string gencode_flag(Architecture architecture) {
  return fmt::format("-gencode=arch=compute_{0},code=sm_{0}", architecture.text());
}

Edits substitute_architectures(const Mention& mention, const Substitution& substitute) {
  Edits edits;
  // An entry that is removed from the start of a list takes the separator after it along.
  bool is_at_start = true;
  for (const Item& item : items_of(mention)) {
    const std::size_t start = mention.argument->inside.begin;
    const bool stays = item.is_flag || substitute(item.numbers.front().architecture);
    if (edits.empty() && item.span.begin != start) is_at_start = false;
    if (stays && std::exchange(is_at_start, false) && !edits.empty() && !item.is_flag) {
      edits.push_back({mention.file().path(), {start, item.span.begin}, ""});
    }
    append(edits, substitute_item(mention, item, substitute));
  }
  return edits;
}

Edits select_architecture(const Mention& mention, Architecture architecture) {
  const listfile::Command* command = mention.call->written();
  if (mention.call->command != "cuda_select_nvcc_arch_flags" || !command) return {};
  const Span choice{command->arguments.front().span.end, command->arguments.back().span.end};
  return {{mention.file().path(), choice, " " + format_like(".", architecture) + "+PTX"}};
}

Edits add_architecture(const Mention& mention, Architecture architecture) {
  const std::vector<Item> items = items_of(mention);
  if (items.empty()) return {};
  const Item& last = items.back();
  const listfile::File& file = mention.file();
  const listfile::Argument& argument = *mention.argument;
  const std::string& command = mention.call->command;
  const Span number = last.numbers.front().span;
  const std::string added = last.is_flag ? gencode_flag(architecture)
                                         : std::string(file.text({last.span.begin, number.begin})) +
                                               format_like(file.text(number), architecture);

  const bool takes_many = os::is_one_of(command, {"set", "list", "foreach", "set_property"}) ||
                          command.starts_with("cuda_") || command.ends_with("_options") ||
                          command == "add_custom_command";
  const bool is_whole =
      last.span.end == argument.inside.end && argument.kind == listfile::TokenKind::unquoted;
  if (is_whole && takes_many) return {listfile::insert_after(file, argument, {added})};
  const bool is_string =
      !os::contains(argument.text, ";") && !os::contains(argument.text, "$<") &&
      (os::contains(argument.text, " ") || (last.is_flag && !takes_many) ||
       project::Variables::assigned_by(*mention.call).starts_with("CMAKE_CUDA_FLAGS"));
  const std::string insertion =
      (is_string || os::contains(argument.text, "SHELL:") ? " " : ";") + added;
  if (!is_whole) return {{file.path(), {last.span.end, last.span.end}, insertion}};
  return {listfile::replace(file, argument, '"' + argument.text + insertion + '"')};
}

Edits copy_architectures(const Target& library, const Target& target) {
  const Call* last = nullptr;
  for (const Target* each : {&library, &target}) {
    const Value* list = each->property(architectures_property);
    for (const Call* call : {each->created_by, list ? list->set_by : nullptr}) {
      if (call && (!last || call->index > last->index)) last = call;
    }
  }
  // The code goes outside any function or subdirectory, since that may serve other targets too.
  while (last->caller &&
         (last->caller->definition || !last->directory->contains(target.directory()))) {
    last = last->caller;
  }
  return insert_after(
      last, fmt::format("get_target_property(library_architectures {1} {0})\n"
                        "set_property(TARGET {2} PROPERTY {0} ${{library_architectures}})",
                        architectures_property, listfile::literal(library.name),
                        listfile::literal(target.name)));
}

}  // namespace cuweld::diagnose
