// Many calls take a config by reference as a template argument, such as the FixpipeConfig of Fixpipe.
#pragma once

namespace aicsim::api {

// A call of this is a constant expression only if its argument is one.
template <class Config>
constexpr bool is_constant_config(Config /*copy*/) {
  return true;
}

template <const auto& config, bool = is_constant_config(config)>
constexpr auto copy_config(int /*preferred*/) {
  constexpr auto kValue = config;
  return kValue;
}

template <const auto& config>
constexpr auto copy_config(long /*fallback*/) {
  return config;
}

// Copies `config`, while compiling if it is constexpr. Use the copy at run time, never `config` itself: if
// the config is a static local of a template, clang may bind the reference to a twin that holds only zeros.
template <const auto& config>
constexpr auto config_value() {
  return copy_config<config>(0);
}

}  // namespace aicsim::api
