#include "launcher/scratch.h"

#include "nvcc/unsupported_command.h"
#include "os/error.h"
#include "os/file_status.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::launcher {

std::string read_temporary(const std::string& file) {
  std::optional<std::string> bytes = os::try_read(file);
  if (!bytes) throw os::Error("cannot read " + file);
  return std::move(*bytes);
}

void write_temporary(const std::string& file, std::string_view bytes) {
  if (!os::try_replace(file, bytes)) throw os::Error("cannot write " + file);
}

std::string without_folder_of(const os::ProcessGroup& group, std::string text) {
  return os::replace_all(std::move(text), group.folder().native(),
                         group.folder().parent_path().native());
}

void require_ordinary_output(const std::string& output) {
  const auto stamp = os::file_status(output);
  if (os::is_link(output) || (stamp && stamp->kind != os::FileStatus::Kind::file)) {
    throw nvcc::UnsupportedCommand("an output that is not an ordinary file");
  }
}

}  // namespace cuweld::launcher
