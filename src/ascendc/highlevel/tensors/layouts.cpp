// The high-level Transpose and TransData. Both are built from TransDataTo5HD, which transposes a square of 16
// lines of 16 elements. Each line has its own address, so the lines may lie anywhere.
#include "aicsim/highlevel/layouts.h"

#include <fmt/ranges.h>

#include <array>

#include "ascendc/highlevel/size_functions.h"
#include "ascendc/highlevel/tensors/reshape.h"
#include "isa/transpose.h"

namespace aicsim::api::tensor_ops {
namespace {

using AscendC::DataFormat;
using AscendC::TransposeType;

constexpr int64_t kSquareSide = 16;
// The vendor's manual numbers the kinds of Transpose, and calls them scenes. Scenes 1 to 6 regroup attention
// heads, 7 transposes a matrix, and 13 to 16 swap any axes.
constexpr uint32_t kMatrixScene = 7;

// The axes of Transpose's source. If it has fewer than four, the first entries are 1.
using TransposeShape = std::array<uint32_t, 4>;

TransposeShape tiled_shape(const ConfusionTransposeTiling& tiling, TransposeType type) {
  // A kernel that fills in a matrix's tiling itself puts other things in param0 and param3.
  if (type == TransposeType::TRANSPOSE_ND2ND_ONLY) return {1, 1, tiling.param1, tiling.param2};
  return {tiling.param3, tiling.param0, tiling.param1, tiling.param2};
}

// The 16 lines on one side of a transpose. Only those from `first` to just before `end` exist. The others all
// point at `dummy`, which holds zeros on the source side and takes unwanted results on the other.
struct SquareLines {
  Address start;  // The address of line 0, even if that line does not exist.
  Bytes pitch;
  Bytes next_square;
  int64_t first = 0;
  int64_t end = kSquareSide;
  Address dummy;
};

// Transposes `squares` squares of 2-byte or 4-byte elements. An instruction reads one block of each line, so
// lines of two blocks take two instructions. A dummy line must not advance with the repeats, so a square that
// has one gets instructions of its own.
void transpose_lines(const HighLevelCall& call, DType type, const SquareLines& dst, const SquareLines& src,
                     int64_t squares) {
  const int64_t parts = kSquareSide * bytes_of(type) / kBlockBytes;
  const bool is_whole = dst.end - dst.first == kSquareSide && src.end - src.first == kSquareSide;
  const int64_t repeats = is_whole ? squares : 1;
  for (int64_t square = 0; square < squares; square += repeats) {
    const auto line_of = [&](const SquareLines& lines, int64_t line) {
      if (line < lines.first || line >= lines.end) return lines.dummy;
      return lines.start + lines.pitch * line + lines.next_square * square;
    };
    for (int64_t part = 0; part < parts; ++part) {
      TransposeBlocks::Sides sides{{.repeat_stride = dst.next_square}, {.repeat_stride = src.next_square}};
      for (int64_t block = 0; block < kSquareSide; ++block) {
        sides.src.rows.at(block) = line_of(src, block) + blocks(part);
        sides.dst.rows.at(block) = line_of(dst, (part * kSquareSide + block) / parts) + blocks(block % parts);
      }
      if (!is_whole) call.barrier();
      call.issue(TransposeBlocks{std::make_shared<TransposeBlocks::Sides>(sides), type, repeats});
    }
  }
}

// Describes one batch of an attention layout: S rows of H columns, which may be split into heads. Each head
// is padded to whole strips of 16 columns. The strides count elements.
struct HeadLayout {
  int64_t heads = 0;
  int64_t width = 0;  // The columns of one head.
  int64_t next_head = 0;
  int64_t next_strip = 0;
  int64_t next_row = 0;

