// How samplers build a law's draws from standard ones, such as mean + sd * z. In a 16-bit type
// each of those steps may be rounded, and so may its operand; stats/checks/make.hpp follows them.
#pragma once

#include <cstdint>
#include <vector>

#include <randassay/law.hpp>

namespace randassay::stats {

// A monotone function of a draw.
struct Step {
  enum Kind : std::uint8_t { add, multiply, power, exponential, logarithm };

  Kind kind;
  // The operand is parameter - subtrahend, as a uniform's width is b - a.
  double parameter = 0;
  double subtrahend = 0;

  double operand() const { return parameter - subtrahend; }
};

struct Recipe {
  // What the first step is given.
  enum Standard : std::uint8_t {
    uniform,   // A uniform draw between 0 and 1.
    fixed,     // A draw from another law without parameters, such as a standard normal.
    shaped,    // A draw whose law depends on the parameters, such as a gamma of scale 1.
    combined,  // The same, but perhaps computed from several draws, as a beta is from two gammas.
  };

  Standard standard;
  std::vector<Step> steps;
};

// A Law derives from this too if its recipes are known.
class HasRecipes {
 public:
  virtual ~HasRecipes() = default;
  virtual std::vector<Recipe> recipes() const = 0;
};

// For any other law: a combined draw, and no steps.
inline std::vector<Recipe> recipes_of(const Law& law) {
  const auto* known = dynamic_cast<const HasRecipes*>(&law);
  return known != nullptr ? known->recipes() : std::vector<Recipe>{{Recipe::combined, {}}};
}

}  // namespace randassay::stats
