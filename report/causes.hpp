// A diagnosis as a flat list of its causes, and as the renderers arrange it.
#pragma once

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <randassay/report.hpp>

#include "report/wording.hpp"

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

// The causes that a reader is told of. An exact report's findings and a survey's cells say it all.
inline std::vector<Diagnosis> causes_to_show(const Report& report) {
  return is_exact(report) || !report.cells.empty() ? std::vector<Diagnosis>() : causes_of(report);
}

// The sentences about one cause, each with its label.
inline std::vector<Fact> paragraphs_of(const Diagnosis& cause) {
  std::string label = cause.kind;
  if (label == "unexplained")
    label = cause.consequence.empty() ? "unexplained; the strongest finding" : "finding";
  std::vector<Fact> all = {{label, cause.text},
                           {"usual origin", cause.origin},
                           {"in a simulation", cause.consequence},
                           {"next step", cause.advice}};
  std::erase_if(all, [](const Fact& each) { return each.value.empty(); });
  return all;
}

// The failed cells that have one cause.
struct CellGroup {
  std::string title;
  std::vector<const Cell*> cells;
};

// In the order in which each cause first occurs, with the unexplained cells last.
inline std::vector<CellGroup> failed_cells_by_cause(const Report& report) {
  std::vector<CellGroup> groups;
  CellGroup unexplained{"unexplained", {}};
  for (const Cell& cell : report.cells) {
    if (cell.verdict != Verdict::fail) continue;
    if (!cell.diagnosis || cell.diagnosis->kind == "unexplained") {
      unexplained.cells.push_back(&cell);
      continue;
    }
    const std::string title = cell.diagnosis->kind + ": " + cell.diagnosis->title;
    const auto group = std::ranges::find(groups, title, &CellGroup::title);
    (group != groups.end() ? *group : groups.emplace_back(CellGroup{title, {}}))
        .cells.push_back(&cell);
  }
  if (!unexplained.cells.empty()) groups.push_back(std::move(unexplained));
  return groups;
}

// A cell's causes if it has any that is known, and otherwise its finding.
inline std::string finding_of(const Cell& cell) {
  if (!cell.diagnosis || cell.diagnosis->kind == "unexplained") return cell.detail;
  std::string text;
  for (const Diagnosis& cause : causes_of(cell)) text += (text.empty() ? "" : " ") + cause.text;
  return text;
}

}  // namespace randassay::reporting
