// Finds what the user calls a buffer, from the text of the calls that made it. A buffer that a helper sets
// up through a parameter, or returns, has the name that the helper's caller gives it:
//   void Init(TBuf<>& b) { pipe.InitBuffer(b, 256); }   Init(sums);           'sums'
//   void* raw(size_t n) { void* p; ...; return p; }      auto x = raw(1024);   'x'
// If the text leaves the name in doubt, the buffer gets none.
#pragma once

#include <map>

#include "analysis/names/source_code.h"
#include "diag/place.h"
#include "io/source_lines.h"

namespace aicsim {

class BufferNames {
 public:
  struct Origin {
    CallChain chain;
    std::vector<CallChain> others;  // the call chains of other live buffers from the same line
    bool is_host_code = false;
  };

  std::string name_of(const Origin& origin, SourceLines& source);

 private:
  std::map<std::string, SourceCode> files_;
};

}  // namespace aicsim
