// A library for LD_PRELOAD, which hands a compiler's process to the launcher before its main()
// begins. interception.h says why.

#include "os/intercept-posix.h"

#include <alloca.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <cstring>

namespace {

namespace variable = cuweld::os::intercept;

const char* file_name(const char* path) {
  const char* const slash = std::strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char* value_of(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

bool is_to_be_intercepted(const char* path, const char* called) {
  char file[PATH_MAX] = {};
  const char* const name = std::getenv(variable::name);
  if (!name || readlink("/proc/self/exe", file, sizeof file - 1) < 0) return false;
  // A compiler finds its parts by the name that it is called by, which the launcher must be able to
  // call it by too. This also leaves out a script's interpreter.
  return (std::strcmp(called, path) == 0 || std::strcmp(called, file_name(path)) == 0) &&
         (std::strstr(file_name(path), name) || std::strstr(file_name(file), name)) &&
         std::strcmp(file, value_of(variable::wrapper)) != 0;
}

// glibc gives a constructor the arguments of main().
[[gnu::constructor]] void intercept(int count, char** arguments) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the path as a number.
  const auto* const path = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  if (count == 0 || !is_to_be_intercepted(path, arguments[0])) return;

  auto** const command = static_cast<const char**>(alloca((count + 3) * sizeof(char*)));
  command[0] = value_of(variable::launcher);
  command[1] = "launch";
  command[2] = path;
  for (int i = 1; i <= count; ++i) command[i + 2] = arguments[i];
  setenv(variable::compilers_library_path, value_of("LD_LIBRARY_PATH"), 1);
  setenv("LD_LIBRARY_PATH", value_of(variable::launchers_library_path), 1);
  execv(command[0], const_cast<char**>(command));
  setenv("LD_LIBRARY_PATH", value_of(variable::compilers_library_path), 1);
}

}  // namespace
