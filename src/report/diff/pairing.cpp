#include "report/diff/pairing.h"

#include <map>

namespace aicsim {

Pairing::Pairing(size_t old_count, size_t new_count) : is_taken_(old_count), partners_(new_count) {}

void Pairing::pair_by(const Key& key) {
  std::multimap<std::string, size_t> single;
  for (size_t i = 0; i < is_taken_.size(); ++i) {
    if (const auto text = is_taken_[i] ? std::nullopt : key(Side::Old, i)) single.emplace(*text, i);
  }
  for (size_t i = 0; i < partners_.size(); ++i) {
    const auto text = partners_[i] ? std::nullopt : key(Side::New, i);
    if (!text) continue;
    const auto found = single.lower_bound(*text);
    if (found == single.end() || found->first != *text) continue;
    partners_[i] = found->second;
    is_taken_[found->second] = true;
    single.erase(found);
  }
}

std::vector<Positions> Pairing::result() const {
  std::vector<Positions> all;
  all.reserve(partners_.size());
  for (size_t i = 0; i < partners_.size(); ++i) all.push_back({partners_[i], i});
  for (size_t i = 0; i < is_taken_.size(); ++i) {
    if (!is_taken_[i]) all.push_back({i, std::nullopt});
  }
  return all;
}

}  // namespace aicsim
