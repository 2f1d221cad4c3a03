// The options that commands, library functions and matchers share. A function refuses one that
// would change its question and that it does not follow, such as `bounds` in compare().
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace randassay {

class Team;

// Which ends of a bounded distribution a value may equal.
enum class Bounds : std::uint8_t { closed, open, closed_open, open_closed };

enum class Device : std::uint8_t { automatic, cpu, gpu };

struct Options {
  // The chance that a sound source fails, for the whole run.
  double alpha = 1e-9;
  // Unset: the generator's documented ones, else closed.
  std::optional<Bounds> bounds;
  // The error in the CDF to accept, for a sampler that documents an approximation.
  double tolerance = 0;
  // Demands correctly rounded ideal draws.
  bool strict = false;
  // Judges shape alone: order, reuse and too even a spread are no faults.
  bool quasi_random = false;
  // Automatic: the GPU for GPU generators and for values that live there, else the CPU.
  Device device = Device::automatic;
  // 0: all cores. No result depends on it.
  unsigned threads = 0;
  // Told the values done and their total (0 if unknown), by one thread at a time.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;
  // Once this is true, the run ends early. Its report covers the values that it has seen, is marked
  // as interrupted, and is never a pass. A function that returns no report throws Interrupted.
  const std::atomic<bool>* stop = nullptr;
  // These two are for audit() and bits() of a SourceSpec, and for survey(). No result depends on
  // them. A file to save the counts in as the run goes, and to resume from if it exists.
  std::string checkpoint = {};
  // The processes that share the run. Each makes the same call, and gets the same report.
  Team* team = nullptr;

  // The random bits that each continuous draw is said to come from. Fewer fail, and that many pass.
  // Unset: as many as a sound sampler of the values' type has.
  std::optional<int> resolution = {};

  bool stopped() const { return stop != nullptr && *stop; }
};

}  // namespace randassay
