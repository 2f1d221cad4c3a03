// A diagnosis as a flat list of its causes, and back.
#pragma once

#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include <randassay/report.hpp>

namespace randassay::reporting {

template <class ReportOrCell>
std::vector<Diagnosis> causes_of(const ReportOrCell& judged) {
  if (!judged.diagnosis) return {};
  std::vector<Diagnosis> causes = judged.diagnosis->also;
  causes.insert(causes.begin(), *judged.diagnosis)->also.clear();
  return causes;
}

inline std::optional<Diagnosis> joined(std::vector<Diagnosis> causes) {
  if (causes.empty()) return std::nullopt;
  Diagnosis first = std::move(causes.front());
  first.also.assign(std::make_move_iterator(causes.begin() + 1),
                    std::make_move_iterator(causes.end()));
  return first;
}

}  // namespace randassay::reporting
