// What the launcher and front-end-hook.so agree on.
#pragma once

namespace cuweld::os::front_end_hook {

// Each of these variables holds a path.
constexpr const char* ended = "CUWELD_FRONT_END_ENDED";        // A FIFO that cicc writes to.
constexpr const char* answered = "CUWELD_FRONT_END_ANSWERED";  // A FIFO that it then waits for.
constexpr const char* stop = "CUWELD_FRONT_END_STOP";          // If this exists by then, it exits.

// On the standard error stream, it follows the front end's last message.
constexpr char separator = '\0';

}  // namespace cuweld::os::front_end_hook
