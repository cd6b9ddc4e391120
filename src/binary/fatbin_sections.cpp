// Each CUDA object adds to these sections, which the host linker joins in the order of its inputs:
//
//   .nv_fatbin         the fatbin of a whole-program file or of a device link
//   __nv_relfatbin     the fatbin of a relocatable file
//   .nvFatBinSegment   a wrapper that points to the fatbin; its version is 2 for a device link
//   __nv_module_id     a relocatable file's id, or "def <id>" for each input of a device link
//
// The toolkit's fatbinary_section.h declares the first three.

#include "binary/fatbin_sections.h"

#include <algorithm>
#include <set>

#include "binary/bytes.h"
#include "binary/fatbin.h"
#include "os/text.h"

namespace cuweld::binary {
namespace {

constexpr std::size_t wrapper_size = 24;
constexpr uint64_t link_wrapper_magic_and_version = 0x2'466243b1;

// A PE file cuts section names to eight characters.
bool is_named(const HostFile::Section& section, std::string_view name) {
  return section.name == name || section.name == name.substr(0, 8);
}

// GCC and Clang both leave the symbol names in an LTO object uncompressed, for the linker.
bool names_registration(std::string_view bytes) {
  return os::contains(bytes, "__cudaRegisterFatBinary") ||
         os::contains(bytes, "__cudaRegisterLinkedBinary");
}

bool is_cuda_gimple(const std::vector<HostFile::Section>& sections) {
  const auto symbols = std::ranges::find_if(
      sections, [](const auto& section) { return section.name.starts_with(".gnu.lto_.symtab"); });
  return symbols != sections.end() && names_registration(symbols->bytes);
}

// Returns the addresses of the fatbins that device links made.
std::set<const char*> find_links(const HostFile& file, std::size_t section_index,
                                 std::string_view wrappers) {
  std::vector<std::size_t> slots;
  for (std::size_t offset = 0; offset + wrapper_size <= wrappers.size(); offset += 8) {
    if (load<uint64_t>(wrappers, offset) == link_wrapper_magic_and_version) {
      slots.push_back(offset / 8 + 1);
    }
  }
  if (slots.empty()) return {};
  const std::vector<const char*> pointers = file.pointers(section_index);
  std::set<const char*> starts;
  for (const std::size_t slot : slots) {
    if (slot < pointers.size()) starts.insert(pointers[slot]);
  }
  return starts;
}

struct ModuleIds {
  std::vector<std::string_view> relocatable;
  std::vector<std::vector<std::string_view>> linked;  // One list for each run of "def <id>".
};

ModuleIds read_ids(std::string_view section) {
  std::vector<std::string_view> strings;
  append_strings(section, strings);
  ModuleIds ids;
  bool in_run = false;
  for (const std::string_view text : strings) {
    const bool is_link = text.starts_with("def ");
    if (is_link) {
      if (!in_run) ids.linked.emplace_back();
      ids.linked.back().push_back(text.substr(4));
    } else if (text != "__NV_MODULE_ID") {  // A whole-program file has this in place of an id.
      ids.relocatable.push_back(text);
    }
    in_run = is_link;
  }
  return ids;
}

std::vector<std::size_t> indices_of(const std::vector<Module>& modules, Linkage linkage) {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < modules.size(); ++index) {
    if (modules[index].linkage == linkage) indices.push_back(index);
  }
  return indices;
}

// Ids and fatbins come in the same order, so they can be paired whenever their counts agree.
void assign_ids(const ModuleIds& ids, FatbinSections& found) {
  const std::vector<std::size_t> relocatable = indices_of(found.modules, Linkage::relocatable);
  if (relocatable.size() == ids.relocatable.size()) {
    for (std::size_t index = 0; index < relocatable.size(); ++index) {
      found.modules[relocatable[index]].id = ids.relocatable[index];
    }
  }

  const std::vector<std::size_t> links = indices_of(found.modules, Linkage::linked);
  if (links.size() == ids.linked.size()) {
    for (std::size_t index = 0; index < links.size(); ++index) {
      found.device_links.push_back({{links[index]}, ids.linked[index]});
    }
  } else if (!links.empty()) {
    DeviceLinkIds& record = found.device_links.emplace_back(DeviceLinkIds{links});
    for (const auto& run : ids.linked) record.ids.insert(record.ids.end(), run.begin(), run.end());
  }
}

}  // namespace

FatbinSections read_fatbin_sections(const HostFile& file) {
  const std::vector<HostFile::Section> sections = file.sections();
  const auto first_named = [&](std::string_view name) {
    return std::ranges::find_if(
        sections, [&](const HostFile::Section& section) { return is_named(section, name); });
  };

  FatbinSections found;
  std::set<const char*> links;
  if (const auto wrappers = first_named(".nvFatBinSegment"); wrappers != sections.end()) {
    found.registers_modules = !wrappers->bytes.empty();
    links = find_links(file, wrappers - sections.begin(), wrappers->bytes);
  }

  std::vector<HostFile::Section> fatbin_sections;
  std::ranges::copy_if(
      sections, std::back_inserter(fatbin_sections), [](const HostFile::Section& section) {
        return !section.bytes.empty() &&
               (is_named(section, ".nv_fatbin") || is_named(section, "__nv_relfatbin"));
      });
  std::ranges::sort(fatbin_sections, {}, [](const auto& section) { return section.bytes.data(); });
  const char* end_of_last = nullptr;
  for (const HostFile::Section& section : fatbin_sections) {
    if (end_of_last != nullptr && section.bytes.data() < end_of_last) {
      throw MalformedError("two sections of device code overlap");
    }
    end_of_last = section.bytes.data() + section.bytes.size();
    found.sections.push_back(section.bytes);
    for (Fatbin& fatbin : read_fatbins(section.bytes)) {
      found.modules.push_back({
          .linkage = is_named(section, "__nv_relfatbin") ? Linkage::relocatable
                     : links.contains(fatbin.start)      ? Linkage::linked
                                                         : Linkage::whole_program,
          .images = std::move(fatbin.images),
      });
    }
  }

  const auto ids = first_named("__nv_module_id");
  assign_ids(read_ids(ids != sections.end() ? ids->bytes : ""), found);
  found.hidden_by_host_lto = fatbin_sections.empty() && is_cuda_gimple(sections);
  return found;
}

bool is_cuda_bitcode(std::string_view bytes) {
  return bytes.starts_with("BC\xc0\xde") && names_registration(bytes);
}

}  // namespace cuweld::binary
