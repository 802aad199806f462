// Issues blocks of SIMT threads, and checks their size and the room that UB leaves for the data cache.
#include "ascendc/core/checks.h"
#include "ascendc/memory/static_arrays.h"
#include "runtime/host_thread.h"
#include "runtime/simt/block_threads.h"

namespace aicsim::api {
namespace {

LaunchConfiguration* launch_being_made() {
  HostThread* const thread = HostThread::current;
  return thread == nullptr || thread->configurations.empty() ? nullptr : &thread->configurations.back();
}

KernelThread& issuing_thread() {
  if (Lane::running != nullptr) Lane::running->block->port().refuse();
  return static_cast<KernelThread&>(core().port);
}

void require_simt() {
  if (!core().product.apis.has("asc_vf_call"))
    fail(FindingKind::NotOnProduct, "{} cannot run SIMT code", core().product.name);
}

// Static arrays come first in UB, then the launch's dynamic part, the reserved bytes and the data cache.
void divide_ub(KernelThread& thread, BlockShape& shape) {
  const Product& product = core().product;
  const Bytes most = product.memory.size[Space::Ub] - product.memory.ub_reserved - product.simt.least_cache;
  const std::optional<Bytes> dynamic = thread.launch().simt.dynamic_ub;
  const Bytes declared = Bytes{end_of_static_arrays(Space::Ub)} + dynamic.value_or(Bytes{});
  if (declared > most) {
    fail_with_fix(
        FindingKind::Capacity,
        fmt::format(
            "the kernel takes {} bytes of UB, which leaves less than {} for the data cache of its threads",
            declared.count, product.simt.least_cache.count),
        fmt::format("use at most {} bytes of UB", most.count));
  }
  // A chip never hears of the buffers of a TPipe, so one that reaches into the data cache does not stop it.
  Bytes buffers_end;
  for (const BufferMap::Buffer& buffer : thread.core().memory().buffers().all()) {
    if (buffer.live && buffer.start.space == Space::Ub && !buffer.label.starts_with("dynamic array"))
      buffers_end = std::max(buffers_end, Bytes{buffer.start.offset} + buffer.size);
  }
  shape.ub_used = std::clamp(buffers_end, declared, most);
  shape.ub_limit = dynamic ? shape.ub_used : most;
  if (const Bytes own = dynamic ? declared : most; buffers_end.count > round_up(own.count, kBlockBytes)) {
    warn(FindingKind::Capacity,
         fmt::format("the kernel's buffers take {} bytes of UB, but a chip may keep the threads' data cache "
                     "beyond the first {}",
                     buffers_end.count, own.count),
         fmt::format("keep the buffers within {} bytes, and give their size as the launch's dynamic UB",
                     most.count));
  }
}

void issue_threads(KernelThread& thread, BlockShape shape, const simt::dim3& grid,
                   const ThreadFunction& function) {
  const auto [x, y, z] = shape.threads;
  require_that(std::max({x, y, z}) <= kMostBlockThreads && uint64_t{x} * y * z - 1 < kMostBlockThreads,
               "a block has {} by {} by {} threads, outside the range of 1 to {} in all", x, y, z,
               kMostBlockThreads);
  divide_ub(thread, shape);
  thread.issue(Instr(
      ThreadBlock{std::make_shared<BlockThreads>(thread, core(), shape, grid, function), shape.count()}));
}

}  // namespace

void call_threads(const simt::dim3& threads, const ThreadFunction& function) {
  KernelThread& thread = issuing_thread();
  require_simt();
  if (thread.launch().simt.threads) {
    fail_with_fix(FindingKind::BadInput,
                  "the launch gives a number of threads, but this kernel starts its own with asc_vf_call",
                  "give only the blocks and the dynamic UB, and compile it without --enable-simt");
  }
  const CoreRole& role = thread.role();
  if (role.kind == CoreKind::Cube && role.kernel != KernelKind::Cube)
    return;  // It is the vector cores' work.
  const auto block = static_cast<uint32_t>(role.block * role.sub_blocks + role.sub_block);
  issue_threads(thread, {.threads = {threads.x, threads.y, threads.z}, .index = {block, 0, 0}},
                static_cast<uint32_t>(role.blocks * role.sub_blocks), function);
}

void call_kernel_threads(const ThreadFunction& function) {
  KernelThread& thread = issuing_thread();
  const SimtLaunch& launch = thread.launch().simt;
  // No line of the kernel issues the block, so it counts for the line of the launch.
  thread.act_for(launch.site);
  require_simt();
  if (!launch.threads) {
    fail_with_fix(FindingKind::BadInput,
                  "the kernel is compiled with --enable-simt, but its launch gives no number of threads",
                  "launch it with <<<blocks, threads, dynamic UB, stream>>>");
  }
  const auto [x, y, z] =
      launch.grid.value_or(std::array{static_cast<uint32_t>(thread.role().blocks), 1U, 1U});
  const auto block = static_cast<uint32_t>(thread.role().block);
  const BlockShape shape{.threads = *launch.threads,
                         .index = {block % x, block / x % y, block / (x * y)},
                         .is_whole_kernel = true};
  if (shape.count() <= kMostBlockThreads && shape.count() > launch.launch_bound.value_or(kDefaultLaunchBound))
    core().port.fail(too_many_threads(shape.count(), launch.launch_bound));
  issue_threads(thread, shape, {x, y, z}, function);
}

void set_launch_grid(const simt::dim3& grid, const simt::dim3& threads) {
  if (LaunchConfiguration* launch = launch_being_made()) {
    launch->simt.grid = {grid.x, grid.y, grid.z};
    launch->simt.threads = {threads.x, threads.y, threads.z};
  }
}

void set_dynamic_ub(size_t bytes) {
  if (LaunchConfiguration* launch = launch_being_made())
    launch->simt.dynamic_ub = Bytes{static_cast<int64_t>(std::min<size_t>(bytes, UINT32_MAX))};
}

}  // namespace aicsim::api
