#include "fuzz/json_mutator.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "io/files.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace aicsim::fuzz {
namespace {

// Not the product's kind, whose code counts its coverage and is slower for it.
using Tree = nlohmann::json;

void collect_values(Tree& value, std::vector<Tree*>& values) {
  values.push_back(&value);
  if (!value.is_structured()) return;
  for (Tree& item : value) collect_values(item, values);
}

class JsonMutator {
 public:
  JsonMutator(Tree& document, std::minstd_rand& random, const std::vector<std::string>& words)
      : random_(random), words_(words) {
    collect_values(document, values_);
  }

  void mutate() {
    Tree& value = *any_of(values_);
    if (value.is_structured() && !value.empty() && one_in(3)) {
      value.erase(std::next(value.begin(), static_cast<ptrdiff_t>(random_() % value.size())));
    } else if (value.is_object() && !one_in(8)) {
      Tree added = new_value();
      value[any_of(words_)] = std::move(added);
    } else if (value.is_array() && !one_in(8)) {
      value.push_back(value.empty() || one_in(2) ? new_value() : Tree(value.back()));
    } else if (value.is_string() && one_in(3)) {
      value = with_bytes_changed(value.get<std::string>());
    } else {
      value = new_value();
    }
  }

 private:
  bool one_in(unsigned chances) { return random_() % chances == 0; }

  template <class List>
  const typename List::value_type& any_of(const List& list) {
    return list[random_() % list.size()];
  }

  Tree new_value() {
    static const Tree edges = Tree::parse(
        R"([null, true, false, "", [], {}, [0, 1], 0, -1, 0.5, -0.0, 1e-320, 65520, 1e39, -1e308, 1e308,
            9223372036854775807, -9223372036854775808, 18446744073709551615, 9223372036854775808.0])");
    switch (random_() % 6) {
      case 0: return any_of(edges);
      case 1: return random_() % 5;
      case 2: return (int64_t{1} << random_() % 63) - static_cast<int64_t>(random_() % 2);
      case 3: return *any_of(values_);
      default: return any_of(words_);
    }
  }

  static std::string with_bytes_changed(std::string text) {
    const size_t size = text.size();
    text.resize(size + 32);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(text.data()), size, text.size()));
    return text;
  }

  std::minstd_rand& random_;
  const std::vector<std::string>& words_;
  std::vector<Tree*> values_;
};

}  // namespace

std::vector<std::string> words_of_schema(std::string_view name, std::vector<std::string> more) {
  Tree schema = Tree::parse(read_file(resource_folder() / "schemas" / name));
  std::vector<Tree*> values;
  collect_values(schema, values);
  for (const Tree* value : values) {
    if (!value->is_object()) continue;
    for (const Tree& choice : value->value("enum", Tree::array())) {
      if (choice.is_string()) more.push_back(choice);
    }
    const Tree properties = value->value("properties", Tree::object());
    for (const auto& property : properties.items()) more.push_back(property.key());
  }
  return more;
}

size_t mutate_json(uint8_t* data, size_t size, size_t capacity, unsigned seed,
                   const std::vector<std::string>& words) {
  std::minstd_rand random(seed);
  Tree document = Tree::parse(data, data + size, nullptr, /*allow_exceptions=*/false);
  if (document.is_discarded() || random() % 16 == 0) return LLVMFuzzerMutate(data, size, capacity);
  JsonMutator(document, random, words).mutate();
  const std::string text = document.dump(-1, ' ', false, Tree::error_handler_t::replace);
  if (text.size() > capacity) return size;
  std::ranges::copy(text, data);
  return text.size();
}

}  // namespace aicsim::fuzz
