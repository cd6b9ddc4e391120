// Children stay in our process group, so that Ctrl-Z and password prompts work as they do without
// cuweld. A signal sent to cuweld alone must therefore be passed on by hand, and to the whole tree:
// `cmake --build` forwards nothing, and Ninja gives each job a group of its own.

#include "os/interrupt.h"

#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <future>
#include <mutex>

#include "os/confine-posix.h"
#include "os/spawn-posix.h"

namespace cuweld::os {
namespace {

using namespace std::chrono_literals;

constexpr auto grace_period = 3s;

std::atomic<int> live_shields = 0;
std::atomic<int> noted_signal = 0;
std::atomic<bool> sent_by_terminal = false;
std::atomic<int> interrupt_event = -1;

void die_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  if (live_shields == 0) die_by(signal);
  sent_by_terminal = signal == SIGINT && info->si_code == SI_KERNEL;
  noted_signal = signal;
  eventfd_write(interrupt_event, 1);
}

void install_handlers() {
  interrupt_event = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
  // Orphans become our children, so a compiler stays in our tree when its parent dies first.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

void signal_descendants(int signal) {
  for (pid_t pid : descendants()) kill(pid, signal);
}

}  // namespace

InterruptShield::InterruptShield() {
  static std::once_flag installed;
  ++live_shields;
  std::call_once(installed, install_handlers);
}

InterruptShield::~InterruptShield() { --live_shields; }

bool interrupted() { return noted_signal != 0; }

int interrupt_descriptor() { return interrupt_event; }

void stop_descendants() {
  // The terminal has told them already, and a second signal would stop Make from deleting the file
  // it was writing.
  static std::once_flag told;
  if (!sent_by_terminal) std::call_once(told, signal_descendants, noted_signal.load());
  const std::future<void> all_reaped = std::async(std::launch::async, [] {
    while (wait(nullptr) > 0) {
    }
  });
  while (all_reaped.wait_for(grace_period) == std::future_status::timeout)
    signal_descendants(SIGKILL);
}

void obey_interrupt() {
  if (!interrupted()) return;
  remove_sandbox();
  die_by(noted_signal);
}

}  // namespace cuweld::os
