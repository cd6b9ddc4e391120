// The first half of a compile: preprocessing, and finding out all that the rest will depend on.
#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "launcher/compile/direct.h"
#include "launcher/compile/host_compiler.h"
#include "launcher/compile/survey.h"
#include "launcher/compile/workshop.h"

namespace cuweld::launcher {

// The output of one pass of the preprocessor.
struct Stream {
  cache::Key exact;  // But for the roots in its line markers.
  cache::Key tokens;
  cache::Key stretches;  // Those whose places go into the code, unless any line's may.
  std::vector<Header> headers;
  std::set<std::string> named_files;
  std::vector<std::string> reported_files;  // By the preprocessor, as read.
  bool reads_clock = false;
  bool asks_for_places = false;  // Any line's may.
  Anchors in_code = 0;
  Anchors in_markers = 0;
};

class Inputs {
 public:
  // Gives each step of the recipe the path of its tool. `store` may be null.
  Inputs(const Job& job, Recipe& recipe, const os::Timestamp& start, const cache::Store* store);

  // These two kinds of task may run at once. They throw UnsupportedCommand on any failure: it comes
  // quickly, and nvcc reports it best.
  void preprocess(const Step& step, Workshop& workshop);
  void question_tools(Workshop& workshop);

  // After all of those, and before any of what follows.
  void survey();

  const Stream& stream(std::size_t step) const { return streams_[step]; }
  const HostCompiler& host_compiler() const { return host_compiler_; }
  bool host_is_wrapped() const { return host_is_wrapped_; }
  const std::vector<Header>& headers() const { return headers_; }
  const Evidence& evidence() const { return evidence_; }

  // All that a step depends on, beyond its command and its input.
  const cache::Key& tools(const Step& step) const;

  cache::Key text() const;
  cache::Key tokens() const;  // Of every stream.
  cache::Key times() const;   // Of every source, if the device code records them.

  // Whether the host's code, or any code, may hold line numbers and paths.
  bool host_records_places() const;
  bool records_places() const { return host_records_places() || recipe_.device_records_places; }

  // The folders whose paths the code may hold: by its own doing, or once compiled for either side.
  Anchors code_anchors() const { return anchors(false); }
  Anchors host_anchors() const;
  Anchors device_anchors() const;

  // Whether no source has changed since before it was preprocessed.
  bool are_settled() const;

  // Empty if the evidence cannot stand in for preprocessing.
  std::optional<Ties> ties() const;

  // Evidence for further files that the host compiler read. Throws UnsupportedCommand if they have
  // changed.
  Evidence survey_late_headers(const std::vector<std::string>& files) const;

 private:
  std::vector<std::string> survey_host_compiler();
  Anchors anchors(bool with_markers) const;

  const Job& job_;
  const Recipe& recipe_;
  const os::Timestamp& start_;
  const cache::Store* store_;
  Survey survey_;
  std::vector<Stream> streams_;        // By step.
  std::array<std::mutex, 2> readers_;  // A stream takes tens of megabytes while it is read.
  HostCompiler host_compiler_;
  std::vector<Header> headers_;
  Evidence evidence_;
  cache::Key device_tools_;
  cache::Key host_tools_;
  bool host_is_wrapped_ = false;
};

}  // namespace cuweld::launcher
