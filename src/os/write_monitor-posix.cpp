#include "os/write_monitor-posix.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <fstream>
#include <optional>

#include "os/text.h"

namespace cuweld::os {
namespace {

namespace fs = std::filesystem;

// The kernel's interface is spelt out, as release builds use headers that are older than it.
struct SystemCall {
  std::int32_t number;
  std::uint32_t architecture;
  std::uint64_t address;
  std::array<std::uint64_t, 6> arguments;
};
struct Notification {
  std::uint64_t id;
  std::uint32_t thread, flags;
  SystemCall call;
};
struct Response {
  std::uint64_t id;
  std::int64_t value;
  std::int32_t error;
  std::uint32_t flags;
};
constexpr unsigned long receive_request = _IOWR('!', 0, Notification);
constexpr unsigned long respond_request = _IOWR('!', 1, Response);
constexpr std::uint32_t verdict_allow = 0x7FFF0000;
constexpr std::uint32_t verdict_notify = 0x7FC00000;
constexpr std::uint32_t let_it_go_on = 1;
#ifdef __aarch64__
constexpr std::uint32_t own_architecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t own_architecture = AUDIT_ARCH_X86_64;
#endif

enum class Effect { opens, changes, changes_name, links, makes_name, replaces_name };

// One file that a call names. The numbers are those of its arguments, or `absent`.
constexpr int absent = -1;
struct Operand {
  long call;
  Effect effect;
  int descriptor;  // Of the folder that the path starts from, or with no path of the file.
  int path;
  int flags = absent;  // Those of open(), or else the AT_ ones.
};

constexpr Operand operands[] = {
#ifdef SYS_open
    {SYS_open, Effect::opens, absent, 0, 1},
    {SYS_creat, Effect::opens, absent, 0},
    {SYS_mkdir, Effect::makes_name, absent, 0},
    {SYS_mknod, Effect::makes_name, absent, 0},
    {SYS_symlink, Effect::makes_name, absent, 1},
    {SYS_link, Effect::links, absent, 0},
    {SYS_link, Effect::makes_name, absent, 1},
    {SYS_rename, Effect::changes_name, absent, 0},
    {SYS_rename, Effect::replaces_name, absent, 1},
    {SYS_unlink, Effect::changes_name, absent, 0},
    {SYS_rmdir, Effect::changes_name, absent, 0},
    {SYS_chmod, Effect::changes, absent, 0},
    {SYS_chown, Effect::changes, absent, 0},
    {SYS_lchown, Effect::changes_name, absent, 0},
    {SYS_utime, Effect::changes, absent, 0},
    {SYS_utimes, Effect::changes, absent, 0},
    {SYS_futimesat, Effect::changes, 0, 1},
#endif
    {SYS_openat, Effect::opens, 0, 1, 2},
    {SYS_mkdirat, Effect::makes_name, 0, 1},
    {SYS_mknodat, Effect::makes_name, 0, 1},
    {SYS_symlinkat, Effect::makes_name, 1, 2},
    {SYS_linkat, Effect::links, 0, 1},
    {SYS_linkat, Effect::makes_name, 2, 3},
    {SYS_renameat, Effect::changes_name, 0, 1},
    {SYS_renameat, Effect::replaces_name, 2, 3},
    {SYS_renameat2, Effect::changes_name, 0, 1},
    {SYS_renameat2, Effect::replaces_name, 2, 3},
    {SYS_unlinkat, Effect::changes_name, 0, 1},
    {SYS_truncate, Effect::changes, absent, 0},
    {SYS_fchmod, Effect::changes, 0, absent},
    {SYS_fchmodat, Effect::changes, 0, 1},
    {452 /* fchmodat2 */, Effect::changes, 0, 1, 3},
    {SYS_fchown, Effect::changes, 0, absent},
    {SYS_fchownat, Effect::changes, 0, 1, 4},
    {SYS_utimensat, Effect::changes, 0, 1, 3},
    {SYS_setxattr, Effect::changes, absent, 0},
    {SYS_lsetxattr, Effect::changes_name, absent, 0},
    {SYS_fsetxattr, Effect::changes, 0, absent},
    {463 /* setxattrat */, Effect::changes, 0, 1, 2},
    {SYS_removexattr, Effect::changes, absent, 0},
    {SYS_lremovexattr, Effect::changes_name, absent, 0},
    {SYS_fremovexattr, Effect::changes, 0, absent},
    {466 /* removexattrat */, Effect::changes, 0, 1, 2},
};

// An open() for reading is by far the commonest call, and is not reported.
std::vector<sock_filter> make_filter() {
  const auto load = [](std::size_t offset) {
    return sock_filter{BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)};
  };
  const sock_filter allow = {BPF_RET, 0, 0, verdict_allow};
  const sock_filter notify = {BPF_RET, 0, 0, verdict_notify};
  std::vector<sock_filter> filter = {load(offsetof(SystemCall, architecture)),
                                     {BPF_JMP | BPF_JEQ, 1, 0, own_architecture},
                                     allow,
                                     load(offsetof(SystemCall, number))};
  for (const Operand& operand : operands) {
    std::vector<sock_filter> body = {notify};
    if (operand.effect == Effect::opens && operand.flags != absent) {
      body = {load(offsetof(SystemCall, arguments) + operand.flags * sizeof(std::uint64_t)),
              {BPF_JMP | BPF_JSET, 0, 1, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC},
              notify,
              allow};
    }
    filter.push_back({BPF_JMP | BPF_JEQ, 0, static_cast<std::uint8_t>(body.size()),
                      static_cast<std::uint32_t>(operand.call)});
    filter.insert(filter.end(), body.begin(), body.end());
  }
  filter.push_back(allow);
  return filter;
}

// The descriptor on which calls are reported, or a negative number.
int install_filter() {
  constexpr unsigned set_filter = 1;
  constexpr unsigned with_listener = 1 << 3;
  constexpr unsigned even_with_threads = 1 << 4;  // Linux 5.7, so a call can be let go on.
  constexpr unsigned ignoring_signals = 1 << 5;   // Linux 5.19.
  int ptrace_scope = 0;                           // From 2 on, no child's paths can be read.
  std::ifstream("/proc/sys/kernel/yama/ptrace_scope") >> ptrace_scope;
  if (ptrace_scope > 1 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return -1;

  std::vector<sock_filter> filter = make_filter();
  const sock_fprog program = {static_cast<unsigned short>(filter.size()), filter.data()};
  long listener = syscall(SYS_seccomp, set_filter, with_listener | ignoring_signals, &program);
  if (listener < 0) {
    listener = syscall(SYS_seccomp, set_filter, with_listener | even_with_threads, &program);
  }
  return static_cast<int>(listener);
}

// The path as this process can follow it.
fs::path spelt_path(const Notification& note, const Operand& operand) {
  const std::string process = fmt::format("/proc/{}/", note.thread);
  std::string text;
  if (operand.path != absent) {
    const Descriptor memory(open((process + "mem").c_str(), O_RDONLY | O_CLOEXEC));
    text.resize(PATH_MAX);
    const auto address = static_cast<off_t>(note.call.arguments[operand.path]);
    const ssize_t size = pread(memory.get(), text.data(), text.size(), address);
    text.resize(size > 0 ? std::min(text.find('\0'), text.size()) : 0);
  }
  if (text.starts_with("/proc/self/")) return replace_all(text, "/proc/self/", process);
  if (text.starts_with("/dev/fd/")) return replace_all(text, "/dev/", process);
  if (text.starts_with("/dev/std")) return "/dev/null";  // The link would lead to our stream.
  const int from = operand.descriptor == absent
                       ? AT_FDCWD
                       : static_cast<int>(note.call.arguments[operand.descriptor]);
  if (text.empty() && from == AT_FDCWD) return {};  // CUDA's driver counts on ENOENT for "".
  std::error_code gone;
  const fs::path base =
      fs::read_symlink(process + (from == AT_FDCWD ? "cwd" : fmt::format("fd/{}", from)), gone);
  const fs::path whole = base / text;
  return whole.has_filename() ? whole : whole.parent_path();
}

// The file that a call would change. None if it is no file on a disk, or if the call is to fail by
// itself, with an error that the caller may count on.
std::optional<fs::path> changed_file(const Notification& note, const Operand& operand) {
  const fs::path spelt = spelt_path(note, operand);
  if (!spelt.is_absolute()) return std::nullopt;
  const std::uint64_t flags = operand.flags == absent ? 0 : note.call.arguments[operand.flags];
  const bool opens = operand.effect == Effect::opens;
  const bool follows =
      opens || (operand.effect == Effect::changes && (flags & AT_SYMLINK_NOFOLLOW) == 0);
  std::error_code missing;
  const fs::file_status status =
      follows ? fs::status(spelt, missing) : fs::symlink_status(spelt, missing);
  if (fs::exists(status)) {
    const bool is_moot = operand.effect == Effect::makes_name ||
                         (opens && (!fs::is_regular_file(status) || (flags & O_EXCL) != 0));
    if (is_moot) return std::nullopt;
  } else if (has(std::array{Effect::changes, Effect::changes_name, Effect::links},
                 operand.effect)) {
    return std::nullopt;
  }
  fs::path file = follows && fs::exists(status)
                      ? fs::canonical(spelt, missing)
                      : fs::canonical(spelt.parent_path(), missing) / spelt.filename();
  if (missing || file.string().starts_with("/proc/")) return std::nullopt;
  return file;
}

}  // namespace

WriteMonitor::WriteMonitor(std::function<bool(const fs::path&)> writable)
    : writable_(std::move(writable)) {
  // The thread comes first, so that it is not watched itself.
  std::promise<int> listener;
  thread_ = std::thread(&WriteMonitor::serve, this, listener.get_future());
  const int number = install_filter();
  is_watching_ = number >= 0;
  listener.set_value(number);
}

WriteMonitor::~WriteMonitor() {
  stop_.write_end.write_all("x");
  thread_.join();
}

std::set<fs::path> WriteMonitor::take_refused() {
  const std::lock_guard lock(mutex_);
  return std::exchange(refused_, {});
}

void WriteMonitor::serve(std::future<int> listener) {
  const Descriptor calls(listener.get());
  std::array<pollfd, 2> events = {{{stop_.read_end.get(), POLLIN}, {calls.get(), POLLIN}}};
  while (events[0].revents == 0) {
    if (poll(events.data(), events.size(), -1) > 0 && events[1].revents != 0) answer_next(calls);
  }
}

void WriteMonitor::answer_next(const Descriptor& listener) {
  Notification note = {};
  if (ioctl(listener.get(), receive_request, &note) != 0) return;
  Response response = {.id = note.id, .flags = let_it_go_on};
  for (const Operand& operand : operands) {
    if (operand.call != note.call.number) continue;
    const std::optional<fs::path> file = changed_file(note, operand);
    if (!file || writable_(*file)) continue;
    // A program that is told of two disks copies the file instead.
    response = {.id = note.id, .error = operand.effect == Effect::links ? -EXDEV : -EROFS};
    if (operand.effect == Effect::links) continue;
    const std::lock_guard lock(mutex_);
    refused_.insert(*file);
  }
  ioctl(listener.get(), respond_request, &response);
}

}  // namespace cuweld::os
