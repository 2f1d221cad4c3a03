// What a failure of the bit battery means for a simulation.
#pragma once

#include <randassay/report.hpp>

namespace randassay::commands {

// Completes the diagnosis of a failed report, from the gravest kind of check that fails.
void explain_failure(Report& report);

}  // namespace randassay::commands
