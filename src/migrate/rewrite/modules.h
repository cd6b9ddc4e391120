#pragma once

#include "migrate/rewrite/job.h"

namespace cuweld::migrate {

// FindCUDA numbers a directory's calls of cuda_compile() and its kin, and names PTX, cubin and
// fatbin files by that. This is the code that counts a site's call, if the numbers are not fixed.
Code count_call(const Job& job, const Site& site);

}  // namespace cuweld::migrate
