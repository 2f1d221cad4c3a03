// How we call Boost.Math: in doubles throughout, and with infinity for an overflow.
#pragma once

#include <boost/math/policies/policy.hpp>

namespace randassay::stats {

using BoostPolicy = boost::math::policies::policy<
    boost::math::policies::promote_double<false>,
    boost::math::policies::overflow_error<boost::math::policies::ignore_error>>;

}  // namespace randassay::stats
