#include "symbols/inputs.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "binary/archive.h"
#include "binary/bytes.h"
#include "binary/elf.h"
#include "binary/fatbin_sections.h"
#include "os/text.h"

namespace cuweld::symbols {
namespace {

// nvlink looks at the suffix too. For example, it ignores any file that ends in .so.
bool suffix_matches_content(std::string_view path, std::string_view bytes) {
  if (binary::is_archive(bytes)) return path.ends_with(".a");
  if (!binary::Elf::matches(bytes) || binary::Elf::is_cubin(bytes)) return true;
  if (binary::Elf(bytes).type() != binary::Elf::type_relocatable) return path.ends_with(".so");
  return path.ends_with(".o") || path.ends_with(".obj");
}

}  // namespace

std::string Object::name() const { return binary::member_path(path, member); }

bool Object::has_lto_code() const {
  return std::ranges::count(images, binary::Code::lto, &binary::Image::code) > 0;
}

Inputs::Inputs(const std::vector<std::string>& files) {
  std::set<std::filesystem::path> archives;
  for (const std::string& path : files) {
    const std::string_view bytes = mapped_.emplace_back(path).bytes();
    // nvlink reads an archive once, however often it is named.
    if (!binary::is_archive(bytes) || archives.insert(std::filesystem::canonical(path)).second) {
      binary::with_file_name(path, [&] { read_file(path, bytes); });
    }
  }
  const std::set<std::string_view> linked(linked_ids_.begin(), linked_ids_.end());
  std::set<std::string_view> ids;
  for (const Object& object : runtime) {
    if (linked.contains(object.id)) note_irregular(object, "has been device-linked already");
  }
  for (const Object& object : objects) {
    if (linked.contains(object.id)) note_irregular(object, "has been device-linked already");
    if (!ids.insert(object.id).second)
      note_irregular(object, "has the module id of another object");
  }
}

void Inputs::read_file(const std::string& path, std::string_view bytes) {
  if (binary::is_thin_archive(bytes)) throw binary::UnsupportedError("it is a thin archive");
  if (!suffix_matches_content(path, bytes)) {
    note_irregular({.path = path, .file = bytes}, "has the suffix of another kind of file");
  }
  if (!binary::is_archive(bytes)) return read_object({.path = path, .file = bytes}, objects);
  const bool is_runtime = std::filesystem::path(path).filename() == "libcudadevrt.a";
  if (is_runtime && !runtime.empty()) {
    return note_irregular({.path = path, .file = bytes}, "is a second device runtime");
  }
  for (const binary::ArchiveMember& member : binary::archive_members(bytes)) {
    read_object({path, member.name, member.bytes}, is_runtime ? runtime : objects);
  }
}

void Inputs::read_object(Object object, std::vector<Object>& list) {
  const std::unique_ptr<binary::HostFile> host = binary::read_elf_host(object.file);
  if (!host) return note_irregular(object, "is not an ELF object");
  if (host->kind() != binary::Kind::object) {
    if (!object.member.empty()) note_irregular(object, "is not an object");
    return;
  }

  bool lists_references = false;
  std::vector<std::string_view> ids;
  for (const auto& [name, bytes] : host->sections()) {
    if (name == "__nv_relfatbin") object.fatbin = bytes;
    if (name == "__nv_module_id") binary::append_strings(bytes, ids);
    if (!name.starts_with(".nvHR")) continue;
    lists_references = true;
    binary::append_strings(
        bytes, name.starts_with(".nvHRK") ? object.host_kernels : object.host_variables);
  }
  has_unlisted_host_uses |= !lists_references;
  for (const std::string_view id : ids) {
    if (id.starts_with("def ")) linked_ids_.push_back(id.substr(4));
  }
  if (object.fatbin.empty() && !lists_references) return;

  binary::FatbinSections sections = binary::read_fatbin_sections(*host);
  const bool is_plain = sections.modules.size() == 1 && ids.size() == 1 && !object.fatbin.empty() &&
                        std::ranges::all_of(ids[0], os::is_name_character);
  if (!is_plain) return note_irregular(object, "is not one relocatable source file");
  object.id = ids[0];
  object.images = std::move(sections.modules[0].images);
  list.push_back(std::move(object));
}

void Inputs::note_irregular(const Object& object, std::string_view what) {
  if (irregular_input.empty()) irregular_input = fmt::format("{} {}", object.name(), what);
  irregular_files.push_back(object.file);
}

}  // namespace cuweld::symbols
