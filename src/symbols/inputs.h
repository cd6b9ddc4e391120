// The input files of a device link, read the way nvlink reads them.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "binary/module.h"
#include "os/mapped_file.h"

namespace cuweld::symbols {

// The position of an object or a symbol in its list.
using Index = std::uint32_t;

// An object file, or an archive's member, that was compiled with -rdc.
struct Object {
  std::string path;
  std::string_view member;
  std::string_view file;    // The bytes of the whole object.
  std::string_view fatbin;  // The bytes of its device code.
  std::string_view id;      // The <id> of __cudaRegisterLinkedBinary<id>.
  std::vector<binary::Image> images;

  // The kernels and variables, of any object, that its host code refers to. nvcc lists them in the
  // .nvHR* sections, as patterns in which `*` matches any text.
  std::vector<std::string_view> host_kernels;
  std::vector<std::string_view> host_variables;

  std::string name() const;  // "libsim.a(field.o)"
  bool has_lto_code() const;
};

class Inputs {
 public:
  // Reads objects and archives. nvlink takes every member of an archive. Throws os::Error for a
  // missing or malformed file, and for a thin archive.
  explicit Inputs(const std::vector<std::string>& files);

  std::vector<Object> objects;

  // The members of libcudadevrt.a, which nvlink takes only if they are needed.
  std::vector<Object> runtime;

  // Whether some object, such as a C++ one, does not list the kernels that its host code refers to.
  // nvlink then keeps every kernel.
  bool has_unlisted_host_uses = false;

  // An input is irregular if nvlink may treat it differently from one source file compiled with
  // -rdc. These are a description of the first such input, or empty, and the bytes of all of them.
  std::string irregular_input;
  std::vector<std::string_view> irregular_files;

 private:
  void read_file(const std::string& path, std::string_view bytes);
  void read_object(Object object, std::vector<Object>& list);
  void note_irregular(const Object& object, std::string_view what);

  std::deque<os::MappedFile> mapped_;
  std::vector<std::string_view> linked_ids_;  // Module ids that an earlier device link has taken.
};

}  // namespace cuweld::symbols
