// Macros that mark a symbol for export from a library. They are empty, as aicsim hides no operator's symbols.
#pragma once

#define FMK_FUNC_HOST_VISIBILITY
#define FMK_FUNC_DEV_VISIBILITY
#define OPBASE_API
