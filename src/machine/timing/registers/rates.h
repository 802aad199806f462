// Which unit runs a register operation, and for how many cycles. The classes are those of the manual's tables
// of theoretical performance and of single and dual issue.
//
// Not modelled: the extra instructions of Log2, of Log10, and of the forms that keep subnormal numbers.
#pragma once

#include "machine/timing/registers/micro_op.h"
#include "product/product.h"

namespace aicsim {

// Returns the operation as an instruction that has no sources yet, and that meets no bank conflict.
MicroOp micro_op_of(const RegOp& op, const Product& product);

}  // namespace aicsim
