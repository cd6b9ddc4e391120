// A client of GNU Make's jobserver, which Ninja offers too.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "os/wait.h"

namespace cuweld::os {

// The jobserver's address in the text of MAKEFLAGS: "fifo:PATH", or a pipe's "READ,WRITE".
std::optional<std::string> jobserver_address(std::string_view makeflags);

// Each process has one implicit job slot, and needs a token for each further one.
class Jobserver {
 public:
  // Null if MAKEFLAGS names none, or one that this process was not given. Call it before opening
  // any pipe, which could take the number of one that Make has closed.
  static std::unique_ptr<Jobserver> connect();

  Jobserver(int read_end, int write_end) : read_end_(read_end), write_end_(write_end) {}
  ~Jobserver();  // Gives back the tokens that it holds.
  Jobserver(const Jobserver&) = delete;
  Jobserver& operator=(const Jobserver&) = delete;

  bool try_take();  // Never waits.
  void give_back();
  StopCondition when_token_is_free() const { return StopCondition::when_readable(read_end_); }

 private:
  int read_end_;
  int write_end_;
  std::string tokens_;  // Make wants the same bytes back.
};

}  // namespace cuweld::os
