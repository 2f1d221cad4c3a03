// A make: one way in which a sound sampler arrives at values of a 16-bit type.
//
// Every make turns an ideal draw into its value by a monotone chain of steps and roundings. So each
// edge between two values has a threshold among the ideal draws, which is found by undoing the
// chain. What is computed in float keeps a float's allowance, and a tie may be rounded either way;
// so the threshold is a narrow interval. docs/checks.md lists the makes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stats/checks/binned_law.hpp"
#include "stats/laws/recipe.hpp"

namespace randassay::stats {

// Draws below `low` come out below an edge, and draws above `high` come out above it.
struct Threshold {
  double low;
  double high;
};

// How a float becomes a value of the 16-bit type, if it does.
enum class Narrowing : std::uint8_t { none, nearest, toward_zero, either_neighbour };

// A step of a Recipe, as a sampler takes it.
struct Operation {
  Narrowing input;
  Step::Kind kind;
  double operand;
  double spread = 0;  // The operand may be any within this much.
};

// A uniform u that is made (floor(u 2^bits + shift) + offset) / 2^bits.
struct UniformGrid {
  int bits;
  double offset = 0;
  double shift = 0;
  bool or_finer = false;  // It stands for any grid of that many bits or more.
};

// Uniform draws from `from` on, of that much probability, are moved to the lower end.
struct Wrap {
  double from;
  double least;
  double most;
};

struct Make {
  // Which ends of the support give their probability to the value next to them.
  enum class Avoided : std::uint8_t { none, upper_end, both_ends };

  // The law with its parameters rounded, if that is the one sampled.
  std::shared_ptr<const BinnedLaw> rounded_law = {};
  std::optional<UniformGrid> grid = {};
  std::vector<Operation> operations = {};
  // The steps that give an ideal draw from the same standard one.
  std::vector<Step> exact_steps = {};
  bool rounds_operands = false;
  Narrowing last = Narrowing::nearest;
  Avoided avoided = Avoided::none;
  std::optional<Wrap> wrap = {};

  // Whether it only narrows an ideal draw.
  bool only_narrows() const {
    return !grid && operations.empty() && avoided == Avoided::none && !wrap;
  }
  bool narrows_early() const;

  // Of the edge below an ordinal, where printing may have moved a value by `printed`. The float's
  // allowance for the standard draw is not in it.
  Threshold threshold(const BinnedLaw& bins, std::int64_t ordinal, double printed = 0) const;
  // The same among the standard draws, before any grid or wrap.
  Threshold standard_threshold(const BinnedLaw& bins, std::int64_t ordinal, double printed) const;

  // "computed in float and truncated to bf16"
  std::string description(Type type) const;
};

// Whether makes are the null: for a 16-bit type that has to round some of the law's values.
bool has_makes(const BinnedLaw& bins);

// All sound makes, the simplest first. The very first is Make{}: computed in float and rounded.
// None has a uniform of fewer bits than `resolution`.
std::vector<Make> sound_makes(const BinnedLaw& bins, std::optional<int> resolution);

// One make whose thresholds span those of all the sound ones. Unset where those differ in their
// standard draw too, as a uniform's do.
std::optional<Make> spanning_make(const BinnedLaw& bins);

}  // namespace randassay::stats
