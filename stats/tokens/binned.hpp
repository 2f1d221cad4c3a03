// One short table of weights, which bins judge as they do any fixed law.
//
// The bins hold ranges of numbers, and rare classes that lie scattered among likely ones are lost
// in them. So the checks here count each class, and sort the classes by probability.
#pragma once

#include <vector>

#include "stats/checks/checks.hpp"

namespace randassay::stats::tokens {

// Whether the values are the numbers of classes, which are labels.
bool are_labels(const Distribution& distribution);

// Takes out the checks that mean nothing for classes, or for their scores, and adds those of a
// table of weights.
void adapt_checks(const BinnedLaw& bins, std::vector<CheckDefinition>& checks);
// The same for the plots and facts of a report whose checks have their verdicts.
void adapt_report(const Evidence& evidence, Report& report);

}  // namespace randassay::stats::tokens
