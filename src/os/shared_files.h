// Files that many processes use at once. None of this waits for the disk.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace cuweld::os {

// The bytes of a regular file. Empty if it cannot be read.
std::optional<std::string> try_read(const std::string& file);

// Puts a new file in the place of whatever is there, so that a reader finds one or the other whole.
// Returns false if it could not.
bool try_replace(const std::filesystem::path& file, std::string_view bytes);

// Adds to the end of a file in one piece, whoever else is adding.
void try_append(const std::string& file, std::string_view bytes);

// Sets a file's mtime to now. Returns whether it could.
bool try_touch(const std::string& file);

// Rewrites a small file in place, under a lock. Does nothing if it cannot be written.
void try_update(const std::string& file,
                const std::function<std::string(std::string_view)>& change);

// Makes a folder that only this user can enter, unless it exists. Returns whether it is this
// user's, and no one else may write to it.
bool claim_private_folder(const std::filesystem::path& folder);

}  // namespace cuweld::os
