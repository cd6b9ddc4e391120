// A library for LD_PRELOAD, under which a tool takes CUWELD_PRETENDED_DIRECTORY for its working
// directory.
//
// cicc writes that directory into LTO code and debug information, and has no option to name
// another. A worker has no such folder, and as a rule may neither make nor mount one. Nor may
// CUWELD_VERIFY, when it repeats a compile from another build directory.

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

extern "C" char* getcwd(char* buffer, size_t size) noexcept {
  const char* directory = std::getenv("CUWELD_PRETENDED_DIRECTORY");
  if (directory && !buffer) return strdup(directory);
  if (directory && std::strlen(directory) < size) return std::strcpy(buffer, directory);
  errno = directory ? ERANGE : ENOENT;
  return nullptr;
}
