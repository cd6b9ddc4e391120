#include "launcher/compile/direct.h"

#include "launcher/compile/rename.h"
#include "nvcc/unsupported_command.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

constexpr std::size_t most_variants = 8;

struct Variant {
  Ties ties;
  cache::Key tied_to;
  std::vector<Evidence> evidence;
  cache::Key object;
  Diagnostics said;
  std::vector<Header> headers;
  ModuleId module_id;
  std::int64_t cost = 0;

  static auto fields(auto& self) {
    return std::tie(self.ties, self.tied_to, self.evidence, self.object, self.said, self.headers,
                    self.module_id, self.cost);
  }
};

}  // namespace

cache::Key key_of_object(std::string_view object) {
  return cache::key_of("object", os::hash(object));
}

DirectPath::DirectPath(const Job& job, Ledger& ledger) : job_(job), ledger_(ledger) {
  const std::optional<std::string> source = os::try_read(job.command.source);
  if (!source) throw nvcc::UnsupportedCommand("a source that cannot be read");
  std::string command = cache::encode(job.roots.portable_path(job.nvcc[0]), job.settings);
  for (const nvcc::Option& option : job.command.options) {
    command += cache::encode(option.name,
                             option.is_path ? job.roots.portable_path(option.value) : option.value);
  }
  // Another checkout with this very command would use our files, where the evidence names its own.
  named_by_command_ = job.roots.anchors_in(command);
  key_ = cache::key_of("direct", key_version, command, os::hash(*source));
}

cache::Key DirectPath::digest_of(const Ties& ties) const {
  std::string bytes = cache::encode(job_.place(ties.to_place));
  if (ties.to_locale) bytes += cache::encode(job_.locale);
  return os::hash(bytes);
}

std::optional<Product> DirectPath::product_of(const std::string& variant_bytes) const {
  const Roots& roots = job_.roots;
  std::optional<Variant> variant = cache::decode<Variant>(variant_bytes);
  if (!variant || variant->tied_to != digest_of(variant->ties) ||
      !std::ranges::all_of(variant->evidence, [&](const Evidence& part) {
        return part.holds(roots, ledger_.local_store());
      })) {
    return std::nullopt;
  }
  std::optional<std::string> object = ledger_.find<std::string>(variant->object);
  if (!object) return std::nullopt;
  for (Header& header : variant->headers) header.path = roots.local_path(std::move(header.path));
  Product product{
      .object = std::move(*object),
      .said = {roots.local_text(variant->said.out), roots.local_text(variant->said.err)},
      .headers = std::move(variant->headers),
      .module_id = variant->module_id,
      .cost = variant->cost};
  return rename_for(job_, product, ledger_) ? std::optional(std::move(product)) : std::nullopt;
}

std::optional<Product> DirectPath::find() {
  std::optional<Product> product;
  ledger_.find_first<std::vector<std::string>>({key_}, [&](const auto& variants) {
    for (const std::string& variant : variants) {
      if (os::has(variants_, variant)) continue;
      product = product_of(variant);
      if (product) return true;
      variants_.push_back(variant);
    }
    return false;
  });
  return product;
}

void DirectPath::keep(const Product& product, std::vector<Evidence> evidence, Ties ties) {
  const Roots& roots = job_.roots;
  ties.to_place |= named_by_command_;
  ties.to_locale = !product.said.empty();
  Variant variant{
      .ties = ties,
      .tied_to = digest_of(ties),
      .evidence = std::move(evidence),
      .object = key_of_object(product.object),
      .said = {roots.portable_text(product.said.out), roots.portable_text(product.said.err)},
      .module_id = product.module_id,
      .cost = product.cost};
  if (job_.command.dependency_file) variant.headers = product.headers;
  for (Header& header : variant.headers) header.path = roots.portable_path(std::move(header.path));
  variants_.insert(variants_.begin(), cache::encode(variant));
  variants_.resize(std::min(variants_.size(), most_variants));
  ledger_.keep(key_, variants_);
}

}  // namespace cuweld::launcher
