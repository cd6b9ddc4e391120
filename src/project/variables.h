#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "project/trace.h"
#include "project/value.h"

namespace cuweld::project {

struct CacheEntry {
  std::string value;
  std::string type;
  std::string help;
};

using Cache = std::map<std::string, CacheEntry, std::less<>>;

// Returns an empty string if there is no such entry.
std::string cache_value(const Cache& cache, std::string_view name);

bool is_multi_config(const Cache& cache);

// Gives the value that a variable had at any point of the configure. It follows set(), unset(),
// option(), foreach(), and the forms of list() and string() that are used to assemble flags.
class Variables {
 public:
  Variables(const Trace& trace, Cache cache);

  const Cache& cache() const { return cache_; }

  // What `${name}` expanded to in the arguments of a call, or nothing if it was undefined. A loop
  // variable holds all of the loop's items.
  std::optional<Value> before(const Call& call, std::string_view name) const;

  // The input of the last regular expression, which is where CMAKE_MATCH_<n> comes from.
  std::vector<Word> matched_before(const Call& call) const;

  // The value when the directory ended, which is the one that counts for CMAKE_<LANG>_FLAGS.
  std::optional<Value> at_end_of(const Directory& directory, std::string_view name) const;

  // Every call that assigns the variable or tries to, in any scope, in order.
  const std::vector<const Call*>& assignments(std::string_view name) const;

  // The name of the variable that a call assigns, or an empty string.
  static std::string assigned_by(const Call& call);

 private:
  using CallsByName = std::map<std::string, std::vector<const Call*>, std::less<>>;

  // The assignment or function call that last set a variable, or null if the value comes from the
  // cache. A `moment` is an index into the trace.
  const Call* last_change(const Scope* scope, std::size_t moment, std::string_view name) const;

  std::optional<Value> look_up(const Scope* scope, std::size_t moment, std::string_view name) const;
  std::optional<Value> cached(std::size_t moment, std::string_view name) const;
  std::optional<Value> result_of(const Call& call, std::string_view name) const;
  std::optional<Value> looped_over(const Call& loop) const;

  Cache cache_;
  std::vector<const Call*> matches_;
  CallsByName everywhere_;
  CallsByName in_cache_;
  std::map<const Scope*, CallsByName> in_scope_;
};

}  // namespace cuweld::project
