// Turns a generator that fills an array at each call, and remembers its place, into a Source.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "generators/catalog.hpp"

namespace randassay::generators {

// Writes to device memory if the source is on the device, and else to the host's.
using Generate = std::function<void(const Call&)>;

// With a `call_size`, every call is of that size however the reads are cut, since a library's
// values may depend on it. With 0, each read is one call.
std::unique_ptr<Source> open_bulk(SourceInfo info, Generate generate, std::size_t call_size = 0);

// For the generators that run on the CPU alone.
std::string why_not_on_gpu(Device device);

// Throws Unsupported for a subsequence, and for an offset that would take too long to discard.
void check_serial_start(const SourceSpec& spec, bool jumps = false);

// The "packed" variant of `words`, whose values have only `bits` bits: all of those, end to end.
Routine packed_routine(const Routine& words, unsigned bits);

}  // namespace randassay::generators
