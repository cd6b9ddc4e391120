#include "sharing/circuit_breaker.h"

#include <fmt/core.h>

#include <cstdio>

#include "cache/encoding.h"
#include "os/environment.h"
#include "os/shared_files.h"

namespace cuweld::sharing {

void print_warning(const os::Error& error, std::string_view consequence) {
  const std::string& next_step = error.next_step();
  fmt::print(stderr, "cuweld: warning: {}; {}\n{}", error.what(), consequence,
             next_step.empty() ? "" : fmt::format("  help: {}\n", next_step));
}

CircuitBreaker::CircuitBreaker(const char* variable, Role role) {
  try {
    prefix_ = build_directory(role) / cache::key_of(os::environment(variable).value_or("")).hex();
  } catch (const os::Error&) {  // NOLINT(bugprone-empty-catch): starting the daemon reports it.
  }
}

bool CircuitBreaker::has_directory() const {
  return !prefix_.empty() && create_build_directory(prefix_.parent_path());
}

// The file has a byte for each millisecond, so that neither adding nor reading needs a lock.
bool CircuitBreaker::is_open() const {
  const auto status =
      prefix_.empty() ? std::nullopt : os::file_status(prefix_.native() + ".wasted");
  return status && Duration(status->size) >= limit_;
}

void CircuitBreaker::add_wasted_time(Duration wasted) const {
  if (!has_directory()) return;
  os::try_append(prefix_.native() + ".wasted", std::string(wasted.count(), '.'));
  const std::string fifo = prefix_.native() + ".opened";
  if (is_open() && os::file_status(fifo)) os::Event(fifo).set();
}

void CircuitBreaker::forget_wasted_time() const {
  std::error_code ignored;
  if (!prefix_.empty()) std::filesystem::remove(prefix_.native() + ".wasted", ignored);
}

os::Event CircuitBreaker::watch() const {
  return has_directory() ? os::Event(prefix_.native() + ".opened") : os::Event();
}

void CircuitBreaker::warn(const os::Error& error, std::string_view consequence) {
  if (has_warned_.exchange(true)) return;
  std::error_code failure;
  const bool is_repeat =
      has_directory() &&
      !std::filesystem::create_directory(prefix_.native() + ".warned", failure) && !failure;
  if (!is_repeat) print_warning(error, consequence);
}

}  // namespace cuweld::sharing
