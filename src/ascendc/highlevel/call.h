// The framework of the high-level vector calls. Each runs as one HighLevelCall, which checks that the product
// has the call, charges the scalar unit for it, checks its operands, finds its scratch and issues its
// instructions. A call that computes dst = src * src + src would be written like this:
//
//   struct SquareTemporaries {  // lists the scratch that one piece of the data needs
//     SquareTemporaries(Workspace& scratch, TileSize piece) : squares(scratch.take(DType::Half, piece)) {}
//     Rows squares;
//   };
//
//   void square_plus(const LocalView& dst, const LocalView& src, const LocalView* shared, int64_t count) {
//     HighLevelCall call("SquarePlus", {src.type}, shared);
//     if (!call.runs_here()) return;
//     const Rows x = call.input("src", src, {1, count});
//     const Rows y = call.output("dst", dst, {1, count});
//     const auto room = call.fit<SquareTemporaries>({1, count}, kNarrowestPiece);
//     for_each_piece({1, count}, room.piece, [&](int64_t, int64_t first, TileSize piece) {
//       call.step({LaneOp::Mul, room.squares, from_cell(x, 0, first), from_cell(x, 0, first)}, piece);
//       call.step({LaneOp::Add, from_cell(y, 0, first), room.squares, from_cell(x, 0, first)}, piece);
//     });
//     call.finish();
//   }
//
// Its size function on the host returns bytes_for<SquareTemporaries>(TileSize{1, count}). Pure arithmetic is
// shorter as a formula, here `x * x + x`, from which a FormulaProgram derives the temporaries and steps.
//
// Functions like square_plus lie in the namespaces `library` and `tensor_ops`, because compiled kernels link
// to them by those names.
#pragma once

#include "ascendc/highlevel/constraints.h"
#include "isa/reduce.h"

namespace aicsim::api {

// A call that cuts its rows into pieces makes them a multiple of this many elements.
inline constexpr int64_t kNarrowestPiece = 64;

enum class InPlace : bool { Refused, Allowed };

// Says whether the constructor charges the scalar unit for the call, or the body does by calling charge(). A
// FormulaProgram charges once for each pass over its data. CumSum, Pad, UnPad, Fill and AdjustSoftMaxRes pay
// only per instruction.
enum class Charging : bool { OnEntry, ByBody };

// A call's temporaries, and the size of the piece of data that they were laid out for.
template <class Layout>
struct Fitted : Layout {
  TileSize piece;
};

class HighLevelCall {
 public:
  // `row` is the call's row in configs/apis, such as "Sum" or "Sort.MERGE_SORT". `shared` is the kernel's
  // sharedTmpBuffer; if it is null, the scratch is the UB above the kernel's buffers.
  HighLevelCall(ApiRow row, ApiTypes types, const LocalView* shared = nullptr,
                Charging charging = Charging::OnEntry);
  void charge() const;
  // Returns false on the cube core of a mix kernel, which skips vector calls.
  [[nodiscard]] bool runs_here() const { return is_for_this_core(api, Space::Ub); }

  // Each of these declares an operand whose rows lie `size.columns` apart. Declare the inputs first.
  Rows input(std::string_view name, const LocalView& view, TileSize size);
  // An output that overlaps another operand is an error. InPlace::Allowed lets it replace the first input.
  Rows output(std::string_view name, const LocalView& view, TileSize size,
              InPlace in_place = InPlace::Refused);
  // A loose output that overlaps another operand gets only a warning. Use it if the vendor states no rule.
  Rows loose_output(std::string_view name, const LocalView& view, TileSize size);
  // Declares an operand whose address and size the body has checked itself.
  void declare(const OperandSpan& operand) { operands_.push_back(operand); }
  // Ends the run unless `count` elements fill whole blocks. `name` is the parameter that gave the count.
  void require_whole_blocks(std::string_view name, int64_t count, DType type) const;
  // Ends the run unless a tile of the view's type fits in UB, in rows of whole blocks.
  void require_tile(TileSize size, const LocalView& view) const;

  // Returns all of the call's scratch, with nothing taken. It ends the run if that is less than `least`.
  [[nodiscard]] Workspace open_workspace(Bytes least) const;
  // Builds a layout of temporaries in the scratch, and checks that they overlap no operand declared so far.
  template <class Layout, class... Args>
  Layout lay_out(const Args&... args) {
    Workspace workspace = open_workspace(bytes_for<Layout>(args...));
    Layout layout(workspace, args...);
    occupy(workspace);
    return layout;
  }
  // Halves `whole` until the scratch holds what it `needs`: first its rows, then its one remaining row, in
  // multiples of `least_columns`.
  [[nodiscard]] TileSize largest_piece(TileSize whole, int64_t least_columns,
                                       const std::function<Bytes(TileSize)>& needs) const;
  // Builds Layout(workspace, piece, args...) for the largest piece of `whole` that fits.
  template <class Layout, class... Args>
  Fitted<Layout> fit(TileSize whole, int64_t least_columns, const Args&... args) {
    const TileSize piece =
        largest_piece(whole, least_columns, [&](TileSize size) { return bytes_for<Layout>(size, args...); });
    return {lay_out<Layout>(piece, args...), piece};
  }
  // Reports an error if the temporaries taken from `workspace` overlap an operand's bytes.
  void require_apart(const Workspace& workspace, UbSpan operand,
                     std::string_view name = "one of its operands") const;

  // Vector instructions may overlap in time. A step waits for all earlier ones, and issue() does not.
  template <class Instruction>
  void issue(const Instruction& instr) const {
    port_.issue(instr);
  }
  void issue(const TileOp& op, TileSize size) const;
  void barrier() const;
  template <class Instruction>
  void step(const Instruction& instr) const {
    barrier();
    issue(instr);
  }
  void step(const TileOp& op, TileSize size) const;
  void step(const TileOp& op, int64_t count) const { step(op, {1, count}); }

  // Issues the instructions that set columns `from` to just before `to` of each row to `bits`.
  void fill_columns(const Rows& dst, int64_t rows, int64_t from, int64_t to, uint64_t bits) const;
  // Issues the instructions that reduce each repeat of a row of `src` to one element of that row of `dst`.
  void reduce_repeats(ReduceOp op, const Rows& dst, const Rows& src, TileSize size,
                      bool saturates = false) const;
  // Takes the steps that set offsets[i] to i * stride.
  void write_strided_offsets(const Rows& offsets, int64_t count, int64_t stride) const;

  // Makes the kernel's next vector instruction wait for the results, and resets the vector mask.
  void end_steps() const;
  // Warns of operands that break the rules in the vendor's manual for the call, or for its given `variant`.
  void check_operands(std::string_view variant = {}) const;
  // Calls end_steps and check_operands.
  void finish() const;

  const std::string_view api;  // The call's name in messages, which is its row up to any dot.

 private:
  void occupy(const Workspace& workspace);

  CorePort& port_;
  ApiRow row_;
  const LocalView* shared_;
  std::vector<OperandSpan> operands_;
  Workspace workspace_;  // The scratch, as used by the largest layout so far.
};

}  // namespace aicsim::api
