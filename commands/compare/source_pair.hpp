// The two sources of a comparison, opened.
#pragma once

#include <array>
#include <memory>

#include <randassay/compare.hpp>

#include "sources/source.hpp"

namespace randassay::commands {

using Sources = std::array<std::unique_ptr<Source>, 2>;

Sources open_pair(const SourcePair& pair, const Options& options);

// Puts the sources' names and facts in a report.
void name_sources(Report& report, const Sources& sources);

}  // namespace randassay::commands
