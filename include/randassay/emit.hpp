// Writes out the values of a generator, or of any other source.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <randassay/distribution.hpp>
#include <randassay/options.hpp>
#include <randassay/source.hpp>

namespace randassay {

enum class EmitFormat : std::uint8_t {
  raw,  // Little-endian values, and nothing else.
  npy,  // A NumPy array, for which the number of values must be known.
};

// Passes the bytes to `write`, in order. Without a distribution a generator gives its raw words.
// Options::stop makes it throw Interrupted.
void emit(const SourceSpec& source, const std::optional<Distribution>& distribution,
          EmitFormat format, const std::function<void(std::string_view bytes)>& write,
          const Options& options = {});

}  // namespace randassay
