// Nothing is simulated ahead of time. The trace has every argument already expanded, so a value is
// worked out when it is asked for, from the last few calls that changed it.
#include "project/variables.h"

#include <algorithm>
#include <ranges>

#include "os/text.h"

namespace cuweld::project {
namespace {

using os::is_one_of;
using Words = std::vector<Word>;

std::string_view argument(const Call& call, std::size_t index) {
  return index < call.arguments.size() ? std::string_view(call.arguments[index]) : "";
}

bool is_for_cache(const Call& call) {
  return call.command == "option" ||
         (is_one_of(call.command, {"set", "unset"}) && os::has(call.arguments, "CACHE"));
}

bool is_for_parent(const Call& call) {
  return is_one_of(call.command, {"set", "unset"}) && call.arguments.back() == "PARENT_SCOPE";
}

Words words_from(Words words, std::size_t first) {
  words.erase(words.begin(),
              words.begin() + static_cast<std::ptrdiff_t>(std::min(first, words.size())));
  return words;
}

Value list_of(const Words& words, const Call& call) {
  Value value;
  value.append(words, &call);
  return value;
}

Value joined(const Words& words, const Call& call, std::string_view separator = "") {
  Value value{.words = words, .set_by = &call};
  for (const Word& word : words)
    value.text.append(value.text.empty() ? "" : separator) += word.text;
  return value;
}

// What `${name}` means inside the function or macro that a call runs.
std::optional<Value> parameter(const Call& call, std::string_view name) {
  const std::vector<std::string>& names = call.definition->arguments;
  if (name == "ARGV") return list_of(call.words(), call);
  if (name == "ARGN") return list_of(words_from(call.words(), names.size() - 1), call);
  for (std::size_t i = 0; i + 1 < names.size() || (i < 10 && name.starts_with("ARGV")); ++i) {
    if ((i + 1 < names.size() && names[i + 1] == name) || name == "ARGV" + std::to_string(i)) {
      const Words words = call.words();
      if (i < words.size()) return list_of({words[i]}, call);
    }
  }
  return std::nullopt;
}

// Whether the call builds on the variable's earlier value instead of replacing it.
bool modifies_value(const Call& call) {
  const std::string_view action = argument(call, 0);
  if (call.command == "separate_arguments") return call.arguments.size() == 1;
  if (call.command == "string") return is_one_of(action, {"APPEND", "PREPEND"});
  return call.command == "list" && !is_one_of(action, {"JOIN", "GET", "SUBLIST"}) &&
         !os::has(call.arguments, "OUTPUT_VARIABLE");
}

void apply_modifier(Value& value, const Call& call) {
  const std::string_view action = argument(call, 0);
  const Words operands = words_from(call.words(), action == "INSERT" ? 3 : 2);
  if (call.command == "separate_arguments") {
    std::ranges::replace(value.text, ' ', ';');
  } else if (call.command == "string") {
    const Value more = joined(operands, call);
    value.text.insert(action == "APPEND" ? value.text.size() : 0, more.text);
    value.words.insert(value.words.end(), operands.begin(), operands.end());
  } else if (is_one_of(action, {"APPEND", "PREPEND", "INSERT"})) {
    value.append(operands, &call);
  } else if (action == "REMOVE_ITEM") {
    Words kept = value.words;
    std::erase_if(kept, [&](const Word& word) {
      return std::ranges::find(operands, word.text, &Word::text) != operands.end();
    });
    value = list_of(kept, call);
  }
  value.set_by = &call;
}

Value result_of_set(const Call& call) {
  Words words = words_from(call.words(), 1);
  words.erase(
      std::ranges::find_if(
          words, [](const Word& word) { return is_one_of(word.text, {"CACHE", "PARENT_SCOPE"}); }),
      words.end());
  return list_of(words, call);
}

Value result_of_string(const Call& call) {
  const std::string_view action = argument(call, 0);
  const Words words = call.words();
  if (action == "CONCAT") return joined(words_from(words, 2), call);
  if (action == "JOIN") return joined(words_from(words, 3), call, argument(call, 1));
  if (action == "REGEX")
    return joined(words_from(words, argument(call, 1) == "REPLACE" ? 5 : 4), call);
  if (action == "REPLACE") {
    Value value = joined(words_from(words, 4), call);
    value.text = os::replace_all(value.text, argument(call, 1), argument(call, 2));
    if (words.size() > 2) value.words.push_back(words[2]);
    return value;
  }
  Value value = joined({{call.arguments[1], &call, 1}}, call);
  if (action == "TOUPPER") value.text = os::upper_case(value.text);
  if (action == "TOLOWER") value.text = os::lower_case(value.text);
  return value;
}

const Call* last_before(const std::vector<const Call*>& calls, std::size_t moment) {
  const auto after = std::ranges::lower_bound(calls, moment, {}, &Call::index);
  return after == calls.begin() ? nullptr : *(after - 1);
}

}  // namespace

std::string cache_value(const Cache& cache, std::string_view name) {
  const auto found = cache.find(name);
  return found == cache.end() ? "" : found->second.value;
}

bool is_multi_config(const Cache& cache) {
  return os::starts_with_one_of(cache_value(cache, "CMAKE_GENERATOR"),
                                {"Ninja Multi", "Visual Studio", "Xcode"});
}

Variables::Variables(const Trace& trace, Cache cache) : cache_(std::move(cache)) {
  for (const Call& call : trace.calls()) {
    if (os::has(call.arguments, "MATCHES") || argument(call, 0) == "REGEX")
      matches_.push_back(&call);
    const std::string name = assigned_by(call);
    if (name.empty()) continue;
    everywhere_[name].push_back(&call);
    if (is_for_cache(call)) {
      in_cache_[name].push_back(&call);
    } else {
      in_scope_[is_for_parent(call) ? call.scope->parent : call.scope][name].push_back(&call);
    }
  }
}

std::string Variables::assigned_by(const Call& call) {
  const std::string_view action = argument(call, 0);
  std::string_view name;
  if (is_one_of(call.command, {"set", "unset", "option", "foreach", "separate_arguments"})) {
    name = action;
  } else if (call.command == "list") {
    if (is_one_of(action, {"JOIN", "GET", "SUBLIST"}) ||
        os::has(call.arguments, "OUTPUT_VARIABLE")) {
      name = call.arguments.back();
    } else if (is_one_of(action, {"APPEND", "PREPEND", "INSERT", "REMOVE_ITEM"})) {
      name = argument(call, 1);
    }
  } else if (call.command == "string") {
    if (is_one_of(action, {"APPEND", "PREPEND", "CONCAT"})) name = argument(call, 1);
    if (is_one_of(action, {"JOIN", "STRIP", "TOUPPER", "TOLOWER"})) name = argument(call, 2);
    if (action == "REPLACE") name = argument(call, 3);
    if (action == "REGEX") name = argument(call, argument(call, 1) == "REPLACE" ? 4 : 3);
  }
  // set(${pair}) reaches the trace as set(NAME;value).
  return std::string(name.substr(0, name.find(';')));
}

const std::vector<const Call*>& Variables::assignments(std::string_view name) const {
  static const std::vector<const Call*> none;
  const auto found = everywhere_.find(name);
  return found == everywhere_.end() ? none : found->second;
}

std::optional<Value> Variables::before(const Call& call, std::string_view name) const {
  // A macro's parameters are not variables: CMake substitutes them into its body.
  const Call* caller = call.caller;
  if (caller && caller->definition && caller->definition->command == "macro") {
    if (auto value = parameter(*caller, name)) return value;
  }
  return look_up(call.scope, call.index, name);
}

std::vector<Word> Variables::matched_before(const Call& call) const {
  const Call* match = last_before(matches_, call.index);
  if (!match) return {};
  if (match->command == "string") return result_of_string(*match).words;
  Words subjects;
  const Words words = match->words();
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i].text != "MATCHES") continue;
    const std::optional<Value> named = before(*match, words[i - 1].text);
    std::ranges::copy(named ? named->words : Words{words[i - 1]}, std::back_inserter(subjects));
  }
  return subjects;
}

