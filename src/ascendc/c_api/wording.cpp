#include "ascendc/c_api/wording.h"

#include <algorithm>
#include <cctype>

#include "ascendc/core/core_context.h"

namespace aicsim::api::c_api {
namespace {

struct Speaker {
  std::string_view call;
  bool rewords = false;
  bool has_called = false;
};

struct Term {
  std::string_view cpp;
  std::string_view c;
};

// The calls that a message may refer to, and the parameters whose name is the same in all calls of the C API.
// Of two terms that start alike, the longer comes first.
// clang-format off
constexpr Term kTerms[]{
    {"DataCopyPad", "the _align form"}, {"DisableDmaAtomic", "asc_set_atomic_none"},
    {"GetSaturationFlag or GetCtrlSpr", "asc_get_ctrl"}, {"Mutex::Lock", "asc_lock"},
    {"Mutex::Unlock", "asc_unlock"}, {"ResetLoopModePara", "the setter of the loop sizes with 1 and 1"},
    {"SetVectorMask or ResetMask", "asc_init or asc_set_vector_mask"},
    {"ResetMask", "asc_set_vector_mask with every bit set"}, {"SetAtomicAdd", "asc_set_atomic_add_*"},
    {"SetDeqScale", "asc_set_deq_scale"}, {"pass them as cbufWorkspace", "copy them with asc_copy_l12fb and call asc_set_l0c2gm_config"},
    {"SetFixPipeConfig", "asc_set_l0c2gm_config"},
    {"SetFixpipeNz2ndFlag", "asc_set_l0c_copy_params"},
    {"SetFixpipePreQuantFlag", "asc_set_l0c_copy_prequant"}, {"SetFmatrix", "asc_set_l13d_fmatrix"},
    {"SetHF32Mode(HF32Mode::DISABLE)", "asc_set_fp32_mode"}, {"SetLoadDataBoundary", "asc_set_l13d_size"},
    {"SetLoadDataPaddingValue", "asc_set_l13d_padding"}, {"SetLoadDataRepeat", "asc_set_l13d_rpt"},
    {"SetLoopModePara", "the loops"}, {"SetMaskNorm", "asc_set_mask_norm"},
    {"SetPadValue", "asc_set_copy_pad_val"}, {"SetStoreAtomicConfig", "asc_set_store_atomic_config_v1"},
    {"SetVectorMask", "asc_set_vector_mask"},
    {"ClearSpr<SpecialPurposeReg::AR>", "asc_clear_ar_spr"}, {"LoadUnAlignPre", "asc_loadunalign_pre"},
    {"LoadUnAlign and StoreUnAlign", "asc_load and asc_store"}, {"StoreUnAlignPost", "asc_storeunalign_post"},
    {"Squeeze with GatherMaskMode::STORE_REG", "asc_squeeze_with_status"}, {"a Squeeze", "a squeeze"},
    {"UnalignRegForLoad", "vector_load_unalign"}, {"UnalignRegForStore", "vector_store_unalign"}, {"baseAddr", "the address"},
    {"blockCount", "n_burst"}, {"blockLen", "len_burst"}, {"repeatTime", "repeat"}, {"repeatTimes", "repeat"},
    {"dstBlkStride", "dst_block_stride"}, {"srcBlkStride", "src_block_stride"},
    {"dstRepStride", "dst_repeat_stride"}, {"srcRepStride", "src_repeat_stride"},
    {"dstRepeatSize", "dst_repeat_stride"}, {"srcRepeatSize", "src_repeat_stride"},
    {"scalarValue", "value"}, {"srcOffset", "src_offset"}, {"src1Pattern", "src1"}, {"signMode", "sign_mode"},
    {"validBit", "valid_bit"}, {"ifExhaustedSuspension", "if_exhausted_suspension"}, {"eventID", "id"},
    {"flagId", "flag_id"}, {"leftPadding", "left_padding_num"}, {"rightPadding", "right_padding_num"},
    {"ndNum", "nd_num"}, {"nValue", "n_value"}, {"dValue", "d_value"}, {"mStep", "m_step"}, {"kStep", "k_step"},
    {"yStep", "y_step"}, {"srcMx", "src"}, {"disableGemv", "disable_gemv"},
    {"dstGap", "dst_gap"}, {"dstFracGap", "dst_frac_gap"}, {"fm", "a_matrix"}, {"unitFlag", "unit_flag"},
    {"nSize", "n_size"}, {"mSize", "m_size"}, {"dstStride", "dst_stride"}, {"srcStride", "src_stride"},
    {"quantPre", "quant_pre"}, {"dualDstCtl", "dual_dst_ctl"}};
// clang-format on

constexpr std::string_view kRegisterScope = "Reg::";

bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool is_cpp_call(std::string_view word) {
  return std::ranges::any_of(kApiRowNames,
                             [&](std::string_view row) { return row.substr(0, row.find('.')) == word; });
}

// The running call takes the place of the C++ call that the text is about, and that is any but those which
// it only refers to. `call` is empty for a text that is about no call.
std::string translated(std::string_view text, std::string_view call) {
  std::string result;
  while (!text.empty()) {
    const std::string_view name = text.substr(text.starts_with(kRegisterScope) ? kRegisterScope.size() : 0);
    const size_t length =
        text.size() - static_cast<size_t>(name.end() - std::ranges::find_if_not(name, is_in_name));
    Term term{text.substr(0, std::max<size_t>(length, 1)), ""};
    const auto* listed = std::ranges::find_if(
        kTerms, [&](const Term& each) { return text.starts_with(each.cpp) && each.cpp.size() >= length; });
    const bool is_subject = result.empty() || result.ends_with(" of ");
    if (listed != std::end(kTerms)) term = *listed;
    if (!call.empty() && (term.c.empty() || is_subject) && is_cpp_call(text.substr(0, length))) term.c = call;
    result += term.c.empty() ? term.cpp : term.c;
    text.remove_prefix(term.cpp.size());
  }
  return result;
}

}  // namespace

void begin_call(std::string_view name) { core().state<Speaker>() = {name, true, true}; }
void end_call() { core().state<Speaker>() = {.has_called = true}; }
std::string_view running_call() { return core().state<Speaker>().call; }

void reword_from_now_on_if_used() {
  auto& speaker = core().state<Speaker>();
  speaker.rewords = speaker.has_called;
}

Finding reworded(Finding finding) {
  const auto& speaker = core().state<Speaker>();
  if (!speaker.rewords) return finding;
  finding.message = translated(finding.message, speaker.call);
  finding.fix = translated(finding.fix, "");
  return finding;
}

}  // namespace aicsim::api::c_api
