// How the table of families reaches a model without seeing its class.
#pragma once

#include <memory>

#include <randassay/family.hpp>

namespace randassay::stats {

using LawFactory = std::shared_ptr<const Model>(Parameters);

template <class L>
std::shared_ptr<const Model> make_law(Parameters given);

bool is_built_in(const Family& family);

}  // namespace randassay::stats
