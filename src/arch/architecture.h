#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace cuweld::arch {

// Which GPU features the code may use, which limits the GPUs that can run it.
enum class Features {
  baseline,  // sm_100
  family,    // sm_100f: the features of one family of GPUs.
  specific,  // sm_100a: the features of one GPU.
};

// The target of some device code, or the architecture of a GPU.
struct Architecture {
  int number = 0;  // Ten times the compute capability: 86 for 8.6.
  Features features = Features::baseline;

  // Reads 90, 9.0, sm_90, sm90, compute_90 or lto_90, in either case, with an optional a or f.
  static std::optional<Architecture> parse(std::string_view text);

  int major() const { return number / 10; }

  std::string text() const;          // "90a", as CMake writes it.
  std::string real_name() const;     // "sm_90a"
  std::string virtual_name() const;  // "compute_90a"

  // "Hopper". Empty for a number that no known GPU has.
  std::string_view generation() const;

  auto operator<=>(const Architecture&) const = default;
};

// One entry of a list such as CMAKE_CUDA_ARCHITECTURES.
struct Request {
  Architecture architecture;
  bool sass = true;
  bool ptx = true;

  // Reads an architecture, which asks for both kinds of code, or one followed by -real, -virtual
  // or +PTX. compute_90 is 90-virtual. Keywords, such as `native` and `all`, are not entries.
  static std::optional<Request> parse(std::string_view text);

  std::string text() const;  // "90", "90-real" or "90-virtual".

  bool operator==(const Request&) const = default;
};

}  // namespace cuweld::arch
