// Runs a test's body with each set of vector instructions that was compiled and that this CPU has.
#pragma once

#include <gtest/gtest.h>

#include "support/simd.hpp"
// That chooses the targets, and so comes first.
#include <hwy/targets.h>

namespace randassay::tests {

template <class Body>
void for_each_cpu_target(Body body) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace randassay::tests
