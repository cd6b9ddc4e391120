#include "project/value.h"

#include "os/text.h"

namespace cuweld::project {

bool is_true(std::string_view constant) {
  const std::string upper = os::upper_case(std::string(constant));
  return !os::is_one_of(upper, {"", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"}) &&
         !upper.ends_with("-NOTFOUND");
}

void Value::append(const std::vector<Word>& elements, const Call* call) {
  for (const Word& word : elements) {
    for (std::string& element : split_list(word.text)) {
      if (!text.empty()) text += ';';
      text += element;
      words.push_back({std::move(element), word.call, word.argument});
    }
  }
  set_by = call;
}

const Value* find(const Properties& properties, std::string_view name) {
  const auto found = properties.find(name);
  return found == properties.end() ? nullptr : &found->second;
}

}  // namespace cuweld::project
