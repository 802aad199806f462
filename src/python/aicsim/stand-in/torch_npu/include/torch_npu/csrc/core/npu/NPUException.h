// Part of aicsim's stand-in for torch_npu, which is not Huawei's: checks of ACL's results, and the error
// codes that extensions append to the message of a TORCH_CHECK.
#pragma once

#include <c10/util/Exception.h>

#define NPU_CHECK_ERROR(call, ...)                                                     \
  do {                                                                                 \
    const int npu_status = (call);                                                     \
    TORCH_CHECK(npu_status == 0, #call " gave the error ", npu_status, ##__VA_ARGS__); \
  } while (false)

// The code, such as ErrCode::PARAM, is only quoted.
#define OPS_ERROR(code) " [" #code "]"
#define PTA_ERROR(code) " [" #code "]"
