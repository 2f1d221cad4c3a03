// What every kind of run does at its start and its end.
#pragma once

#include <functional>
#include <string_view>

#include <randassay/options.hpp>
#include <randassay/report.hpp>

#include "runs/progress.hpp"
#include "sources/source.hpp"

namespace randassay {

// The options that change a run's question, as flags. The others change no result, and any run may
// be given them.
enum Follows : unsigned {
  kFollowsAlpha = 1,
  kFollowsBounds = 2,
  kFollowsTolerance = 4,
  kFollowsStrict = 8,
  kFollowsQuasiRandom = 16,
  kFollowsResolution = 32,
  kFollowsRounds = 64,  // A checkpoint and a team.
  kFollowsAll = 127,
};

// Throws for an option that is out of range, or that is set although `what` does not follow it.
void validate(const Options& options, std::string_view what, unsigned follows);

// Has `fill` write a report's checks, and then times it and decides it. If Options::stop is set by
// then, or `fill` throws Interrupted, the report holds what was written and is interrupted.
Report run_to_verdict(const Options& options, const std::function<void(Report&)>& fill);

// Copies what a source says of itself into the report: its facts, type, shape and seed.
void describe_source(Report& report, const SourceInfo& info);
// Says where the work was done.
void describe_device(Report& report, bool on_gpu);
// Adds what the source has noted while it was read.
void add_notes(Report& report, const Source& source);

}  // namespace randassay
