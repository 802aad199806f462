// Changed at random, JSON text is rarely JSON any more. This changes the values of a document instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace aicsim::fuzz {

// `more`, and the keys and choices that a schema in schemas/ allows.
std::vector<std::string> words_of_schema(std::string_view name, std::vector<std::string> more);

// The body of LLVMFuzzerCustomMutator. New keys and strings come from `words`.
size_t mutate_json(uint8_t* data, size_t size, size_t capacity, unsigned seed,
                   const std::vector<std::string>& words);

}  // namespace aicsim::fuzz
