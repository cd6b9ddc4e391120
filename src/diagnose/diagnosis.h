// What a rule reports, and how it points at places in the project.
#pragma once

#include <string>
#include <vector>

#include "diagnose/common.h"

namespace cuweld::diagnose {

// A finding that a rule is building. The engine fills in `rule`, and `place` if it is left empty.
struct Diagnosis : report::Finding {
  // The messages that this fault caused. No other finding is needed for them, or for the other
  // messages of their build steps.
  Messages explains;

  // Whether `place` or a related place is on the same line as `where`.
  bool shows(const Place& where) const;

  // Sets `place` to where a value was written, and relates each line on its way to being used.
  void point_at(const OriginChain& origin);

  // Adds a related place, unless it is empty or its line is already shown.
  void relate(const Place& where, std::string text);
  void relate(const Call* call, std::string text);  // `call` may be null.

  // Relates where a value was written, with `text`, and each line on its way to being used.
  void relate(const OriginChain& origin, std::string text);

  // Relates a target's declaration, and the calls of the project's functions that create it.
  void relate(const Target& target, std::string text = {});

  // Adds a fix that consists of all the parts, unless one of them is empty. Add the best fix first.
  void add_fix(std::string summary, const std::vector<Edits>& parts);
};

using Diagnoses = std::vector<Diagnosis>;

// Each returns an empty place if it would lie outside the project's own files. For a call inside a
// CMake module, the place is that of the project's call that led to it.
Place place_of(const Mention& mention);
Place place_of(const Call& call);
Place place_of(const Word& word);
Place place_of(const Target& target);
Place place_of(const Project& project, const Message& message);

Place place_of(const SourceText& source, std::size_t offset);

}  // namespace cuweld::diagnose
