// What scoring one number needs to know besides its law, as plain structs that a kernel can take.
#pragma once

#include <randassay/law.hpp>

#include "stats/scores/draws.hpp"
#include "stats/scores/sink.hpp"

namespace randassay::stats {

// The values' type, and what a sampler is allowed in it. Integers count as doubles.
struct Precision {
  double epsilon;        // The spacing just above 1.
  double least_spacing;  // That of the subnormals.
  double overflow;       // Where rounding begins to give infinity.
  double exact_below;    // Each whole number below this is a value of its own.
  Roundoff roundoff;
  // The allowance is `spacings` of the type, the law's arithmetic error unless this is strict, and
  // the rounding that text gave the values.
  double spacings;
  bool strict;
  double absolute_rounding;
  double relative_rounding;
  double
      grid;  // The error in a discrete law's CDF that a uniform's grid and the tolerance explain.
  bool excludes_lowest;
  bool excludes_highest;
};

// The operands whose bands are counted, in the order of the plan's tables.
struct Banding {
  static constexpr int kLoc = Draws::kMostArguments;
  static constexpr int kScale = kLoc + 1;

  RANDASSAY_HOST_DEVICE const Operand& operand(const Draws& draws, int table) const {
    const int which = operands[table];
    return which < kLoc ? draws.arguments[which] : (which == kLoc ? draws.loc : draws.scale);
  }

  // Counts a score in every table. A rate goes by its own bands, not by those of its scale.
  RANDASSAY_HOST_DEVICE void count(const Draws& draws, std::size_t i, const Score& score,
                                   const Sink& sink) const {
    for (int table = 0; table < tables; ++table) {
      const Operand& own = operand(draws, table);
      const double given =
          own.origin == nullptr ? own.number : number_at(own.origin, own.type, own.offset_of(i));
      sink.count_in_table(table, band_of(static_cast<float>(given)), score);
    }
  }

  int tables;
  int operands[Sink::kMostTables];
};

enum ScalarConstraint : int { kNotFinite, kOutsideSupport };

}  // namespace randassay::stats
