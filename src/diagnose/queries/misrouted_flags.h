// Flags that reach the wrong compiler, traced back to where the project wrote them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "diagnose/context.h"
#include "diagnose/diagnosis.h"
#include "diagnose/queries/flags.h"

namespace cuweld::diagnose {

struct MisroutedFlag {
  Flag flag;
  OriginChain origin;        // Of the option. Never empty.
  OriginChain value_origin;  // Of its value, if that is a separate argument.
};

// The misrouted flags that one call, such as a target_compile_options(), applies. Never empty.
using MisroutedFlags = std::vector<MisroutedFlag>;

// Traces flags back through the flag words of a step, and groups them by the call that applies
// them. Flags that did not come from the project's own files are left out.
std::vector<MisroutedFlags> trace_flags(const Project& project, const std::vector<Flag>& flags,
                                        const Words& words, std::string_view language);

std::vector<Flag> distinct_flags(const MisroutedFlags& group);

// The origins of all the options and values.
OriginChains all_origins(const MisroutedFlags& group);

const Call& applying_call(const MisroutedFlags& group);

// The variable that this call assigns, such as CMAKE_CXX_FLAGS. Empty if it assigns none.
std::string applying_variable(const MisroutedFlags& group);

// Makes one diagnosis for each call that applies misrouted flags, however many steps get them.
class DiagnosesByCall {
 public:
  explicit DiagnosesByCall(const Context& context) : context_(context) {}

  // Calls `describe` for each group whose call is new, and attributes the step's errors to all.
  void add(const Step& step, const std::vector<MisroutedFlags>& groups,
           const std::function<Diagnosis(const MisroutedFlags&)>& describe);

  Diagnoses diagnoses;

 private:
  const Context& context_;
  std::map<const Call*, std::size_t> indices_;
};

}  // namespace cuweld::diagnose
