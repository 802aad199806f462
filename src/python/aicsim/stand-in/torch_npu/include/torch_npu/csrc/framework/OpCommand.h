// Part of aicsim's stand-in for torch_npu, which is not Huawei's. An extension hands the code that launches
// its kernel to an OpCommand, to be run in order with PyTorch's operators. The stand-in runs it at once.
#pragma once

#include <functional>
#include <string>

#include "torch_npu/csrc/core/npu/NPUCachingAllocator.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"
#include "torch_npu/csrc/framework/utils/OpPreparation.h"

namespace at_npu::native {

class OpCommand {
 public:
  using Handler = std::function<int()>;

  OpCommand& Name(const std::string& name) {
    name_ = name;
    return *this;
  }

  OpCommand& SetCustomHandler(Handler handler) {
    handler_ = std::move(handler);
    return *this;
  }

  void Run() {
    TORCH_CHECK_NOT_IMPLEMENTED(handler_, "aicsim's stand-in for torch_npu lacks the vendor's operator ",
                                name_);
    RunOpApi(name_, handler_);
  }

  static void RunOpApi(const std::string& name, const Handler& handler, bool waits = false) {
    const int status = handler();
    TORCH_CHECK(status == 0, name, " failed with status ", status);
    if (waits) c10_npu::getCurrentNPUStream().synchronize();
  }

  static void RunOpApiV2(const std::string& name, const Handler& handler, bool waits = false) {
    RunOpApi(name, handler, waits);
  }

 private:
  std::string name_;
  Handler handler_;
};

}  // namespace at_npu::native
