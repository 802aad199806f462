// DumpTensor, DumpAccChkPoint and asc_dump, in the layout that the vendor's manual shows:
//
//   DumpTensor: desc=5, addr=0x40, data_type=float16, position=UB, dump_size=4
//   [1.000000, 2.000000, 3.000000, 4.000000]
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "aicsim/debug/debug.h"
#include "ascendc/core/checks.h"
#include "ascendc/debug/printing.h"
#include "ascendc/sync/events.h"
#include "numeric/element.h"

namespace aicsim::api {
namespace {

constexpr size_t kValuesPerLine = 31;
constexpr int64_t kMostValues = 1 << 24;
constexpr uintptr_t kBeyondOnChipOffsets = 1 << 24;

// The Fixpipe buffer keeps only the defined fields of a quantisation parameter, and the top 19 bits of a ReLU
// slope, so a dump of it shows the other bits as 0.
constexpr uint64_t kKeptOfQuantWord = 0x0000'7FE0'FFFF'E0FF;
constexpr uint64_t kKeptOfReluWord = 0xFFFF'E000;

uint64_t kept_bits(Space space, DType type) {
  if (space != Space::FixpipeBuffer || bits_of(type) < 32) return ~uint64_t{0};
  return bits_of(type) == 64 ? kKeptOfQuantWord : kKeptOfReluWord;
}

std::string_view dumped_position(Space space) {
  if (space == Space::BiasTable) return "BIAS";
  return space == Space::FixpipeBuffer ? "FIXBUF" : name_of(space);
}

std::string type_name(DType type) {
  if (type == DType::Half) return "float16";
  if (type == DType::Float) return "float32";
  std::string_view name = name_of(type);
  if (name.ends_with("_t")) name.remove_suffix(2);
  return std::string(name);
}

std::string value_text(DType type, uint64_t bits) {
  if (is_floating(type)) return fmt::format("{:f}", to_double(type, bits));
  return is_signed_integer(type) ? fmt::to_string(to_integer(type, bits)) : fmt::to_string(bits);
}

std::string flat_layout(const std::vector<std::string>& values) {
  std::string text = "[";
  for (size_t i = 0; i < values.size(); ++i) {
    if (i > 0) text += i % kValuesPerLine == 0 ? ",\n" : ", ";
    text += values[i];
  }
  return text + "]\n";
}

// Prints nested brackets, with one row of the last dimension on each line. Values beyond the shape are left
// out, and missing ones are dashes.
std::string shaped_layout(const std::vector<std::string>& values, std::span<const uint32_t> sizes) {
  std::vector<size_t> spans;  // Each level of brackets holds this many values, the innermost first.
  size_t total = 1;
  for (size_t dim = sizes.size(); dim-- > 0;) {
    total *= sizes[dim];
    require_range("DumpTensor", "the size of shapeInfo", static_cast<int64_t>(total), 1, kMostValues);
    spans.push_back(total);
  }
  const auto levels_at = [&](size_t index) {
    return static_cast<size_t>(std::ranges::count_if(spans, [&](size_t span) { return index % span == 0; }));
  };

  std::string text;
  if (total != values.size()) {
    text = fmt::format("shape is [{}], dumpSize is {}, {}.\n", fmt::join(sizes, ", "), values.size(),
                       total < values.size() ? "dumpSize is greater than shapeSize" : "data is not enough");
  }
  for (size_t i = 0; i < total; ++i) {
    if (i > 0) text += levels_at(i) > 0 ? ",\n" : ",";
    text.append(levels_at(i), '[').append(i < values.size() ? values[i] : "-").append(levels_at(i + 1), ']');
  }
  return text + "\n";
}

void dump(ApiRow api, Address address, DType type, uint32_t desc, uint32_t count,
          const AscendC::ShapeInfo* shape) {
  require_api(api, {type});
  require_that(type != DType::None, "{} prints numbers, not structs", api);
  require_range(api, "dumpSize", count, 0, kMostValues);
  if (!is_for_this_core(api, address.space)) return;

  barrier_all();
  std::vector<std::byte> bytes(divide_up(int64_t{count} * bits_of(type), 8));
  if (!bytes.empty()) core().port.load(address, bytes, ScalarOrdering::Always);
  std::vector<std::string> values(count);
  const uint64_t kept = kept_bits(address.space, type);
  for (uint32_t i = 0; i < count; ++i) values[i] = value_text(type, read_bits(type, bytes.data(), i) & kept);

  const size_t dims = shape != nullptr ? std::min<size_t>(shape->shapeDim, AscendC::K_MAX_DIM) : 0;
  print_in_order(fmt::format("DumpTensor: desc={}, addr={:#x}, data_type={}, position={}, dump_size={}\n{}",
                             desc, address.offset, type_name(type), dumped_position(address.space), count,
                             dims > 0 ? shaped_layout(values, {shape->shape, dims}) : flat_layout(values)));
}

}  // namespace

void dump_tensor(const char* api, const LocalView& tensor, uint32_t desc, uint32_t count,
                 const AscendC::ShapeInfo* shape) {
  dump(ApiRow::named(api), aligned_address(api, "tensor", tensor), tensor.type, desc, count, shape);
}

void dump_tensor(const char* api, const GlobalView& tensor, uint32_t desc, uint32_t count,
                 const AscendC::ShapeInfo* shape) {
  dump(ApiRow::named(api), gm_address(api, "tensor", tensor), tensor.type, desc, count, shape);
}

void dump_pointer(AscendC::Hardware memory, const void* pointer, DType type, uint32_t desc, uint32_t count) {
  using AscendC::Hardware;
  constexpr std::string_view kApi = "asc_dump";
  Address address = core().port.address_of(pointer);
  // A small value is an on-chip offset, not a pointer. GetPhyAddr returns one for a memory that this core
  // lacks, and a kernel may cast one to a pointer itself.
  const auto value = reinterpret_cast<uintptr_t>(pointer);
  const bool is_offset = value < kBeyondOnChipOffsets;
  if (memory == Hardware::MAX) {
    if (is_offset && in_mix_kernel()) return;
  } else {
    const Space space = memory == Hardware::GM   ? Space::Gm
                        : memory == Hardware::UB ? Space::Ub
                        : memory == Hardware::L1 ? Space::L1
                                                 : Space::L0c;
    if (is_offset && space != Space::Gm) address = {.space = space, .offset = static_cast<int64_t>(value)};
    if (address.space != space) {
      fail(FindingKind::InvalidArgument, "this form of {} prints {}, but input is {}", kApi, name_of(space),
           to_string(address));
    }
  }
  dump(kApi, address, type, desc, count, nullptr);
}

}  // namespace aicsim::api
