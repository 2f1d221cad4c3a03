// The two sources of a comparison, opened.
#pragma once

#include <array>
#include <memory>

#include <randassay/compare.hpp>

#include "sources/source.hpp"

namespace randassay::commands {

using Sources = std::array<std::unique_ptr<Source>, 2>;

// An option that was given for both sources is dropped from the one that cannot follow it, if the
// other can: a seed from a file beside a generator, and a column from that generator.
SourceSpec own_options(SourceSpec spec, const SourceSpec& other);

// Gives the report its subject first, since opening a pipe can be interrupted.
Sources open_pair(const SourcePair& pair, const Options& options, Report& report);

// Puts the sources' names, facts and notes in a report, once they have been read.
void describe_sources(Report& report, const Sources& sources);

}  // namespace randassay::commands
