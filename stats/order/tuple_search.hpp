// The searches for dependence among three values or more, in the scores that the head keeps.
#pragma once

#include <cstdint>
#include <vector>

#include <randassay/report.hpp>

#include "stats/order/triples.hpp"

namespace randassay::stats {

struct Tuples {
  std::vector<std::uint8_t> bytes;  // The scores, made uniform by rank.
  Planes planes;
  Parity parity;
  std::vector<Check> battery;  // Those checks of the bit battery that a simulation could feel.
};

Tuples search_tuples(Scores scores, bool with_battery, unsigned workers);

}  // namespace randassay::stats
