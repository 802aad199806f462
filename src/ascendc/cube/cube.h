// Gathers the bodies of the cube's basic calls, for library code such as Matmul. They take tensors whose
// element types are known only at run time, and check their arguments as a kernel's own calls do.
//
//   GM or UB to L1      copy_nd_to_l1, copy_dn_to_l1, data_copy, load_data, fill_matrix
//   L1 to L0A and L0B   load_data, load_transposed, load_3d, load_scales
//   L1 to the tables    copy_to_table (the bias table and the Fixpipe buffer)
//   L0C                 mmad, mmad_mx, broadcast_to_l0c
//   out of L0C          fixpipe, or copy_enhanced where the vector unit reads L0C
//
// Product::cube says how L0A is laid out, and configs/apis/cube.json which forms a product has.
#pragma once

#include "aicsim/cube/cube_copy.h"
#include "aicsim/cube/fixpipe.h"
#include "aicsim/cube/load_data.h"
#include "aicsim/cube/mmad.h"
