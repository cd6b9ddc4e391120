// The program that the tests of processes start, as Windows has no shell to do these things with.

#include <fmt/core.h>

#include <iostream>

#include "os/api-win32.h"
#include "os/environment.h"
#include "os/process.h"
#include "os/terminal.h"

namespace os = cuweld::os;

namespace {

void say(std::string_view text, std::FILE* stream = stdout) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

// Starts a copy of this program that sleeps, and holds our streams open.
void leave_sleeper() {
  STARTUPINFOW start = {.cb = sizeof start};
  PROCESS_INFORMATION child = {};
  std::wstring line = L"child sleep";
  CreateProcessW(os::this_program().c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr,
                 nullptr, &start, &child);
  say(fmt::format("{}\n", child.dwProcessId));
}

}  // namespace

int main(int argc, char** argv) {
  os::prepare_streams();
  const std::string_view job = argv[1];
  if (job == "arguments") {
    for (int index = 2; index < argc; ++index) say(fmt::format("{}|", argv[index]));
  } else if (job == "exit") {
    say("out\r\n");
    say("err\r\n", stderr);
    return static_cast<int>(std::stoul(argv[2], nullptr, 0));
  } else if (job == "where") {
    say(std::filesystem::current_path().string() + "\n" + os::environment(argv[2]).value_or(""));
  } else if (job == "pieces") {
    say("one\r");
    Sleep(100);
    say("\n\r\nlast");
  } else if (job == "flood") {
    say(std::string(5 << 20, 'x'));
  } else if (job == "copy") {
    std::cout << std::cin.rdbuf();
  } else if (job == "sleep") {
    say(argc > 2 ? fmt::format("{}\n", GetCurrentProcessId()) : "");
    Sleep(60'000);
  } else if (job == "serve") {
    leave_sleeper();
  } else if (job == "become") {
    say(fmt::format("{}\n", GetCurrentProcessId()));
    os::exec({argv + 2, argv + argc});
  }
}
