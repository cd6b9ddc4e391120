// The enumerators' names, in order of declaration. They appear in JSON, so they must not change.
#pragma once

#include <initializer_list>
#include <string_view>

#include "binary/contents.h"
#include "binary/gpu_support.h"

namespace cuweld::inspect {

template <typename Enum>
std::string_view enum_name(Enum value, std::initializer_list<std::string_view> names) {
  return names.begin()[static_cast<std::size_t>(value)];
}

inline std::string_view name_of(binary::Format format) {
  return enum_name(format,
                   {"elf", "coff", "pe", "archive", "thin-archive", "fatbin", "cubin", "ptx"});
}

inline std::string_view name_of(binary::Kind kind) {
  return enum_name(kind,
                   {"object", "static-library", "shared-library", "executable", "device-code"});
}

inline std::string_view name_of(binary::Runtime runtime) {
  return enum_name(runtime, {"unused", "unresolved", "static", "shared"});
}

inline std::string_view name_of(binary::Linkage linkage) {
  return enum_name(linkage, {"whole-program", "relocatable", "linked"});
}

inline std::string_view name_of(binary::Code code) {
  return enum_name(code, {"sass", "ptx", "lto"});
}

inline std::string_view name_of(binary::Compression compression) {
  return enum_name(compression, {"none", "lz4", "zstd"});
}

inline std::string_view name_of(binary::SymbolKind kind) {
  return enum_name(kind, {"kernel", "function", "global", "managed", "constant", "shared"});
}

inline std::string_view name_of(binary::Binding binding) {
  return enum_name(binding, {"local", "weak", "global"});
}

inline std::string_view name_of(binary::RunMode runs) {
  return enum_name(runs, {"native", "jit", "no"});
}

}  // namespace cuweld::inspect
