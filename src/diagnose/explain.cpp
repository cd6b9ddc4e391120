#include "diagnose/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <tuple>

#include "os/utf8.h"
#include "report/write.h"

namespace cuweld::diagnose {
namespace {

struct Cause {
  const Rule* rule = nullptr;
  Likelihood likelihood = Likelihood::none;
  const Message* message = nullptr;  // The first message that has this likelihood.
};

std::string_view trim_newlines(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\n'), text.size()));
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

// If several messages point to a cause equally, an error is the better one to quote.
Messages errors_first(const std::vector<Message>& log) {
  Messages result;
  for (const Message& message : log) result.push_back(&message);
  std::ranges::stable_partition(result, &Message::is_error);
  return result;
}

std::string_view how_to_fix(const Rule& rule) {
  constexpr std::string_view heading = "## How to fix\n";
  const std::size_t start = rule.explanation.find(heading);
  const std::string_view rest =
      rule.explanation.substr(start == std::string_view::npos ? 0 : start + heading.size());
  return trim_newlines(rest.substr(0, rest.find("\n## ")));
}

constexpr std::array likelihood_names = {"none", "possible", "likely", "certain"};

std::vector<Cause> likely_causes(const std::vector<Message>& log) {
  const Messages messages = errors_first(log);
  std::vector<Cause> causes;
  for (const Rule* rule : all_rules()) {
    if (!rule->recognise) continue;
    Cause best{rule};
    for (const Message* message : messages) {
      const Likelihood likelihood = rule->recognise(*message);
      if (likelihood > best.likelihood) best = {rule, likelihood, message};
    }
    if (best.message) causes.push_back(best);
  }
  // A possible cause is only noise when the same message has a certain one.
  std::set<const Message*> with_certain_cause;
  for (const Cause& cause : causes) {
    if (cause.likelihood == Likelihood::certain) with_certain_cause.insert(cause.message);
  }
  std::erase_if(causes, [&](const Cause& cause) {
    return cause.likelihood == Likelihood::possible && with_certain_cause.contains(cause.message);
  });
  std::ranges::stable_sort(causes, std::greater(), [](const Cause& cause) {
    return std::tuple(cause.likelihood, cause.message->is_error, -cause.message->log_line);
  });
  return causes;
}

// Formats Markdown for a terminal: a code block loses its fences, and is indented further.
std::string indented(std::string_view markdown) {
  std::string text;
  bool is_code = false;
  while (!markdown.empty()) {
    const std::string_view line = os::take_line(markdown);
    if (line.starts_with("```")) {
      is_code = !is_code;
    } else {
      text += line.empty() ? "\n" : fmt::format("{}{}\n", is_code ? "      " : "  ", line);
    }
  }
  return text + '\n';
}

std::string quoted(const Message& message) {
  constexpr std::size_t longest = 200;
  const std::size_t end =
      os::truncate_utf8(message.text, std::min(message.text.find(' ', longest), 5 * longest))
          .size();
  return fmt::format("  line {}: {}{}\n", message.log_line,
                     report::printable(message.text.substr(0, end)),
                     end < message.text.size() ? " ..." : "");
}

}  // namespace

std::string page_of(const Rule& rule) {
  return fmt::format("# {}\n\n{}.\n\n{}\n", rule.name, rule.summary,
                     trim_newlines(rule.explanation));
}

std::string explain_log(std::string_view pasted) {
  constexpr std::size_t longest_fragment = 2000;
  constexpr std::size_t most_of_a_kind = 200;
  const std::vector<Message> log = buildlog::read_sample(pasted, most_of_a_kind);
  const std::vector fragment{buildlog::read_cmake_text(pasted.substr(0, longest_fragment))};
  const std::vector<Cause> causes =
      likely_causes(log.empty() && pasted.size() <= longest_fragment ? fragment : log);
  const auto first_error = std::ranges::find_if(log, &Message::is_error);
  if (causes.empty() && first_error == log.end())
    return "the log holds no error that cuweld knows\n";
  std::string text;
  if (causes.empty())
    text = "no rule knows the cause of the first error\n" + quoted(*first_error) + "\n";
  for (const Cause& cause : causes) {
    text += fmt::format("{}[{}]: {}\n{}\n",
                        likelihood_names.at(static_cast<std::size_t>(cause.likelihood)),
                        cause.rule->name, cause.rule->summary, quoted(*cause.message));
    if (&cause != &causes.front() && cause.likelihood < Likelihood::certain) continue;
    text += indented(how_to_fix(*cause.rule));
  }
  return text +
         "`cuweld check --build` in the project finds the line, and `cuweld explain RULE` says "
         "more\n";
}

}  // namespace cuweld::diagnose