  [[nodiscard]] int64_t padded_columns() const { return heads * round_up(width, kSquareSide); }
  [[nodiscard]] int64_t strip_of(int64_t column) const {
    return column / width * next_head + column % width / kSquareSide * next_strip;
  }
};

struct Regrouping {
  HeadLayout dst;
  HeadLayout src;
};

Regrouping regrouping_of(TransposeType type, int64_t heads, int64_t rows, int64_t width) {
  const auto nz = [&](int64_t count, int64_t each) {
    return HeadLayout{count, each, round_up(each, kSquareSide) * rows, kSquareSide * rows, kSquareSide};
  };
  const auto nd = [&](int64_t count, int64_t each) {
    const int64_t pitch = round_up(each, kSquareSide);
    return HeadLayout{count, each, pitch * rows, kSquareSide, pitch};
  };
  const int64_t hidden = heads * width;
  switch (type) {
    case TransposeType::TRANSPOSE_NZ2NZ_0213:
      return {{heads, width, kSquareSide, heads * kSquareSide, hidden}, nz(heads, width)};
    case TransposeType::TRANSPOSE_NZ2NZ_012_WITH_N: return {nz(heads, width), nz(1, hidden)};
    case TransposeType::TRANSPOSE_NZ2ND_012_WITH_N: return {nd(heads, width), nz(1, hidden)};
    case TransposeType::TRANSPOSE_NZ2NZ_012_WITHOUT_N: return {nz(1, hidden), nz(heads, width)};
    default: return {nd(1, hidden), nz(heads, width)};
  }
}

void require_whole_squares(std::string_view name, int64_t length) {
  if (length % kSquareSide == 0) return;
  fail(FindingKind::Unsupported,
       "{} of Transpose is {}, and the manual gives this layout only for multiples of 16", name, length);
}

// The lines that a strip's columns are transposed into, and one more line for unwanted columns.
struct StripLines {
  StripLines(Workspace& workspace, TileSize squares, DType type) {
    const Bytes line{kSquareSide * bytes_of(type)};
    lines = rows_at(workspace.take(line * (squares.rows * kSquareSide + 1)), type, kSquareSide);
  }
  Rows lines;
};

// Builds the result one strip of 16 columns at a time. Transposes first turn the strip's columns into lines,
// from whichever strips of the source they lie in. Another transpose turns the lines back into rows.
void regroup_heads(HighLevelCall& call, const LocalView& dst, const LocalView& src, TransposeType type,
                   const TransposeShape& shape) {
  const int64_t rows = shape[2];
  require_whole_squares("S", rows);
  if (type == TransposeType::TRANSPOSE_NZ2ND_0213 || type == TransposeType::TRANSPOSE_NZ2NZ_0213) {
    require_whole_squares("H/N", shape[3]);
  }
  if (type == TransposeType::TRANSPOSE_NZ2NZ_0213) require_whole_squares("N", shape[1]);
  const Regrouping layouts = regrouping_of(type, shape[1], rows, shape[3]);
  const HeadLayout& to = layouts.dst;
  const HeadLayout& from = layouts.src;
  const Rows source = call.input("src", src, {shape[0], rows * from.padded_columns()});
  const Rows target = call.output("dst", dst, {shape[0], rows * to.padded_columns()});
  const auto room = call.fit<StripLines>({rows / kSquareSide, 1}, 1, src.type);
  const int64_t most = room.piece.rows;
  const Rows lines = room.lines;
  const Bytes line = lines.repeat_stride;

  const auto fill_strip = [&](int64_t batch, int64_t row, int64_t squares, int64_t first, int64_t columns) {
    const auto rows_in = [&](const Rows& tensor, const HeadLayout& layout, int64_t column) {
      const Bytes pitch = tensor.position(0, layout.next_row);
      return SquareLines{from_cell(tensor, batch, layout.strip_of(column)).address + pitch * row, pitch,
                         pitch * kSquareSide};
    };
    if (columns < kSquareSide)
      call.step({LaneOp::Move, lines, ImmediateSource{0}}, {squares * kSquareSide, kSquareSide});
    call.barrier();
    for (int64_t done = 0, count = 0; done < columns; done += count) {
      const int64_t in_head = (first + done) % from.width;
      const int64_t skipped = in_head % kSquareSide;
      count = std::min({columns - done, kSquareSide - skipped, from.width - in_head});
      transpose_lines(call, src.type,
                      {lines.address + line * (done - skipped), line, line * kSquareSide, skipped,
                       skipped + count, lines.address + line * most * kSquareSide},
                      rows_in(source, from, first + done), squares);
    }
    call.barrier();
    transpose_lines(call, src.type, rows_in(target, to, first), {lines.address, line, line * kSquareSide},
                    squares);
  };
  for (int64_t batch = 0; batch < shape[0]; ++batch) {
    for (int64_t head = 0; head < to.heads; ++head) {
      for_each_piece({rows, to.width}, {most * kSquareSide, kSquareSide},
                     [&](int64_t row, int64_t column, TileSize piece) {
                       fill_strip(batch, row, piece.rows / kSquareSide, head * to.width + column,
                                  piece.columns);
                     });
    }
  }
}

void transpose_matrix(HighLevelCall& call, const LocalView& dst, const LocalView& src, TileSize size) {
  require_that(size.rows % kSquareSide == 0 && size.columns % kSquareSide == 0,
               "TRANSPOSE_ND2ND_ONLY takes sides that are multiples of 16, not {} x {}", size.rows,
               size.columns);
  const Rows from = call.input("src", src, size);
  const Rows to = call.output("dst", dst, {size.columns, size.rows});
  call.barrier();
  for (int64_t row = 0; row < size.rows; row += kSquareSide) {
    transpose_lines(call, src.type,
                    {from_cell(to, 0, row).address, to.repeat_stride, to.repeat_stride * kSquareSide},
                    {from_cell(from, row, 0).address, from.repeat_stride, from.position(0, kSquareSide)},
                    size.columns / kSquareSide);
  }
}

void swap_axes(HighLevelCall& call, const LocalView& dst, const LocalView& src, const TransposeShape& shape,
               size_t one, size_t other) {
  const TileSize size{shape[1], int64_t{shape[2]} * shape[3]};
  std::vector<SourceAxis> axes{{shape[1], size.columns}, {shape[2], shape[3]}, {shape[3], 1}};
  std::swap(axes.at(one), axes.at(other));
  const Rows source = call.input("src", src, size);
  copy_strided(call, call.output("dst", dst, size), source, axes);
}

// The two dummy lines that TransData needs for squares with fewer than 16 channels or pixels.
struct DummyLines {
  explicit DummyLines(Workspace& workspace)
      : zeros(workspace.take(DType::UInt16, {1, kSquareSide})), unwanted(workspace.take(blocks(1))) {}
  Rows zeros;
  Address unwanted;
};

bool is_format_change(AscendC::TransDataConfig config) {
  const auto [plain, blocked] = std::minmax(config.srcFormat, config.dstFormat);
  return plain == DataFormat::NCDHW &&
         (blocked == DataFormat::NDC1HWC0 || blocked == DataFormat::FRACTAL_Z_3D);
}

std::vector<int64_t> axes_of(const VolumeShape& shape) { return {shape.axes, shape.axes + shape.rank}; }

}  // namespace

SizeRange transpose_sizes(const char* function, const ge::Shape& shape, uint32_t type_size, uint32_t scene) {
  const DType type = type_of_size(function, type_size);
  if (scene >= 1 && scene < kMatrixScene) {
    const int64_t squares = divide_up(checked_axes(function, shape, 4, 4)[2], kSquareSide);
    return size_range(bytes_for<StripLines>(TileSize{squares, 1}, type),
                      bytes_for<StripLines>(TileSize{1, 1}, type));
  }
  require_argument(scene == kMatrixScene || (scene >= 13 && scene <= 16),
                   "transposeTypeIn of {} is {}, but must be 1 to 7 or 13 to 16", function, scene);
  const std::vector<int64_t> axes = checked_axes(function, shape, 2, scene == kMatrixScene ? 2 : 3);
  return size_range(bytes_for<GatherOffsets>(TileSize{1, scene == kMatrixScene ? 0 : std::ranges::max(axes)}),
                    {});
}

void transpose_tiling(const char* function, const ge::Shape& shape, uint32_t type_size, uint32_t scene,
                      AnyTransposeTiling tiling) {
  transpose_sizes(function, shape, type_size, scene);
  TransposeShape axes{1, 1, 1, 1};
  std::ranges::copy_backward(shape.GetDims(), axes.end());
  tiling.set({.param0 = axes[1], .param1 = axes[2], .param2 = axes[3], .param3 = axes[0]});
}

void transpose_axes(const LocalView& dst, const LocalView& src, const LocalView* shared, TransposeType type,
                    const ConfusionTransposeTiling& tiling) {
  constexpr int64_t kLongestAxis = 1 << 18;  // No UB holds more, and a product of three cannot overflow.
  HighLevelCall call(
      type >= TransposeType::TRANSPOSE_ND2ND_021 ? ApiRow("Transpose.any_shape") : ApiRow("Transpose.tiled"),
      {src.type}, shared);
  if (!call.runs_here()) return;
  const TransposeShape shape = tiled_shape(tiling, type);
  for (const uint32_t axis : shape) require_range(call.api, "an axis in the tiling", axis, 1, kLongestAxis);
  switch (type) {
    case TransposeType::TRANSPOSE_NZ2ND_0213:
    case TransposeType::TRANSPOSE_NZ2NZ_0213:
    case TransposeType::TRANSPOSE_NZ2NZ_012_WITH_N:
    case TransposeType::TRANSPOSE_NZ2ND_012_WITH_N:
    case TransposeType::TRANSPOSE_NZ2ND_012_WITHOUT_N:
    case TransposeType::TRANSPOSE_NZ2NZ_012_WITHOUT_N: regroup_heads(call, dst, src, type, shape); break;
    case TransposeType::TRANSPOSE_ND2ND_ONLY: transpose_matrix(call, dst, src, {shape[2], shape[3]}); break;
    case TransposeType::TRANSPOSE_ND2ND_021: swap_axes(call, dst, src, shape, 1, 2); break;
    case TransposeType::TRANSPOSE_ND2ND_102: swap_axes(call, dst, src, shape, 0, 1); break;
    case TransposeType::TRANSPOSE_ND2ND_210: swap_axes(call, dst, src, shape, 0, 2); break;
    case TransposeType::TRANSPOSE_ND2NZ_WITH_INTLV:
      fail(FindingKind::Unsupported, "Transpose with TRANSPOSE_ND2NZ_WITH_INTLV is not modelled");
    default:
      fail(FindingKind::InvalidArgument, "this form of Transpose does not take transposeType {}",
           static_cast<int>(type));
  }
  call.finish();
}

// Sixteen channels of 16 pixels are one square, which a transpose turns into 16 pixels of 16 channels.
void change_format(const LocalView& dst, const LocalView& src, const LocalView* shared,
                   AscendC::TransDataConfig config, const VolumeShape& from, const VolumeShape& to) {
  HighLevelCall call("TransData", {src.type}, shared);
  if (!call.runs_here()) return;
  const bool splits = config.srcFormat == DataFormat::NCDHW;
  const DataFormat format = splits ? config.dstFormat : config.srcFormat;
  const bool is_fractal = format == DataFormat::FRACTAL_Z_3D;
  const std::vector<int64_t> plain = axes_of(splits ? from : to);
  require_that(is_format_change(config) && plain.size() == 5,
               "TransData goes between the five axes of NCDHW and NDC1HWC0 or FRACTAL_Z_3D");
  constexpr int64_t kLongestAxis = 1 << 17;  // No UB holds more, and a product of three cannot overflow.
  for (const int64_t axis : plain)
    require_range(call.api, "an axis of the NCDHW shape", axis, 1, kLongestAxis);
  const int64_t n = plain[0];
  const int64_t channels = plain[1];
  const int64_t depth = plain[2];
  const int64_t pixels = plain[3] * plain[4];
  const int64_t groups = divide_up(channels, kSquareSide);
  const int64_t images = is_fractal ? round_up(n, kSquareSide) : n;
  const std::vector<int64_t> expected =
      is_fractal
          ? std::vector{depth, groups, plain[3], plain[4], images / kSquareSide, kSquareSide, kSquareSide}
          : std::vector{n, depth, groups, plain[3], plain[4], kSquareSide};
  if (const std::vector<int64_t> given = axes_of(splits ? to : from); given != expected) {
    fail(FindingKind::InvalidArgument, "the shape that goes with [{}] in TransData is [{}], not [{}]",
         fmt::join(plain, ", "), fmt::join(expected, ", "), fmt::join(given, ", "));
  }

  const TileSize plane_size{n * channels * depth, round_up(pixels, kSquareSide)};
  const TileSize pixel_size{images * groups * depth, pixels * kSquareSide};
  const Rows source = call.input("srcTensor", src, splits ? plane_size : pixel_size);
  const Rows target = call.output("dstTensor", dst, splits ? pixel_size : plane_size);
  const Rows& planes = splits ? source : target;
  const Address pixel_lines = (splits ? target : source).address;
  const auto dummies = call.lay_out<DummyLines>();
  call.step({LaneOp::Move, dummies.zeros, ImmediateSource{0}}, kSquareSide);
  call.barrier();

  const Bytes pixel_pitch = blocks(is_fractal ? images : 1);
  for (int64_t image = 0; image < (splits ? images : n); ++image) {
    for (int64_t slice = 0; slice < depth * groups; ++slice) {
      const int64_t channel = slice % groups * kSquareSide;
      const int64_t first_line =
          is_fractal ? slice * pixels * images + image : (image * depth * groups + slice) * pixels;
      const auto move = [&](int64_t pixel, int64_t lines, int64_t squares) {
        const SquareLines of_planes{
            from_cell(planes, (image * channels + channel) * depth + slice / groups, pixel).address,
            planes.repeat_stride * depth,
            blocks(1),
            0,
            image < n ? std::min(kSquareSide, channels - channel) : 0,
            splits ? dummies.zeros.address : dummies.unwanted};
        const SquareLines of_pixels{pixel_lines + blocks(first_line) + pixel_pitch * pixel,
                                    pixel_pitch,
                                    pixel_pitch * kSquareSide,
                                    0,
                                    lines,
                                    splits ? dummies.unwanted : dummies.zeros.address};
        transpose_lines(call, DType::UInt16, splits ? of_pixels : of_planes, splits ? of_planes : of_pixels,
                        squares);
      };
      const int64_t rest = pixels % kSquareSide;
      move(0, kSquareSide, pixels / kSquareSide);
      if (rest > 0) move(pixels - rest, rest, 1);
    }
  }
  call.finish();
}

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

using namespace aicsim::api;

void GetConfusionTransposeOnlyTilingInfo(const TensorShape& srcShape, uint32_t, uint32_t typeSize,
                                         tensor_ops::AnyTransposeTiling tiling) {
  tensor_ops::transpose_tiling(__func__, srcShape, typeSize, tensor_ops::kMatrixScene, tiling);
}

bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const TensorShape&,
                               const TensorShape&, TensorDataType, const TransDataConfig& config,
                               uint32_t& maxValue, uint32_t& minValue) {
  one_size(bytes_for<tensor_ops::DummyLines>()).report(maxValue, minValue);
  return tensor_ops::is_format_change(config);
}

}  // namespace AscendC