std::optional<Value> Variables::at_end_of(const Directory& directory, std::string_view name) const {
  // The cache is read when the build files are written, after every directory has ended.
  constexpr auto end = static_cast<std::size_t>(-1);
  return last_change(directory.scope, end, name) ? look_up(directory.scope, end, name)
                                                 : cached(end, name);
}

const Call* Variables::last_change(const Scope* scope, std::size_t moment,
                                   std::string_view name) const {
  for (; scope; scope = scope->parent) {
    if (const auto names = in_scope_.find(scope); names != in_scope_.end()) {
      if (const auto calls = names->second.find(name); calls != names->second.end()) {
        if (const Call* call = last_before(calls->second, moment)) return call;
      }
    }
    const Call* opener = scope->opened_by;
    if (!opener) continue;
    if (opener->definition && parameter(*opener, name)) return opener;
    moment = opener->index;
  }
  return nullptr;
}

std::optional<Value> Variables::look_up(const Scope* scope, std::size_t moment,
                                        std::string_view name) const {
  std::vector<const Call*> modifiers;
  const Call* change = last_change(scope, moment, name);
  for (; change && modifies_value(*change); change = last_change(change->scope, moment, name)) {
    modifiers.push_back(change);
    moment = change->index;
  }
  std::optional<Value> value = change ? result_of(*change, name) : std::nullopt;
  if (!value) value = cached(moment, name);
  for (const Call* modifier : modifiers | std::views::reverse) {
    apply_modifier(value ? *value : value.emplace(), *modifier);
  }
  return value;
}

