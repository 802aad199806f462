// The bodies of SetDeqScale and CastDequant.
#include "aicsim/vector/dequantize.h"

#include "ascendc/vector/lanewise_call.h"

namespace aicsim::api {
namespace {

template <class Form>
void set_register(Form value) {
  begin_scalar_call("SetDeqScale");
  registers().dequant.value = value;
}

template <class Form>
Form from_register(std::string_view api, std::string_view form) {
  const auto* value = std::get_if<Form>(&registers().dequant.value);
  if (value != nullptr) return *value;
  report_error(FindingKind::Uninitialized, fmt::format("this {} needs SetDeqScale({}) before it", api, form));
  if constexpr (std::is_same_v<Form, Address>) return {.space = Space::Ub};
  return {};
}

constexpr uint32_t kEveryLane = (1U << Quantize::kBlockLanes) - 1;

// The offset has 9 bits, and may be given as a signed or as an unsigned number.
void check_deq_offset(int16_t offset) {
  if (offset >= -256 && offset < 512) return;
  warn(FindingKind::InvalidArgument,
       fmt::format("offset of SetDeqScale is {}, but only its low 9 bits count", offset),
       "keep it within -256 to 255");
}

void check_sign_mode(std::string_view api, DType type) {
  const bool is_signed = type == DType::Int8;
  if (registers().dequant.signed_lanes == (is_signed ? kEveryLane : 0)) return;
  warn(FindingKind::InvalidArgument,
       fmt::format("dst of {} holds {}, but SetDeqScale was given signMode = {}", api, name_of(type),
                   !is_signed),
       "int8_t goes with signMode = true, and uint8_t with false");
}

}  // namespace

void set_deq_scale(half scale) { set_register(scale); }

void set_deq_scale(float scale, int16_t offset, bool is_signed) {
  set_register(Quantization{scale, offset, is_signed});
  check_deq_offset(offset);
  registers().dequant.signed_lanes = is_signed ? kEveryLane : 0;
}

void set_deq_scale(const LocalView& table, const AscendC::VdeqInfo& info) {
  const Address address = ub_address("SetDeqScale", "vdeq", table);
  set_register(address);
  uint32_t& signed_lanes = registers().dequant.signed_lanes;
  signed_lanes = 0;
  for (int64_t lane = 0; lane < Quantize::kBlockLanes; ++lane) {
    check_deq_offset(info.vdeqOffset[lane]);
    if (info.vdeqSignMode[lane]) signed_lanes |= 1U << lane;
    const uint64_t word =
        Quantization{info.vdeqScale[lane], info.vdeqOffset[lane], info.vdeqSignMode[lane]}.word();
    core().port.store(address + Bytes{sizeof(word)} * lane, std::as_bytes(std::span(&word, 1)),
                      ScalarOrdering::Always);
  }
}

uint64_t dequantization_scale(std::string_view api) { return from_register<half>(api, "half scale").bits; }

void cast_dequant(const LocalView& dst, const LaneSource& src, const LaneLayout& layout, bool by_lane,
                  bool second_half) {
  constexpr std::string_view kApi = "CastDequant";
  require_api(kApi, {src.view.type, dst.type});
  Lanewise shape = lanewise_instr(kApi, LaneOp::Dequantize, dst, src, {}, layout);
  if (dst.type == DType::Half) {
    shape.scalar = dequantization_scale(kApi);
    return core().port.issue(shape);
  }
  Quantize instr{.lanes = shape.lanes, .dst = shape.dst, .src = shape.src[0]};
  if (layout.lanes.form == LaneRequest::Form::Count) instr.dst.repeat_stride = instr.src.repeat_stride;
  if (second_half) instr.dst.address.offset += Quantize::kBlockLanes;
  if (by_lane) {
    instr.table = from_register<Address>(kApi, "vdeq, vdeqInfo");
  } else {
    instr.word = from_register<Quantization>(kApi, "scale, offset, signMode").word();
  }
  check_sign_mode(kApi, dst.type);
  core().port.issue(instr);
}

}  // namespace aicsim::api
