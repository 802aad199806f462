// SHMEM is the vendor's library for reaching another card's memory. aicsim simulates one card, so a call ends
// the run as unsupported. The header exists because tilelang includes it in every kernel that it generates.
#pragma once

#include "aicsim/sync/cross_core.h"

#define AICSIM_SHMEM_CALL(name)               \
  template <class... Arguments>               \
  AICSIM_API void name(const Arguments&...) { \
    aicsim::api::refuse_other_card(#name);    \
  }
AICSIM_SHMEM_CALL(aclshmemx_mte_get_nbi)
AICSIM_SHMEM_CALL(aclshmemx_mte_put_nbi)
#undef AICSIM_SHMEM_CALL
