#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/drawings.hpp"
#include "report/matrix.hpp"
#include "report/scale.hpp"
#include "report/wording.hpp"

namespace randassay::reporting {
namespace {

constexpr int kPlotRows = 9;

int slot(double position, int slots) {
  return static_cast<int>(std::lround(position * (slots - 1)));
}

std::size_t width_of(TextStyle style) { return style.width == 0 ? 100 : style.width; }

std::string line_of(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text + '\n';
}

// Paints each failure's mark.
std::string with_failures(std::string_view marks, TextStyle style) {
  std::string text;
  for (const char mark : marks)
    text += mark == 'X' ? painted("X", Verdict::fail, style) : std::string{mark};
  return text;
}

// From the bottom row up. Where marks meet, the one that says most stays.
std::vector<std::string> rasterise(const Plot& plot, const Figure& figure, int columns) {
  constexpr std::string_view kRanks = " .-oX";
  std::vector<std::string> rows(kPlotRows, std::string(columns, ' '));
  const auto put = [&](int column, int row, char mark) {
    char& held = rows[row][column];
    if (kRanks.find(mark) > kRanks.find(held)) held = mark;
  };
  for (int column = 0; column < columns; ++column) {
    const std::optional<Range> range = figure.band_at(column / (columns - 1.0));
    if (!range) continue;
    put(column, slot(range->low, kPlotRows), '.');
    put(column, slot(range->high, kPlotRows), '.');
  }
  for (std::size_t i = 0; i < plot.series.size(); ++i) {
    const char plain = plot.series[i].style == Series::Style::reference ? '-' : 'o';
    for (const Figure::Mark& mark : figure.series[i]) {
      put(slot(mark.x, columns), slot(mark.y, kPlotRows), mark.outside ? 'X' : plain);
    }
  }
  return rows;
}

char mark_of(const Cell* cell) {
  if (cell == nullptr) return ' ';
  if (cell->verdict == Verdict::inconclusive) return '?';
  if (outcome_of(*cell) == Outcome::accepted) return 'a';
  return cell->verdict == Verdict::pass ? '.' : 'X';
}

std::size_t longest(const std::vector<std::string>& texts) {
  std::size_t most = 0;
  for (const std::string& text : texts) most = std::max(most, text.size());
  return most;
}

// The columns' names, by number, in as many columns as fit.
std::string legend(const Matrix& matrix, std::size_t width) {
  std::vector<std::string> entries;
  for (const std::string_view name : matrix.columns()) {
    entries.push_back(fmt::format("{:5} {}", entries.size() + 1, printable(name)));
  }
  const std::size_t across = std::max<std::size_t>(1, width / longest(entries));
  const std::size_t down = (entries.size() + across - 1) / across;
  std::string text;
  for (std::size_t row = 0; row < down; ++row) {
    std::string line;
    for (std::size_t i = row; i < entries.size(); i += down) {
      line += fmt::format("{:{}}", entries[i], longest(entries));
    }
    text += line_of(line);
  }
  return text;
}

}  // namespace

std::string painted(std::string_view text, Verdict verdict, TextStyle style) {
  if (!style.colour) return std::string(text);
  const int colour = verdict == Verdict::pass ? 32 : verdict == Verdict::fail ? 31 : 33;
  return fmt::format("\x1b[1;{}m{}\x1b[0m", colour, text);
}

std::string plot_as_text(const Plot& plot, TextStyle style) {
  const Figure figure(plot);
  std::vector<std::string> labels(kPlotRows);
  for (const Tick& tick : figure.y.ticks(4)) labels[slot(tick.position, kPlotRows)] = tick.label;
  const int margin = static_cast<int>(longest(labels)) + 2;
  const int columns = std::clamp(static_cast<int>(width_of(style)) - margin - 8, 20, 65);
  const std::vector<std::string> rows = rasterise(plot, figure, columns);

  std::string text = line_of("  " + printable(plot.y.label));
  for (int row = kPlotRows - 1; row >= 0; --row) {
    text +=
        line_of(fmt::format("{:>{}} |{}", labels[row], margin, with_failures(rows[row], style)));
  }
  std::string axis(columns, '-');
  std::string numbers;
  for (const Tick& tick : figure.x.ticks(columns / 9)) {
    const int column = slot(tick.position, columns);
    const int start = margin + 2 + column - static_cast<int>(tick.label.size()) / 2;
    if (start <= std::ssize(numbers)) continue;
    axis[column] = '+';
    numbers.resize(start, ' ');
    numbers += tick.label;
  }
  text += fmt::format("{:{}} +{}\n", "", margin, axis) + line_of(numbers);
  return text +
         line_of(fmt::format("{:{}}  {}{}", "", margin, printable(plot.x.label),
                             figure.band.empty() ? "" : "   (. the band's edges, X outside them)"));
}

std::string matrix_as_text(const std::vector<Cell>& cells, TextStyle style) {
  const Matrix matrix(cells);
  std::vector<std::string> names;
  for (const std::string_view row : matrix.rows()) names.push_back(printable(row));
  const std::size_t margin = longest(names) + 4;
  // Columns go in groups of five, each under the number of its first.
  constexpr std::size_t kGroup = 5;
  const std::size_t room = std::max(width_of(style), margin + 12) - margin;
  const std::size_t across = room / (kGroup + 1) * kGroup;
  std::string text;
  for (std::size_t first = 0; first < matrix.columns().size(); first += across) {
    const std::size_t end = std::min(first + across, matrix.columns().size());
    std::string numbers(margin, ' ');
    for (std::size_t i = first; i < end; i += kGroup) numbers += fmt::format("{:<6}", i + 1);
    text += line_of(numbers);
    for (std::size_t row = 0; row < names.size(); ++row) {
      std::string marks;
      for (std::size_t column = first; column < end; ++column) {
        marks += mark_of(matrix.at(row, column));
        if ((column + 1) % kGroup == 0) marks += ' ';
      }
      if (marks.find_first_not_of(' ') == std::string::npos) continue;
      text +=
          line_of(fmt::format("  {:{}}{}", names[row], margin - 2, with_failures(marks, style)));
    }
    text += '\n';
  }
  return text + legend(matrix, width_of(style));
}

}  // namespace randassay::reporting
