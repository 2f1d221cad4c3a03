// A Report for a terminal: the verdict, what is wrong, and then the rest.
#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include <randassay/report.hpp>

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
    text += facts() + section("What is wrong", failures(Outcome::fail)) + plot() + matrix();
    text += section("Cells that fail", cells(Outcome::fail));
    text += section("Accepted failures", failures(Outcome::accepted) + cells(Outcome::accepted));
    text += section("Cells not judged", cells(Outcome::inconclusive));
    text += is_exact(report_) ? section("Found", details(Outcome::pass))
                              : section("Passed, with these p-values", p_values());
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

  std::string failures(Outcome outcome) const {
    std::string text;
    for (const Check& check : report_.checks) {
      if (outcome_of(check) != outcome) continue;
      text += sentence(check.name + ": " + check.detail,
                       is_exact(report_) ? "" : fmt::format("(p = {})", p_text(check)));
    }
    return text;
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

  std::string cells(Outcome outcome) const {
    std::string text;
    for (const Cell& cell : report_.cells) {
      if (outcome_of(cell) != outcome) continue;
      text += sentence(fmt::format("{} {}: {}", cell.column, cell.row, cell.detail));
      text += command("    $ ", cell.repeat);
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
