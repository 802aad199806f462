// What the SIMT workloads share. They take their sizes as arguments, such as `blocks=64`, so that the rows of
// a family share one compilation.
#pragma once

#include <map>
#include <string>

#include "../host.h"
#include "simt_api/asc_simt.h"

constexpr uint32_t kMostThreads = 2048;
constexpr uint32_t kCores = 64;

class Settings {
 public:
  Settings(int argc, char** argv) {
    for (int i = 1; i < argc; ++i) {
      const std::string word = argv[i];
      const size_t sign = word.find('=');
      require(sign != std::string::npos, "an argument must be NAME=NUMBER");
      values_[word.substr(0, sign)] = std::stoul(word.substr(sign + 1));
    }
  }

  uint32_t operator[](const std::string& name) const {
    require(values_.count(name) != 0, ("the argument " + name + "=NUMBER is missing").c_str());
    return values_.at(name);
  }
  bool has(const std::string& name) const { return values_.count(name) != 0; }

 private:
  std::map<std::string, uint32_t> values_;
};

template <class T>
T* elements(const Array<T>& array) {
  return reinterpret_cast<T*>(array.address);
}

// A thread's first element, and the distance to its next, if the grid's threads take the elements in turn.
__simt_callee__ inline uint32_t rank_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }
__simt_callee__ inline uint32_t grid_size() { return gridDim.x * blockDim.x; }
