// Answering an unchanged compile with no compiler started. The key is the command and the source's
// text. Its entry lists the last few compiles, each with the evidence on which it stands.
#pragma once

#include <optional>
#include <vector>

#include "launcher/compile/evidence.h"
#include "launcher/compile/job.h"
#include "launcher/ledger.h"

namespace cuweld::launcher {

// What a product depends on, beyond the command and the evidence.
struct Ties {
  Anchors to_place = 0;    // The folders whose paths it holds.
  bool to_locale = false;  // It has diagnostics.

  static auto fields(auto& self) { return std::tie(self.to_place, self.to_locale); }
};

// Objects are entries of their own, named by their content.
cache::Key key_of_object(std::string_view object);

class DirectPath {
 public:
  DirectPath(const Job& job, Ledger& ledger);

  std::optional<Product> find();
  void keep(const Product& product, std::vector<Evidence> evidence, Ties ties);

 private:
  cache::Key digest_of(const Ties& ties) const;
  std::optional<Product> product_of(const std::string& variant_bytes) const;

  const Job& job_;
  Ledger& ledger_;
  cache::Key key_;
  Anchors named_by_command_ = 0;
  std::vector<std::string> variants_;  // Newest first, and decoded only as far as need be.
};

}  // namespace cuweld::launcher
