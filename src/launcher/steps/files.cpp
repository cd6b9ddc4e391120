#include "launcher/steps/files.h"

#include "nvcc/unsupported_command.h"
#include "os/error.h"
#include "os/file_status.h"
#include "os/shared_files.h"

namespace cuweld::launcher {

std::string read_temporary(const std::string& file) {
  std::optional<std::string> bytes = os::try_read(file);
  if (!bytes) throw os::Error("cannot read " + file);
  return std::move(*bytes);
}

void write_temporary(const std::string& file, std::string_view bytes) {
  if (!os::try_replace(file, bytes)) throw os::Error("cannot write " + file);
}

void require_ordinary_output(const std::string& output) {
  const auto status = os::file_status(output);
  if (os::is_symlink(output) || (status && status->kind != os::FileStatus::Kind::file)) {
    throw nvcc::UnsupportedCommand("an output that is not an ordinary file");
  }
}

}  // namespace cuweld::launcher
