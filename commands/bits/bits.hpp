// What bits and streams share.
#pragma once

#include <cstddef>
#include <vector>

#include <randassay/bits.hpp>

namespace randassay::commands {

// Throws unless values of that type are words.
std::size_t word_bytes(Type type);

// The least alpha, for the whole run, at which that check fails: its logarithm, which may exceed 0.
double log_p_of_run(const std::vector<Check>& checks, std::size_t index);

}  // namespace randassay::commands
