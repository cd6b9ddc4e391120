#include "launcher/link/material.h"

#include "binary/elf.h"
#include "binary/line_table.h"
#include "launcher/lto_meaning.h"
#include "nvcc/unsupported_command.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

std::vector<Libraries> libraries_of_each_link(Crew& crew) {
  std::vector<Libraries> libraries;
  for (const nvcc::NvlinkCommand& link : crew.plan().links) {
    libraries.push_back(find_libraries(link, crew));
    if (libraries.back().archives != libraries[0].archives) {
      throw nvcc::UnsupportedCommand("libraries that depend on the architecture");
    }
  }
  return libraries;
}

std::vector<std::string> with_archives(std::vector<std::string> files, const Libraries& libraries) {
  std::ranges::copy(libraries.archives, std::back_inserter(files));
  return files;
}

std::vector<std::optional<os::FileStatus>> stamps_of(const std::vector<std::string>& files) {
  std::vector<std::optional<os::FileStatus>> stamps;
  std::ranges::transform(files, std::back_inserter(stamps), os::file_status);
  return stamps;
}

}  // namespace

Material::Material(Crew& crew)
    : libraries(libraries_of_each_link(crew)),
      files(with_archives(crew.plan().links[0].files, libraries[0])),
      stamps(stamps_of(files)),
      inputs(files) {
  for (const symbols::Object& object : inputs.objects) {
    object_keys.push_back(key_of_device_code(object, crew.ledger()));
  }
  for (const symbols::Object& object : inputs.runtime) {
    runtime_key = cache::key_of(runtime_key, os::hash(object.file));
  }
}

bool Material::is_unchanged() const { return stamps == stamps_of(files); }

cache::Key Material::key() const {
  std::string parts = cache::encode(object_keys, runtime_key, inputs.has_silent_host_code);
  for (const symbols::Object& object : inputs.objects) {
    const std::string uses = cache::encode(object.host_kernels, object.host_variables);
    parts += cache::encode(object.member.empty(), os::replace_all(uses, object.id, "<id>"));
  }
  // Where each of those stands among the rest may count too.
  if (!inputs.oddity.empty()) parts += cache::encode(files, module_ids());
  for (const std::string_view bytes : inputs.odd_files) parts += cache::encode(os::hash(bytes));
  return os::hash(parts);
}

std::vector<std::string> Material::module_ids() const {
  std::vector<std::string> ids;
  for (const symbols::Object& object : inputs.objects) ids.emplace_back(object.id);
  return ids;
}

cache::Key key_of_sources(std::string_view cubin) {
  const binary::Elf elf(cubin);
  const binary::Elf::Section* const lines = elf.find(".debug_line");
  if (lines == nullptr) return {};
  std::string parts;
  for (const std::string& source : binary::files_in_line_table(elf.contents(*lines))) {
    const os::FileStatus stamp = os::file_status(source).value_or(os::FileStatus());
    parts += cache::encode(stamp.written, stamp.size);
  }
  return os::hash(parts);
}

}  // namespace cuweld::launcher
