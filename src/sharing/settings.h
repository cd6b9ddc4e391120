// The variables that docs/sharing.md lists. What reads one throws os::Error if it is wrong, and
// never quotes an address, which may hold a password.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cuweld::sharing {

using Duration = std::chrono::milliseconds;

constexpr const char* cache_variable = "CUWELD_REMOTE_CACHE";
constexpr const char* cluster_variable = "CUWELD_REMOTE_EXEC";

struct Endpoint {
  std::string host;
  int port = 0;

  std::string text() const;  // "host:6379", "[::1]:6379"
};

struct CacheAddress {
  std::filesystem::path folder;  // If there is one, the rest is unused.
  Endpoint server;
  std::string user;
  std::string password;
  int database = 0;

  std::string text() const;  // Without the user and the password.
};

struct Timing {
  Duration timeout{};  // The longest wait for an answer, and for a build's wasted waits in all.
  Duration idle{};     // How long a daemon stays with nothing to do.
};

struct CacheSettings {
  CacheAddress address;
  bool is_read_only = false;
  std::optional<Duration> expiry;  // From an entry's last use.
  Timing timing;
};

struct ClusterSettings {
  Endpoint head;
  std::filesystem::path python;
  Timing timing;

  std::string address() const { return "ray://" + head.text(); }
};

CacheSettings cache_settings();
ClusterSettings cluster_settings();

CacheAddress parse_cache_address(std::string_view text);
Endpoint parse_cluster_address(std::string_view text);

// "400ms", "1.5s", "10m", "12h" or "30d". Empty unless it is from a millisecond to ten years.
std::optional<Duration> parse_duration(std::string_view text);

}  // namespace cuweld::sharing
