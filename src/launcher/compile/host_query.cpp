#include "launcher/compile/host_query.h"

#include "launcher/tool_identity.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

struct Reply {
  std::string text;
  cache::Key grounds;

  static auto fields(auto& self) { return std::tie(self.text, self.grounds); }
};

// What GCC's answer rests on: its programs and specs, those that it seeks, and which of the
// include folders exist or are one and the same. Empty if the answer is seen to be out of date.
std::optional<cache::Key> grounds_of(const HostCompiler& compiler) {
  std::string facts = cache::encode(os::file_status(compiler.driver).value_or(os::FileStatus()));
  for (const auto* list : {&compiler.programs, &compiler.sought}) {
    for (const std::string& file : *list) {
      facts += cache::encode(os::file_status(file).value_or(os::FileStatus()));
    }
  }
  for (const auto* list :
       {&compiler.search.quoted, &compiler.search.angled, &compiler.search.twins}) {
    for (const std::string& folder : *list) {
      const std::optional<os::FileStatus> stamp = os::file_status(folder);
      if (stamp.has_value() == os::has(compiler.missing, folder)) return std::nullopt;
      if (stamp) facts += cache::encode(stamp->kind, stamp->identity);
    }
  }
  return os::hash(facts);
}

}  // namespace

HostCompiler ask_host_compiler(const Job& job, const Recipe& recipe, Workshop& workshop,
                               const cache::Store* store) {
  const std::vector<std::string> command = command_of_host(recipe);
  const cache::Key key =
      cache::key_of("host query", key_version, job.settings, job.roots.spelt(), command);
  if (const auto reply = store ? store->find<Reply>(key) : std::nullopt) {
    HostCompiler compiler = read_host_compilers_answer(reply->text);
    if (grounds_of(compiler) == reply->grounds) return compiler;
  }
  std::string text = workshop.run_helper(
      "host query", question_for_host_compiler(command, workshop.temporary("empty.o")));
  if (read_host_compilers_answer(text).is_gcc) {
    text += workshop.run_helper("host query", question_for_gcc(command));
  }
  HostCompiler compiler = read_host_compilers_answer(text);

  // Clang's answer also rests on the GCCs that are installed, and a wrapper's on anything.
  if (store && compiler.is_gcc && !recipe.asks_the_cpu && compiler.driver == command[0] &&
      is_genuine(command[0], signature::gcc, store)) {
    if (const std::optional<cache::Key> grounds = grounds_of(compiler)) {
      store->commit({cache::pack(key, cache::encode(Reply{std::move(text), *grounds}))}, {});
    }
  }
  return compiler;
}

}  // namespace cuweld::launcher
