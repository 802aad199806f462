// Many calls take a config by reference as a template argument, such as the FixpipeConfig of Fixpipe.
#pragma once

namespace aicsim::api {

// Copies `config` while compiling. Pass the copy to a function, never `config` itself: if the config is a
// static local of a template, clang may bind the reference to a twin that holds only zeros.
template <const auto& config>
constexpr auto config_value() {
  constexpr auto kValue = config;
  return kValue;
}

}  // namespace aicsim::api
