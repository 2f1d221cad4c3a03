// The generators that this build has, and what the name of a source stands for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <randassay/options.hpp>
#include <randassay/source.hpp>

namespace randassay {

struct GeneratorInfo {
  // "family:engine", or "family:*" for a family that this build lacks.
  std::string name;
  std::string summary;
  // Empty if it can run here.
  std::string why_unavailable;
  bool quasi_random = false;
  // Whether it is one of our sound or known-bad controls, and not a library's.
  bool is_control = false;
};

// This may load libraries and start the GPU, to learn what can run on that device.
std::vector<GeneratorInfo> list_generators(Device device = Device::automatic);

// Whether the source is a generator or a plugin, as opposed to a file or a pipe.
bool is_generator(const SourceSpec& source);

inline constexpr std::string_view kStandardInput = "/dev/stdin";

// The file that a source reads: its values, a plugin's library, or kStandardInput. It is empty for
// a built-in generator.
std::string input_path(const SourceSpec& source);

}  // namespace randassay
