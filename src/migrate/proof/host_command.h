// Reads the command lines of GCC and Clang. If two options contradict, the later one counts.
#pragma once

#include <string>

#include "migrate/proof/snapshot.h"
#include "project/target.h"

namespace cuweld::migrate {

Settings read_host_compile(const project::Step& step);
Settings read_host_link(const project::Step& step);

// Gives the same text for all the names of one compiler, such as cc, gcc, g++ and symlinks to them.
std::string compiler_identity(const std::string& program);

}  // namespace cuweld::migrate
