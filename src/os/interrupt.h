#pragma once

namespace cuweld::os {

// Thrown once the user has asked to stop, so that destructors tidy up on the way to main(). It is
// no std::exception, which keeps handlers of ordinary failures from swallowing it.
struct Interrupted {};

// While one of these lives, Ctrl-C and requests to terminate are only recorded. With none
// alive they end the program at once.
class InterruptShield {
 public:
  InterruptShield();
  ~InterruptShield();
  InterruptShield(const InterruptShield&) = delete;
  InterruptShield& operator=(const InterruptShield&) = delete;
};

// Whether an interrupt has been noted.
bool interrupted();

// Passes the noted interrupt to every descendant of this process and waits until all are gone.
// Those that are left after a few seconds are killed.
void stop_descendants();

// If an interrupt was noted, ends the program by it, which is how a calling shell learns to stop.
void obey_interrupt();

}  // namespace cuweld::os
