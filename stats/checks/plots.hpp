// Pictures of a sketch against its null.
#pragma once

#include <vector>

#include "stats/checks/evidence.hpp"

namespace randassay::stats {

// Residuals, both tails, quantiles and lags. Bands are at exp(log_threshold), a check's part of
// alpha.
std::vector<Plot> plot_evidence(const Evidence& evidence, double log_threshold);

}  // namespace randassay::stats
