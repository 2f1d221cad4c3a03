// A Report for a terminal: the verdict, its cause, the findings, and then the rest.
#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>

#include <randassay/report.hpp>

#include "report/causes.hpp"
#include "report/drawings.hpp"
#include "report/matrix.hpp"
#include "report/wording.hpp"

namespace randassay {
namespace {

using namespace reporting;

std::string section(std::string_view title, const std::string& lines) {
  return lines.empty() ? "" : fmt::format("\n{}\n{}", title, lines);
}

// A command is never wrapped, so that it can be copied.
std::string command(std::string_view indent, const std::string& text) {
  return text.empty() ? "" : fmt::format("{}{}\n", indent, printable(text));
}

class Writer {
 public:
  Writer(const Report& report, TextStyle style)
      : report_(without_checks_of_cells(report)), style_(style) {}

  std::string write() const {
    std::string text =
        fmt::format("{}  {}\n  {}\n", painted(headline(report_.verdict), report_.verdict, style_),
                    printable(report_.subject), extent(report_));
    text += facts() + section("Cause", causes()) + section("What is wrong", findings());
    text += plot() + matrix() + failed_cells();
    text += section("Accepted failures", failures(Outcome::accepted) + cells(Outcome::accepted));
    text += section("Cells not judged", cells(Outcome::inconclusive));
    text += is_exact(report_) ? section("Found", details(Outcome::pass)) : passed_checks();
    text += section("Not judged", details(Outcome::inconclusive));
    text += section("Notes", sentences(report_.notes));
    return text + (report_.passed() ? section("It would have caught", sentences(report_.power))
                                    : section("To repeat", command("  ", report_.repeat)));
  }

 private:
  // Fills lines with pieces, which are never broken. Lines after the first are indented further.
  std::string fill(const std::vector<std::string>& pieces, std::size_t indent = 4) const {
    std::string text = " ";
    std::size_t line_start = 0;
    for (const std::string& piece : pieces) {
      if (style_.width != 0 && &piece != pieces.data() &&
          text.size() - line_start + 1 + piece.size() > style_.width) {
        line_start = text.size() + 1;
        text += '\n' + std::string(indent - 1, ' ');
      }
      text += ' ' + piece;
    }
    return pieces.empty() ? "" : text + '\n';
  }

  std::string sentence(std::string_view text, const std::string& ending = "") const {
    const std::string safe = printable(text);
    std::vector<std::string> words;
    for (std::size_t start = 0; start < safe.size(); start += words.back().size() + 1) {
      words.push_back(safe.substr(start, safe.find(' ', start) - start));
    }
    if (!ending.empty()) words.push_back(ending);
    return fill(words);
  }

  std::string sentences(const std::vector<std::string>& all) const {
    std::string text;
    for (const std::string& each : all) text += sentence(each);
    return text;
  }

  std::string facts() const {
    std::vector<std::string> pieces;
    for (const Fact& fact : report_.facts) {
      if (!pieces.empty()) pieces.back() += ';';
      pieces.push_back(printable(fact.name + ": " + fact.value));
    }
    return fill(pieces, 2);
  }

  std::string causes() const {
    std::string text;
    for (const Diagnosis& cause : causes_to_show(report_)) {
      if (!text.empty()) text += '\n';
      for (const auto& [label, words] : paragraphs_of(cause))
        text += sentence(fmt::format("{}: {}", label, words));
    }
    return text;
  }

  std::string finding(const Check& check) const {
    return sentence(check.name + ": " + check.detail,
                    is_exact(report_) ? "" : fmt::format("(p = {})", p_text(check)));
  }

  std::string failures(Outcome outcome) const {
    std::string text;
    for (const Check& check : report_.checks) {
      if (outcome_of(check) == outcome) text += finding(check);
    }
    return text;
  }

