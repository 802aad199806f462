// AICSIM_ANNOTATE marks a function for aicsim's compiler pass, for example as a kernel's entry or as an API
// call. Only plugins (users' programs) are compiled with that pass, so in aicsim's build the mark is empty.
#pragma once

#ifdef AICSIM_PLUGIN
#define AICSIM_ANNOTATE(mark) __attribute__((annotate(mark)))
#else
#define AICSIM_ANNOTATE(mark)
#endif
