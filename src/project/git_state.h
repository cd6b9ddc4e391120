// Gives the copy of a checkout a Git state of its own.
#pragma once

#include <filesystem>
#include <vector>

namespace cuweld::project {

// The folders with the state of the checkout whose `.git`, a file or a folder, this is. That of the
// main worktree comes first.
std::vector<std::filesystem::path> git_folders_of(const std::filesystem::path& dot_git);

// Whether a folder is a repository's `.git`, a submodule's, or a bare repository.
bool is_git_folder(const std::filesystem::path& folder);

// Copies such a folder, or a `.git` file, to the same path below `root`, where every path in it
// then leads. Git reads the history from the original, and adds to the copy.
void copy_git_files(const std::filesystem::path& real, const std::filesystem::path& root);

}  // namespace cuweld::project
