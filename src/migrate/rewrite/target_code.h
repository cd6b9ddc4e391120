// The code that gives a plain target what a site gave its CUDA files.
#pragma once

#include <string>

#include "migrate/rewrite/flag_words.h"
#include "migrate/rewrite/job.h"

namespace cuweld::migrate {

// Its properties and its options. `target` is its name, as it is to be written.
Code target_settings(const Job& job, const Site& site, const std::string& target,
                     Code properties = {});

// The site's OPTIONS for a configuration, or for all.
Flags options_of(const Job& job, const Site& site, const std::string& configuration);

// The site's sources, as they are to be written. `code` gains what has to come before.
std::string sources_of(const Job& job, const Site& site, Code& code);

// The code that has the site's files of other extensions compiled as CUDA, if it must do that
// itself.
Code source_languages(const Job& job, const std::string& sources);

// The list that has taken the place of cuda_include_directories(), or empty if there is none.
std::string include_list(const Job& job);

// The project's list of flags for a configuration, if a site takes them from one. Else nothing.
Flags flag_list_of(const Job& job, const Site& site, const std::string& configuration);

}  // namespace cuweld::migrate
