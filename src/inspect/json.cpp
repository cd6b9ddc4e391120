// The reports of `cuweld inspect` as JSON.

#include <nlohmann/json.hpp>

#include "binary/symbols.h"
#include "inspect/enum_names.h"
#include "inspect/output.h"

namespace cuweld::inspect {
namespace {

using Json = nlohmann::ordered_json;

// Streams one JSON document, with one value on each line, so that a long list is never held in
// memory. A key usage no escaping, and is empty for a value that is not inside an object.
class JsonWriter {
 public:
  explicit JsonWriter(std::FILE* stream) : stream_(stream) {}

  void open(std::string_view key, char bracket) {
    write_line(key, {&bracket, 1});
    closers_ += bracket == '{' ? '}' : ']';
    is_first_ = true;
  }

  void add(std::string_view key, const Json& value) {
    // Symbols and paths need not be valid UTF-8.
    write_line(key, value.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  void close() {
    std::string text = is_first_ ? "" : '\n' + std::string(2 * (closers_.size() - 1), ' ');
    text += closers_.back();
    closers_.pop_back();
    if (closers_.empty()) text += '\n';
    std::fputs(text.c_str(), stream_);
    is_first_ = false;
  }

 private:
  void write_line(std::string_view key, std::string_view text) {
    std::string start = closers_.empty() ? "" : is_first_ ? "\n" : ",\n";
    start.append(2 * closers_.size(), ' ');
    if (!key.empty()) start.append("\"").append(key).append("\": ");
    std::fputs(start.c_str(), stream_);
    std::fwrite(text.data(), 1, text.size(), stream_);
    is_first_ = false;
  }

  std::FILE* stream_;
  std::string closers_;   // One for each open bracket.
  bool is_first_ = true;  // Whether nothing has followed the last opening bracket.
};

Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json or_null(const std::optional<arch::Version>& version) {
  return version ? Json(version->text()) : Json();
}

Json describe(const std::string& text) { return text; }

Json describe(const std::vector<arch::Architecture>& gpus) {
  Json names = Json::array();
  for (const arch::Architecture gpu : gpus) names.push_back(gpu.real_name());
  return names;
}

Json describe(const TargetTotals& totals) {
  return {{"target", totals.target},
          {"images", totals.images},
          {"size", totals.size},
          {"stored_size", totals.stored}};
}

// There can be a hundred thousand of these, and assigning is faster than a braced list.
Json describe(const binary::Kernel& kernel) {
  Json entry;
  entry["name"] = binary::demangle(kernel.name);
  entry["symbol"] = kernel.name;
  entry["size"] = kernel.size;
  Json& resources = entry["resources"];
  if (const std::optional<binary::Resources>& usage = kernel.resources) {
    resources["registers"] = usage->registers;
    resources["stack"] = usage->stack ? Json(*usage->stack) : Json();
    resources["shared"] = usage->shared;
    resources["local"] = usage->local;
    resources["constant"] = usage->constant;
    resources["module_constant"] = usage->module_constant;
  }
  return entry;
}

Json describe(const KernelInImage& entry) {
  Json kernel = describe(entry.kernel);
  kernel["module"] = entry.image->module;
  kernel["target"] = entry.image->target();
  return kernel;
}

Json describe(const binary::DeviceSymbol& symbol) {
  return {{"name", binary::demangle(symbol.name)},
          {"symbol", symbol.name},
          {"kind", name_of(symbol.kind)},
          {"binding", name_of(symbol.binding)},
          {"size", symbol.size}};
}

Json describe(const GpuReport& gpu_report) {
  const binary::GpuVerdict& verdict = gpu_report.verdict;
  return {{"architecture", gpu_report.gpu.architecture.real_name()},
          {"name", or_null(gpu_report.gpu.name)},
          {"runs", name_of(verdict.runs)},
          {"modules", verdict.modules},
          {"failing_modules", verdict.failing},
          {"ptx_version", or_null(verdict.ptx)},
          {"oldest_driver", or_null(gpu_report.driver)},
          {"cause", or_null(gpu_report.failure.cause)},
          {"help", or_null(gpu_report.failure.help)}};
}

template <typename Item>
void write_list(JsonWriter& out, std::string_view key, const std::vector<Item>& items) {
  out.open(key, '[');
  for (const Item& item : items) out.add({}, describe(item));
  out.close();
}

void write_overview(JsonWriter& out, const Overview& overview) {
  const binary::SupportedGpus& gpus = overview.supported_gpus;
  out.open("overview", '{');
  out.add("has_device_code", gpus.has_device_code);
  out.add("device_size", overview.device_bytes);
  out.add("runs", {{"native", describe(gpus.natively)},
                   {"jit", describe(gpus.by_jit)},
                   {"in_part", describe(gpus.in_part)},
                   {"future_gpus", gpus.future_gpus}});
  write_list(out, "targets", overview.targets);
  write_list(out, "kernels", overview.kernels);
  write_list(out, "missing", overview.missing);
  out.close();
}

void write_images(JsonWriter& out, const binary::Binary& file) {
  out.open("images", '[');
  for (const binary::Module& module : file.modules()) {
    for (const binary::Image& image : module.images) {
      out.add({}, {{"module", image.module},
                   {"linkage", name_of(module.linkage)},
                   {"code", name_of(image.code)},
                   {"target", image.target()},
                   {"version", image.version.text()},
                   {"size", image.size},
                   {"stored_size", image.stored.size()},
                   {"compression", name_of(image.compression)},
                   {"member", or_null(module.member)},
                   {"source", or_null(image.source)},
                   {"options", or_null(image.options)}});
    }
  }
  out.close();
}

void write_symbols(JsonWriter& out, const Symbols& symbols, std::size_t unread_modules) {
  out.open("symbols", '{');
  write_list(out, "defined", symbols.defined);
  write_list(out, "missing", symbols.missing);
  write_list(out, "exports", symbols.exports);
  out.add("unread_modules", unread_modules);
  out.close();
}

void write_report(JsonWriter& out, const Report& report) {
  const binary::Binary& file = report.file;
  out.open({}, '{');
  out.add("path", file.path().string());
  out.add("format", name_of(file.format()));
  out.add("kind", name_of(file.kind()));
  out.add("python_module", report.python_module);
  out.add("size", file.size());
  out.add("modules", file.modules().size());
  out.add("relocatable", file.relocatable());
  out.add("device_linked", file.device_linked());
  out.add("runtime", name_of(report.runtime));
  out.add("needed_libraries", report.needed_libraries);
  if (const std::optional<DataFatbins>& found = report.data_fatbins) {
    out.add("data_fatbins", {{"count", found->count}, {"size", found->size}});
  }
  if (report.overview) write_overview(out, *report.overview);
  if (report.images) write_images(out, file);
  if (report.kernels) write_list(out, "kernels", *report.kernels);
  if (report.symbols) write_symbols(out, *report.symbols, report.unread_modules);
  if (!report.gpus.empty()) write_list(out, "gpus", report.gpus);
  out.close();
}

}  // namespace

void write_json(std::FILE* stream, std::span<const Report> reports) {
  JsonWriter out(stream);
  out.open({}, '{');
  out.open("files", '[');
  for (const Report& report : reports) write_report(out, report);
  out.close();
  out.close();
}

}  // namespace cuweld::inspect
