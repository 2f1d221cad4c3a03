// The options that several commands take, and what they turn into.
#pragma once

#include <optional>

#include <randassay/distribution.hpp>
#include <randassay/options.hpp>
#include <randassay/source.hpp>

#include "cli/command.hpp"

namespace randassay::cli {

inline constexpr Option kSource{"SOURCE", "", "A generator, a file, or - for standard input"};
inline constexpr Option kDist{"--dist", "DIST", "A distribution, such as \"normal(0,1)\""};
inline constexpr Option kType{"--type", "TYPE", "f16, bf16, f32, f64, i8 ... i64, u8 ... u64"};
inline constexpr Option kCount{"-n", "COUNT", "Values to take [a whole file; 2^24 of a generator]"};
inline constexpr Option kSeed{"--seed", "SEED", "The generator's 64-bit seed [1]"};
inline constexpr Option kOffset{"--offset", "COUNT", "An offset, as the library means it [0]"};
inline constexpr Option kVariant{"--variant", "NAME",
                                 "Another call of the library, such as normal4"};
inline constexpr Option kOrdering{"--ordering", "NAME",
                                  "best, default, seeded, legacy or dynamic [the library's own]"};
inline constexpr Option kDimensions{"--dimensions", "COUNT",
                                    "Coordinates of each quasi-random point [1]"};
inline constexpr Option kColumn{"--column", "NAME",
                                "A table's column: name, number or all [the numeric one]"};
inline constexpr Option kDecimal{"--decimal", "MARK", "point or comma [as the text shows]"};
inline constexpr Option kSkip{"--skip", "LINES", "Lines above the first value [as the text shows]"};
inline constexpr Option kShape{"--shape", "LENGTHS",
                               "The values' axes, such as 64,-1,128 [a file's own]"};
inline constexpr Option kAlpha{"--alpha", "P", "The chance that a sound source fails [1e-9]"};
inline constexpr Option kBounds{"--bounds", "ENDS",
                                "closed, open, closed-open or open-closed [as documented]"};
inline constexpr Option kTolerance{"--tolerance", "ERROR", "An error in the CDF to accept [0]"};
inline constexpr Option kResolution{
    "--resolution", "BITS", "The random bits in a continuous draw: fewer fail, that many pass"};
inline constexpr Option kStrict{"--strict", "", "Demand correctly rounded ideal draws"};
inline constexpr Option kDevice{"--device", "WHERE", "auto, cpu or gpu [auto]"};
inline constexpr Option kThreads{"--threads", "COUNT", "Threads to use [all cores]"};
inline constexpr Option kCheckpoint{"--checkpoint", "FILE",
                                    "Save the counts there as the run goes, and resume from them"};
inline constexpr Option kExpect{"--expect", "FILE",
                                "Accepted failures: only new or worse ones fail"};
inline constexpr Option kWriteExpect{"--write-expect", "FILE",
                                     "Write a file that accepts this run's failures"};
// Makes `survey` one of its own worker processes.
inline constexpr Option kWorker{"--worker", "", ""};

// These read whichever of the options above were given.
Options read_options(const Arguments& arguments);
SourceSpec read_source(const Arguments& arguments, const Option& name = kSource);
std::optional<Distribution> read_distribution(const Arguments& arguments);

}  // namespace randassay::cli
