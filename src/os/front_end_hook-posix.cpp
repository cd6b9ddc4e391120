// A library for LD_PRELOAD, which pauses cicc between its front end and its back end, so that the
// launcher can stop it there. launcher/compile/front_end_hook.h says why.
//
// cicc makes an empty file named *.lgenfe.bc, and removes it when its front end is done. The C that
// the front end wrote is then still partly in its buffers.

#include "os/front_end_hook-posix.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

namespace hook = cuweld::os::front_end_hook;

void pause_if_front_end_has_ended(const char* removed) {
  static bool has_paused = false;
  const char* const suffix = std::strstr(removed, ".lgenfe.bc");
  const char* const ended = std::getenv(hook::ended);
  const char* const answered = std::getenv(hook::answered);
  const char* const stop = std::getenv(hook::stop);
  if (has_paused || !suffix || std::strchr(suffix, '/') || !ended || !answered || !stop) return;
  has_paused = true;
  if (std::fflush(nullptr) != 0 || write(STDERR_FILENO, &hook::separator, 1) != 1) return;

  const int to_launcher = open(ended, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
  const int from_launcher = open(answered, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  std::uint64_t event = 1;
  if (from_launcher >= 0 && fcntl(from_launcher, F_SETFL, 0) == 0 &&
      write(to_launcher, &event, sizeof event) > 0) {
    while (read(from_launcher, &event, sizeof event) < 0 && errno == EINTR) {
    }
    if (access(stop, F_OK) == 0) _exit(0);
  }
  close(to_launcher);
  close(from_launcher);
}

}  // namespace

extern "C" int unlink(const char* name) noexcept {
  pause_if_front_end_has_ended(name);
  return unlinkat(AT_FDCWD, name, 0);
}

extern "C" int remove(const char* name) noexcept {
  if (unlink(name) == 0) return 0;
  return errno == EISDIR ? rmdir(name) : -1;
}
