// Registers a Matmul object, gives it its tiling and destroys it.
#include "ascendc/matmul/object.h"

#include <algorithm>
#include <exception>
#include <map>
#include <utility>

#include "ascendc/matmul/rules.h"
#include "ascendc/sync/cross_core.h"

namespace aicsim::api::mm {
namespace {

struct Objects {
  std::map<const Handle*, Object> by_address;
  bool is_cube_only = true;  // A kernel that calls Init and never registers is cube-only too.
  int registered = 0;
  std::optional<Mode> mode;            // The mode of the registered objects.
  const Description* first = nullptr;  // The template arguments of the first registered object.
  uint64_t versions = 0;
  const Object* unended = nullptr;  // The object that computed last, until it calls End.
};

Objects& objects() { return core().state<Objects>(); }

// Destructors also run on the host, and while a fault unwinds the kernel.
bool is_running() { return std::uncaught_exceptions() == 0 && on_core(); }

Mode mode_for(const MatmulConfig& config) {
  if (!core().product.cores.separated()) return Mode::Coupled;
  const bool has_cube = is_for_this_core("Matmul", Space::L0c);
  if (in_mix_kernel() && config.enableMixDualMaster) return Mode::DualMaster;
  if (in_mix_kernel() && !objects().is_cube_only) return Mode::Client;
  return has_cube ? Mode::CubeOnly : Mode::Idle;
}

Object& set_up(const Handle& handle) {
  Object& object = object_of(handle);
  require_modelled(*handle.description);
  object.mode = mode_for(object.gemm.config());
  object.sub_block = core().role.sub_block;
  check_description(object);
  return object;
}

int32_t buffers_in(Space l0, int64_t side, int64_t k, DType type) {
  return bytes_in(side * k, type) * 2 <= core().product.memory.size[l0] ? 2 : 1;
}

// Overrides the host's tiling with the constant one in the template arguments. If the host gave none, the
// whole matrices are taken to be singleCoreM x singleCoreN x singleCoreK until SetOrgShape is called.
TCubeTiling tiling_from(const Description& spec, const TCubeTiling* given) {
  const MatmulApiStaticTiling& constants = spec.constants;
  TCubeTiling tiling = given != nullptr ? *given : TCubeTiling{};
#define AICSIM_OVERRIDE(field) \
  if (constants.field != 0) tiling.field = constants.field;
  AICSIM_CUBE_TILING_FIELDS(AICSIM_OVERRIDE)
#undef AICSIM_OVERRIDE
  if (constants.baseK != 0) {
    if (constants.dbL0A == 0) tiling.dbL0A = buffers_in(Space::L0a, tiling.baseM, tiling.baseK, spec.a.type);
    if (constants.dbL0B == 0) tiling.dbL0B = buffers_in(Space::L0b, tiling.baseN, tiling.baseK, spec.b.type);
    tiling.dbL0C =
        std::clamp(tiling.dbL0C, 1, buffers_in(Space::L0c, tiling.baseM, tiling.baseN, DType::Float));
  }
  if (given != nullptr) return tiling;
  tiling.M = tiling.singleCoreM;
  tiling.N = tiling.singleCoreN;
  tiling.Ka = tiling.Kb = tiling.singleCoreK;
  tiling.isBias = constants.cfg.enableSetBias ? 1 : 0;
  return tiling;
}

// Tilings written before dbL0A, dbL0B and dbL0C existed leave any value in them, and still work.
void correct_buffer_counts(TCubeTiling& tiling) {
  for (int32_t* buffers : {&tiling.dbL0A, &tiling.dbL0B, &tiling.dbL0C}) {
    if (*buffers == 1 || *buffers == 2) continue;
    *buffers = 1;
    warn(FindingKind::InvalidArgument,
         "dbL0A, dbL0B or dbL0C of Matmul's tiling is neither 1 nor 2, so it is taken as 1",
         "fill in the whole TCubeTiling");
  }
}

void give_tiling(Object& object, const TCubeTiling* tiling) {
  const MatmulApiStaticTiling& constants = object.gemm.spec->constants;
  if (tiling == nullptr && constants.singleCoreM == 0) return;
  object.gemm.tiling = tiling_from(*object.gemm.spec, tiling);
  correct_buffer_counts(object.gemm.tiling);
  check_given_tiling(object.gemm);
  object.gemm.c_columns = object.gemm.tiling.N;
  object.has_tiling = true;
  object.next_tile = 0;
}

}  // namespace

Object& object_of(const Handle& handle) {
  require_api("Matmul");
  core().port.charge_call();
  Object& object = objects().by_address[&handle];
  object.gemm.spec = handle.description;
  return object;
}

Object& ready_object(const Handle& handle, std::string_view api) {
  Object& object = object_of(handle);
  if (object.has_tiling) return object;
  fail_with_fix(FindingKind::InvalidArgument, fmt::format("{} is called on a Matmul that has no tiling", api),
                "pass the object and its tiling to REGIST_MATMUL_OBJ, or call Init");
}

bool is_client() { return objects().mode == Mode::Client && !core_has(Pipe::Cube); }

void invalidate_l1(Object& object) {
  // A new version makes the cube reload L1. Its lowest bit tells the block's two vector cores apart.
  object.gemm.version = 2 * ++objects().versions + core().role.sub_block;
}

void close_stream(Object& object) {
  if (!object.stream) return;
  for (int64_t part = object.stream->fetched; part < object.stream->parts; ++part)
    await_reply(object.tile_channel());
  object.stream.reset();
}

void begin_computing(const Object& object) {
  const Object* before = std::exchange(objects().unended, &object);
  if (before == nullptr || before == &object || !before->gemm.config().enableEnd) return;
  warn(FindingKind::SyncMisuse, "a Matmul object computes before the one that went before it has called End",
       "call End on each object before turning to another");
}

void mark_ended(const Object& object) {
  if (objects().unended == &object) objects().unended = nullptr;
}

void begin_registration(bool cube_only) {
  require_api("Matmul");
  Objects& all = objects();
  if (all.mode == Mode::Client) {
    fail_with_fix(FindingKind::InvalidArgument, "REGIST_MATMUL_OBJ is used a second time in a mix kernel",
                  "pass all the objects to one REGIST_MATMUL_OBJ");
  }
  all.is_cube_only = cube_only;
  all.registered = 0;
  all.mode.reset();
}

void register_object(const Handle& handle, const TCubeTiling* tiling) {
  Objects& all = objects();
  require_range("REGIST_MATMUL_OBJ", "the number of objects", all.registered + 1, 1, kMostObjects);
  Object& object = set_up(handle);
  require_that(!all.mode || all.mode == object.mode,
               "enableMixDualMaster must be the same for all of a kernel's Matmul objects");
  all.mode = object.mode;
  if (all.registered == 0) all.first = handle.description;
  check_alike(*all.first, *handle.description);
  object.number = all.registered++;
  if (object.mode == Mode::Client) claim_cross_core_ids("Matmul", 2 * object.number, 2);
  give_tiling(object, tiling);
}

bool finish_registration() {
  if (objects().mode != Mode::Client || !core_has(Pipe::Cube)) return true;
  serve();
  return false;
}

void end_registration() {
  if (!is_running() || objects().mode != Mode::Client) return;
  objects().mode.reset();
  if (core_has(Pipe::Cube)) return;
  submit({.kind = Request::Kind::Leave});
  // Go in the order of registration, since the order of addresses varies from run to run.
  for (int number = 0; number < objects().registered; ++number) {
    for (auto& [handle, object] : objects().by_address) {
      if (object.number == number) close_stream(object);
    }
  }
}

void init(const Handle& handle, const TCubeTiling* tiling) {
  const bool is_registered = object_of(handle).mode.has_value();
  give_tiling(is_registered ? object_of(handle) : set_up(handle), tiling);
}

void destroy(const Handle& handle) {
  if (!is_running()) return;
  const auto entry = objects().by_address.find(&handle);
  if (entry == objects().by_address.end()) return;
  mark_ended(entry->second);
  objects().by_address.erase(entry);
}

}  // namespace aicsim::api::mm
