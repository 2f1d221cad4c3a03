// Runs the tests between streams, wherever those came from.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <randassay/bits.hpp>

#include "stats/streams/streams.hpp"

namespace randassay::commands {

inline constexpr std::size_t kLeastStreams = 16;
inline constexpr std::size_t kLeastDraws = 64;
inline constexpr std::size_t kMostWords = std::size_t{1} << 28;

// Throws unless so many streams of so many draws are within those limits.
void require_size(std::uint64_t streams, std::uint64_t draws);

// Gives the words of one stream, as many as can be had. It is asked if interleaved streams fail.
using OneStream = std::function<std::vector<std::uint8_t>()>;

// `next_run` holds streams of the next seed, or none.
void judge_streams(const stats::streams::Draws& draws, const stats::streams::Draws& next_run,
                   Type type, const OneStream& one_stream, const Options& options, Report& report);

}  // namespace randassay::commands
