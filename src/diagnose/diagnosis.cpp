#include "diagnose/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "diagnose/edits/calls.h"
#include "diagnose/queries/cmake_calls.h"

namespace cuweld::diagnose {
namespace {

void relate_uses(Diagnosis& diagnosis, const OriginChain& origin) {
  for (std::size_t i = 1; i < origin.size(); ++i) {
    diagnosis.relate(place_of(origin[i]), i + 1 == origin.size() ? "used here" : "passed on here");
  }
}

}  // namespace

bool Diagnosis::shows(const Place& where) const {
  const auto is_there = [&](const Place& other) {
    return other.line == where.line && other.file == where.file;
  };
  return is_there(place) || std::ranges::any_of(related, is_there, &report::Related::place);
}

void Diagnosis::relate(const Place& where, std::string text) {
  if (!where.file.empty() && !shows(where)) related.push_back({where, std::move(text)});
}

void Diagnosis::relate(const Call* call, std::string text) {
  if (call) relate(place_of(*call), std::move(text));
}

void Diagnosis::point_at(const OriginChain& origin) {
  if (origin.empty()) return;
  place = place_of(origin.front());
  relate_uses(*this, origin);
}

void Diagnosis::relate(const OriginChain& origin, std::string text) {
  if (origin.empty()) return;
  relate(place_of(origin.front()), std::move(text));
  relate_uses(*this, origin);
}

void Diagnosis::relate(const Target& target, std::string text) {
  relate(place_of(target),
         text.empty() ? fmt::format("`{}` is declared here", target.name) : std::move(text));
  for (const Call* call = target.created_by; call; call = call->caller) {
    if (call->own() && (call == target.created_by->own_call() || call->definition)) {
      relate(call, fmt::format("`{}` is created through this call", target.name));
    }
  }
}

void Diagnosis::add_fix(std::string summary, const std::vector<Edits>& parts) {
  Edits edits = combine(parts);
  if (!edits.empty()) fixes.push_back({std::move(summary), std::move(edits)});
}

Place place_of(const Mention& mention) {
  return mention.call ? report::place_of(mention.file(), mention.span) : Place{};
}

Place place_of(const Call& call) { return place_of(project::mention(call)); }

Place place_of(const Word& word) {
  if (!word.call) return {};
  const listfile::Command* command = own_command(*word.call);
  if (!command) return place_of(*word.call);
  return report::place_of(word.call->script->syntax(), command->arguments[word.argument].span);
}

Place place_of(const Target& target) {
  const Call* call = target.declaration();
  if (!call) return {};
  const listfile::Argument* name = find_argument(*call, target.name).argument;
  if (!name) return place_of(*call);
  const Place place = report::place_of(call->script->syntax(), name->span);
  return place.line == call->line ? place : place_of(*call);
}

Place place_of(const Project& project, const Message& message) {
  const fs::path file = project.file_of(message);
  if (message.line > 0 && project.owns(file)) return {file, message.line, message.column};
  for (const Message::Frame& frame : message.stack) {
    const auto outer =
        project.file_of({.tool = message.tool, .file = frame.file, .output = message.output});
    if (project.owns(outer)) return {outer, frame.line};
  }
  return {};
}

Place place_of(const SourceText& source, std::size_t offset) {
  return {source.path, source.line_of(offset), source.column_of(offset)};
}

}  // namespace cuweld::diagnose
