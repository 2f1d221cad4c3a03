// Matches a request to one of a generator's routines.
#pragma once

#include <memory>

#include "generators/catalog.hpp"

namespace randassay::generators {

// Adds the 16-bit floats that the library lacks, and names the distributions in the summary.
void complete_routines(Generator& generator);

std::unique_ptr<Source> open_routine(const Generator& generator, const Request& request);

// The values of an f32 source, rounded to f16 or bf16.
std::unique_ptr<Source> open_rounded(std::unique_ptr<Source> wide, Type type);

}  // namespace randassay::generators
