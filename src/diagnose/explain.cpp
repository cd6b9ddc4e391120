#include "diagnose/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "os/text.h"
#include "os/utf8.h"
#include "report/write.h"

namespace cuweld::diagnose {
namespace {

struct Cause {
  const Rule* rule = nullptr;
  Likelihood likelihood = Likelihood::none;
  const buildlog::Message* message = nullptr;  // The first that points to it so strongly.
};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\n'), text.size()));
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

// Among messages that point to a cause equally, an error tells more than a warning.
std::vector<const buildlog::Message*> errors_first(const std::vector<buildlog::Message>& log) {
  std::vector<const buildlog::Message*> result;
  for (const buildlog::Message& message : log) result.push_back(&message);
  std::ranges::stable_partition(result, &buildlog::Message::is_error);
  return result;
}

std::string_view cure_of(const Rule& rule) {
  constexpr std::string_view heading = "## Cure\n";
  const std::size_t start = rule.explanation.find(heading);
  const std::string_view rest =
      rule.explanation.substr(start == std::string_view::npos ? 0 : start + heading.size());
  return trimmed(rest.substr(0, rest.find("\n## ")));
}

std::string_view name(Likelihood likelihood) {
  switch (likelihood) {
    case Likelihood::certain:
      return "certain";
    case Likelihood::likely:
      return "likely";
    case Likelihood::possible:
      return "possible";
    case Likelihood::none:
      break;
  }
  return "none";
}

std::vector<Cause> likely_causes(const std::vector<buildlog::Message>& log) {
  const std::vector<const buildlog::Message*> messages = errors_first(log);
  std::vector<Cause> causes;
  for (const Rule* rule : all_rules()) {
    if (!rule->recognise) continue;
    Cause best{rule};
    for (const buildlog::Message* message : messages) {
      const Likelihood likelihood = rule->recognise(*message, log);
      if (likelihood > best.likelihood) best = {rule, likelihood, message};
    }
    if (best.message) causes.push_back(best);
  }
  // What might be behind a message is noise beside what is.
  std::set<const buildlog::Message*> settled;
  for (const Cause& cause : causes) {
    if (cause.likelihood == Likelihood::certain) settled.insert(cause.message);
  }
  std::erase_if(causes, [&](const Cause& cause) {
    return cause.likelihood == Likelihood::possible && settled.contains(cause.message);
  });
  std::ranges::stable_sort(causes, std::greater(), [](const Cause& cause) {
    return std::tuple(cause.likelihood, cause.message->is_error, -cause.message->log_line);
  });
  return causes;
}

// Markdown for a terminal: code is set in further, in place of its fences.
std::string indented(std::string_view markdown) {
  std::string text;
  bool is_code = false;
  for (std::size_t begin = 0; begin < markdown.size();) {
    const std::string_view line = markdown.substr(begin, markdown.find('\n', begin) - begin);
    begin += line.size() + 1;
    if (line.starts_with("```")) {
      is_code = !is_code;
    } else {
      text += line.empty() ? "\n" : fmt::format("{}{}\n", is_code ? "      " : "  ", line);
    }
  }
  return text + '\n';
}

std::string quoted(const buildlog::Message& message) {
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
  return fmt::format("# {}\n\n{}.\n\n{}\n", rule.name, rule.summary, trimmed(rule.explanation));
}

std::string explain_log(std::string_view pasted) {
  constexpr std::size_t longest_fragment = 2000;
  constexpr std::size_t most_of_a_kind = 200;
  const std::vector<buildlog::Message> log = buildlog::read_sample(pasted, most_of_a_kind);
  const std::vector fragment{buildlog::read_cmake_text(pasted.substr(0, longest_fragment))};
  const std::vector<Cause> causes =
      likely_causes(log.empty() && pasted.size() <= longest_fragment ? fragment : log);
  const auto first_error = std::ranges::find_if(log, &buildlog::Message::is_error);
  if (causes.empty() && first_error == log.end())
    return "the log holds no error that cuweld knows\n";
  std::string text;
  if (causes.empty())
    text = "no rule knows the cause of the first error\n" + quoted(*first_error) + "\n";
  for (const Cause& cause : causes) {
    text += fmt::format("{}[{}]: {}\n{}\n", name(cause.likelihood), cause.rule->name,
                        cause.rule->summary, quoted(*cause.message));
    if (&cause != &causes.front() && cause.likelihood < Likelihood::certain) continue;
    text += indented(cure_of(*cause.rule));
  }
  return text +
         "`cuweld check --build` in the project finds the line, and `cuweld explain RULE` says "
         "more\n";
}

}  // namespace cuweld::diagnose
