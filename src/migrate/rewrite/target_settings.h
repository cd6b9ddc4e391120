// The pieces of CMake code that the translations of all the compile macros share.
#pragma once

#include <string>

#include "migrate/rewrite/context.h"
#include "migrate/rewrite/flag_lists.h"

namespace cuweld::migrate {

// The properties and options that make a plain target compile its CUDA files as the macro did.
// `target` is the name as it is to be written.
Code target_settings(const Context& ctx, const CompileMacro& macro, const std::string& target,
                     Code properties = {});

// A reference to the renamed flag list of a build type, or nothing if the macro has no use for it.
// Here and in options_of(), an empty build type selects the flags that are common to all.
Flags flag_list_of(const Context& ctx, const CompileMacro& macro, const std::string& build_type);

// The flags after the macro's OPTIONS.
Flags options_of(const Context& ctx, const CompileMacro& macro, const std::string& build_type);

// The macro's sources as they are to be written. Code that must run first is appended to `code`.
std::string sources_of(const Context& ctx, const CompileMacro& macro, Code& code);

// The code, if any is needed, that sets LANGUAGE CUDA on sources with CUDA_SOURCE_PROPERTY_FORMAT.
Code set_source_languages(const Context& ctx, const std::string& sources);

// The list that replaces cuda_include_directories(), or an empty string if none is needed.
std::string include_list(const Context& ctx);

// FindCUDA numbers the calls of cuda_compile() and its variants in each directory, and puts that
// number into the names of PTX, cubin and fatbin files. If the numbers may differ from the traced
// ones, this is the code that counts the macro's call in cuda_count.
Code count_call(const Context& ctx, const CompileMacro& macro);

}  // namespace cuweld::migrate
