// The high-level calls that quantise, reduce, sort, filter and rearrange whole tensors.
#pragma once

#include "aicsim/highlevel/filters.h"
#include "aicsim/highlevel/layouts.h"
#include "aicsim/highlevel/quantization.h"
#include "aicsim/highlevel/reductions.h"
#include "aicsim/highlevel/sequences.h"
#include "aicsim/highlevel/sorting.h"
