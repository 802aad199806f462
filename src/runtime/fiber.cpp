#include "runtime/fiber.h"

#include <boost/context/protected_fixedsize_stack.hpp>
#include <utility>

namespace aicsim {
namespace {

namespace context = boost::context;

constexpr size_t kStackBytes = size_t{8} << 20;

// A stack allocator for Boost.Context that hands out an existing stack, so that the fibers which run one
// after another on a simulated core can share a stack.
struct BorrowedStack {
  context::stack_context stack;

  [[nodiscard]] context::stack_context allocate() const { return stack; }
  static void deallocate(context::stack_context& /*stack*/) noexcept {}
};

}  // namespace

FiberStack::FiberStack() : context_(context::protected_fixedsize_stack(kStackBytes).allocate()) {}

FiberStack::~FiberStack() { context::protected_fixedsize_stack(kStackBytes).deallocate(context_); }

Fiber::Fiber(const FiberStack& stack, std::function<void()> body)
    : body_(std::move(body)),
      annotations_(stack.context()),
      other_side_(std::allocator_arg, BorrowedStack{stack.context()}, [this](context::fiber&& resumer) {
        annotations_.entered();
        other_side_ = std::move(resumer);
        try {
          body_();
        } catch (...) {
          failure_ = std::current_exception();
        }
        annotations_.leaving();
        return std::move(other_side_);
      }) {}

Fiber::~Fiber() {}  // NOLINT(modernize-use-equals-default): the union's member must not be destroyed

bool Fiber::resume() {
  annotations_.entering();
  other_side_ = std::move(other_side_).resume();
  annotations_.left();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return !other_side_;
}

void Fiber::suspend() {
  annotations_.leaving();
  other_side_ = std::move(other_side_).resume();
  annotations_.entered();
}

void Fiber::give_up(std::exception_ptr reason) {
  std::swap(failure_, reason);
  suspend();
  std::terminate();  // Nobody resumes a fiber that gave up.
}

void RelayFiber::start(std::span<std::byte> stack, void (*body)(Handover)) {
  context::stack_context bounds;
  bounds.sp = stack.data() + stack.size();
  bounds.size = stack.size();
  annotations_.emplace(bounds);
  context_ = context::detail::make_fcontext(bounds.sp, bounds.size, body);
}

// To a sanitizer, control goes from one fiber to the next by way of the code that set them going.
RelayFiber::Handover RelayFiber::pass_to(RelayFiber& next) {
  if (annotations_) annotations_->leaving();
  if (annotations_ && next.annotations_) annotations_->left();
  if (next.annotations_) next.annotations_->entering();
  return context::detail::jump_fcontext(next.context_, this);
}

}  // namespace aicsim