std::optional<Value> Variables::cached(std::size_t moment, std::string_view name) const {
  const auto entry = cache_.find(name);
  std::optional<Value> given;
  if (entry != cache_.end()) given = Value{.text = entry->second.value};
  const auto calls = in_cache_.find(name);
  if (calls == in_cache_.end()) return given;

  const auto overwrites = [](const Call* call) {
    return call->command == "unset" || os::has(call->arguments, "FORCE") ||
           os::has(call->arguments, "INTERNAL");
  };
  for (const Call* call : calls->second | std::views::reverse) {
    if (call->index < moment && overwrites(call)) return result_of(*call, name);
  }
  // The first default applies, unless the cache shows that the command line set another value.
  const Call* first = calls->second.front();
  const std::optional<Value> preset = result_of(*first, name);
  if (given && preset && given->text != preset->text &&
      std::ranges::none_of(calls->second, overwrites)) {
    return given;
  }
  return first->index < moment ? preset : std::nullopt;
}

std::optional<Value> Variables::result_of(const Call& call, std::string_view name) const {
  if (call.definition && call.command != "option") return parameter(call, name);
  if (call.command == "unset") return std::nullopt;
  if (call.command == "set") return result_of_set(call);
  if (call.command == "foreach") return looped_over(call);
  if (call.command == "string") return result_of_string(call);
  if (call.command == "separate_arguments") return list_of(words_from(call.words(), 2), call);
  if (call.command == "option") {
    Value value = list_of(words_from(call.words(), 2), call);
    if (value.text.empty()) value.text = "OFF";
    return value;
  }
  // The remaining forms of list() derive one list from another.
  Value value = before(call, argument(call, 1)).value_or(Value{});
  if (argument(call, 0) == "JOIN") value.text = os::replace_all(value.text, ";", argument(call, 2));
  value.set_by = &call;
  return value;
}

std::optional<Value> Variables::looped_over(const Call& loop) const {
  Value value;
  const bool has_keywords = argument(loop, 1) == "IN";
  bool names_lists = false;
  for (const Word& word : words_from(loop.words(), has_keywords ? 2 : 1)) {
    if (has_keywords && is_one_of(word.text, {"LISTS", "ITEMS"})) {
      names_lists = word.text == "LISTS";
    } else {
      value.append(names_lists ? before(loop, word.text).value_or(Value{}).words : Words{word},
                   &loop);
    }
  }
  return value;
}

}  // namespace cuweld::project
