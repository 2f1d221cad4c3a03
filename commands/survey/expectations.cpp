#include "commands/survey/expectations.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include <randassay/error.hpp>

#include "sources/files/input.hpp"

namespace randassay::commands {
namespace {

constexpr std::size_t kLargestFile = 16 << 20;

double size_of(const Check& check) { return std::sqrt(-2 * check.log_p); }

// The same defect shows with more evidence in a longer run, and with more or less at another seed.
// A quarter more, and seven standard errors, is beyond both.
double largest_accepted(double size, double growth) {
  return 1.25 * size * std::sqrt(std::max(1.0, growth)) + 7;
}

// A check this near to failing fails at some other seeds.
constexpr double kNearFailure = 2.5;
// And one this far beyond it, at all.
constexpr double kSureFailure = 12;

std::string trimmed(const std::string& text) {
  constexpr const char* kBlank = " \t\r";
  const std::size_t first = text.find_first_not_of(kBlank);
  return first == std::string::npos ? ""
                                    : text.substr(first, text.find_last_not_of(kBlank) + 1 - first);
}

// A file's name may have a # in it.
std::string without_comment(const std::string& line) {
  const std::size_t bar = trimmed(line).starts_with('#') ? 0 : line.find('|');
  return line.substr(0, line.find('#', bar == std::string::npos ? 0 : bar));
}

bool read_number(const std::string& text, double& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() && number >= 0;
}

}  // namespace

Expectations::Expectations(const std::string& path) {
  std::string text(kLargestFile + 1, '\0');
  text.resize(files::Input(path).read(0, text.size(), text.data()));
  if (text.size() > kLargestFile)
    throw InputError(fmt::format("{} is over 16 MiB, too large for --expect", path));
  // Lines may end with CR alone.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::istringstream lines(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream stream(trimmed(without_comment(line)));
    std::vector<std::string> fields;
    for (std::string field; std::getline(stream, field, '|');) fields.push_back(trimmed(field));
    if (fields.empty()) continue;
    Known known{0, 0, trimmed(line)};
    if (fields.size() != 4 || !read_number(fields[2], known.size) ||
        !read_number(fields[3], known.n) || (known.n == 0 && !std::isinf(known.size))) {
      throw InputError(
          fmt::format("{}, line {}: the form is CELL | CHECK | SIZE | N", path, number));
    }
    cells_[fields[0]][fields[1]] = known;
  }
}

void Expectations::apply(const std::string& cell, Report& report) const {
  const auto found = cells_.find(cell);
  if (found == cells_.end()) return;
  if (report.verdict != Verdict::fail) {
    if (report.passed())
      report.notes.push_back(fmt::format("{}: the expected failure has vanished", cell));
    return;
  }
  std::vector<std::string> accepted;
  report.verdict = Verdict::pass;
  for (Check& check : report.checks) {
    if (check.verdict != Verdict::fail) continue;
    const auto known = found->second.find(check.name);
    if (known == found->second.end()) {
      report.verdict = Verdict::fail;
    } else if (size_of(check) > largest_accepted(known->second.size, report.n / known->second.n)) {
      report.verdict = Verdict::fail;
      check.detail += fmt::format("; this is worse than expected (size {:.3g}, not {:.3g})",
                                  size_of(check), known->second.size);
    } else {
      check.verdict = Verdict::pass;
      check.detail = "as expected, " + check.detail;
      accepted.push_back(check.name);
    }
  }
  for (const auto& [name, known] : found->second) {
    const Check* check = report.find(name);
    if (known.size > kSureFailure && (check == nullptr || size_of(*check) < kNearFailure)) {
      report.notes.push_back(
          fmt::format("{}: the expected failure of {} has vanished", cell, name));
    }
  }
  if (!accepted.empty())
    report.notes.push_back(
        fmt::format("{}: fails {} as expected", cell, fmt::join(accepted, ", ")));
  // What a pass would have caught is no longer true of this one.
  report.power.clear();
}

void Expectations::replace(const std::string& cell, const Report& report) {
  cells_.erase(cell);
  for (const Check& check : report.checks) {
    if (report.verdict != Verdict::fail || size_of(check) < kNearFailure) continue;
    cells_[cell][check.name] = {size_of(check), static_cast<double>(report.n),
                                fmt::format("{} | {} | {:.3g} | {}  # {}", cell, check.name,
                                            size_of(check), report.n, check.detail)};
  }
}

std::string Expectations::text() const {
  std::string text = "# Accepted failures: CELL | CHECK | SIZE | N\n";
  for (const auto& [cell, checks] : cells_) {
    for (const auto& [name, known] : checks) text += known.line + '\n';
  }
  return text;
}

}  // namespace randassay::commands
