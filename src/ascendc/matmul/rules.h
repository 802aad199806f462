// Checks the rules that the vendor's manual gives for Matmul.
#pragma once

#include "ascendc/highlevel/constraints.h"
#include "ascendc/matmul/object.h"

namespace aicsim::api::mm {

// The entries (rows) in the API tables of configs/apis for a call that writes C, and for its two options.
struct OutputCall {
  ApiRow row;
  ApiRow asynchronous;
  ApiRow sequential;
};

// The functions named require_ and refuse_ report errors, and end the run if the engine cannot go on.

// Checks that the product has what the template arguments ask for, and that aicsim models it.
void require_modelled(const Description& spec);

// Checks the tiling, the shapes and the inputs, when computing starts.
void require_computable(const Object& object, std::string_view api);
void refuse_dual_master(const Object& object, std::string_view api);
// `row` is the row of configs/apis for the call's asynchronous mode.
void require_async(const Object& object, ApiRow row);
// `l0c` is the tensor that the kernel gave Iterate for its sums, or null. Only a C in CO1 takes that tensor.
void require_own_l0c(const Object& object, const LocalView* l0c);
// Checks where and how a call is asked to write C.
void require_output(const Object& object, const OutputCall& call, const Output& output);
void require_whole_blocks(const Gemm& gemm, std::string_view api, const Target& target, const Tile& tile);

// The functions named check_ only warn. They cover the rules that aicsim could ignore and still compute the
// product, though the vendor's Matmul may get it wrong.

// Checks the template arguments, when an object is registered or initialised.
void check_description(const Object& object);
// Checks the options on which all the objects of a kernel must agree.
void check_alike(const Description& one, const Description& other);
// Checks the tiling as the host made it, before the kernel sets other shapes.
void check_given_tiling(const Gemm& gemm);
// Checks the shapes and the inputs, when computing starts.
void check_gemm(const Gemm& gemm, std::string_view api);
void check_batch(const Gemm& gemm, std::string_view api, const Output& output);
void check_bias_place(const LocalView& bias);
// Checks that `option` of the MatmulConfig is on, since turning it off removes the call `api`.
void check_enabled(bool is_enabled, std::string_view api, std::string_view option);
// Checks that the call `api` comes before SetTensorA and SetTensorB.
void check_before_inputs(const Object& object, std::string_view api);

}  // namespace aicsim::api::mm
