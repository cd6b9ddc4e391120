#include "os/api-win32.h"
#include "os/environment.h"
#include "os/spawn-win32.h"
#include "os/text.h"

namespace cuweld::os {

namespace fs = std::filesystem;

std::optional<std::string> environment(const char* name) {
  const std::wstring value = text_from([&](wchar_t* text, DWORD size) {
    return GetEnvironmentVariableW(widen(name).c_str(), text, size);
  });
  if (value.empty()) return std::nullopt;
  return narrow(value);
}

std::vector<fs::path> search_path() {
  std::vector<fs::path> folders(1);
  bool is_quoted = false;  // A folder is quoted if it has a semicolon, and often if it has a space.
  for (const wchar_t c : widen(environment("PATH").value_or(""))) {
    if (c == L'"') {
      is_quoted = !is_quoted;
    } else if (c == L';' && !is_quoted) {
      folders.emplace_back();
    } else {
      folders.back() += c;
    }
  }
  std::erase(folders, fs::path());
  return folders;
}

bool is_program(const fs::path& file) {
  std::error_code missing;
  return fs::is_regular_file(file, missing);
}

std::optional<fs::path> find_program(std::string_view name) {
  for (const fs::path& folder : search_path()) {
    fs::path candidate = with_exe_suffix(folder / name);
    if (is_program(candidate)) return candidate;
  }
  return std::nullopt;
}

fs::path this_program() {
  return behind_links(
      text_from([](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); }));
}

}  // namespace cuweld::os
