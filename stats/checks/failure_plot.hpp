// The picture of a wrong law: counts seen beside counts due, where they differ, in the values'
// units.
#pragma once

#include <optional>

#include "stats/checks/evidence.hpp"

namespace randassay::stats {

// `strongest` is the failed check that says where to look first. Unset if no counts stand out.
std::optional<Plot> plot_failure(const Evidence& evidence, const Check& strongest);

}  // namespace randassay::stats
