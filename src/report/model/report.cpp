#include "report/model/report.h"

namespace aicsim {

std::string_view version_of_this_build() { return AICSIM_VERSION; }

}  // namespace aicsim