  // The first finding of each cause, and one line for its further symptoms.
  std::string findings() const {
    constexpr std::size_t kShownIfUnexplained = 4;
    const std::vector<Diagnosis> all = causes_to_show(report_);
    if (style_.verbose || all.empty()) return failures(Outcome::fail);
    std::string text;
    for (const Diagnosis& cause : all) {
      const std::size_t most = cause.kind == "unexplained" ? kShownIfUnexplained : 1;
      std::vector<std::string_view> folded;
      std::size_t shown = 0;
      for (const std::string& name : cause.checks) {
        const Check* check = report_.find(name);
        if (check != nullptr && shown++ < most) {
          text += finding(*check);
        } else {
          folded.emplace_back(name);
        }
      }
      if (folded.empty()) continue;
      text += sentence(fmt::format("{}: {} (--verbose shows {})",
                                   most == 1 ? "further symptoms" : "weaker findings",
                                   fmt::join(folded, ", "), folded.size() == 1 ? "it" : "them"));
    }
    return text;
  }

  std::string passed_checks() const {
    if (style_.verbose) return section("Passed, with these p-values", p_values());
    const Check* least = nullptr;
    int count = 0;
    for (const Check& check : report_.checks) {
      if (outcome_of(check) != Outcome::pass) continue;
      ++count;
      if (least == nullptr || check.log_p < least->log_p) least = &check;
    }
    if (least == nullptr) return "";
    std::string text = fmt::format("{} check{}", count, count == 1 ? "" : "s");
    if (least->log_p < 0)
      text += fmt::format("; the smallest p-value is {}, of {}", p_text(*least), least->name);
    return section("Passed", sentence(text));
  }

  std::string details(Outcome outcome) const {
    std::string text;
    for (const Check& check : report_.checks) {
      if (outcome_of(check) == outcome) text += sentence(check.name + ": " + check.detail);
    }
    return text;
  }

  std::string plot() const {
    const auto failed = [&](const std::string& name) {
      const Check* check = report_.find(name);
      return check != nullptr && check->verdict == Verdict::fail;
    };
    for (const Plot& plot : report_.plots) {
      if (std::ranges::any_of(plot.checks, failed)) {
        return section(printable(plot.title), plot_as_text(plot, style_));
      }
    }
    return "";
  }

  std::string matrix() const {
    if (report_.cells.empty()) return "";
    return section("Cells: " + cell_totals(report_, ".", "X"),
                   matrix_as_text(report_.cells, style_));
  }

  std::string cell_entry(const Cell& cell) const {
    return sentence(fmt::format("{} {}: {}", cell.column, cell.row,
                                style_.verbose ? cell.detail : finding_of(cell))) +
           command("    $ ", cell.repeat);
  }

  std::string cells(Outcome outcome) const {
    std::string text;
    for (const Cell& cell : report_.cells) {
      if (outcome_of(cell) == outcome) text += cell_entry(cell);
    }
    return text;
  }

  std::string failed_cells() const {
    std::string text;
    for (const auto& [title, members] : failed_cells_by_cause(report_)) {
      std::string lines;
      for (const Cell* cell : members) lines += cell_entry(*cell);
      text += section(fmt::format("Cells that fail ({})", printable(title)), lines);
    }
    return text;
  }

  // Several to a line.
  std::string p_values() const {
    std::vector<std::string> entries;
    std::size_t width = 1;
    for (const Check& check : report_.checks) {
      if (outcome_of(check) != Outcome::pass) continue;
      entries.push_back(fmt::format("  {} {}", printable(check.name), p_text(check)));
      width = std::max(width, entries.back().size());
    }
    const std::size_t columns =
        std::max<std::size_t>(1, (style_.width == 0 ? 90 : style_.width) / width);
    std::string text;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const bool last = (i + 1) % columns == 0 || i + 1 == entries.size();
      text += last ? entries[i] + '\n' : fmt::format("{:{}}", entries[i], width);
    }
    return text;
  }

  Report report_;
  TextStyle style_;
};

}  // namespace

std::string to_text(const Report& report, TextStyle style) { return Writer(report, style).write(); }

std::ostream& operator<<(std::ostream& out, const Report& report) { return out << to_text(report); }

}  // namespace randassay
