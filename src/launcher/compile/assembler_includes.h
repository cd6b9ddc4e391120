// Inline assembly can read files that the preprocessor never sees, by .incbin and .include. An
// object that was made so is not cached.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cuweld::launcher {

// The GNU assembler can list the files that it reads. Clang's own cannot, so its input is searched.
class AssemblerIncludes {
 public:
  AssemblerIncludes(bool is_gcc, std::filesystem::path scratch)
      : is_gcc_(is_gcc), scratch_(std::move(scratch)) {}

  // Adds options to the command that is to run the assembler.
  void ask_for_report(std::vector<std::string>& command) const;

  // Call it after that command has succeeded. `code` is cudafe++'s output, in which each block of
  // assembly is one literal. A macro of the assembler's could spell a directive, so it counts too.
  bool are_possible_in(std::string_view code) const;

 private:
  std::string report() const { return scratch_ / "assembler.d"; }

  bool is_gcc_;
  std::filesystem::path scratch_;
};

}  // namespace cuweld::launcher
