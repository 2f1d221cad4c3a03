#include "report/wording.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>

#include <randassay/detail/wording.hpp>

namespace randassay::reporting {
namespace {

bool is_printable(char32_t c) {
  const auto within = [c](char32_t low, char32_t high) { return c >= low && c <= high; };
  return within(0x20, 0x10FFFF) && !within(0x7F, 0x9F) && !within(0x2028, 0x202E) &&
         !within(0x2066, 0x2069) && !within(0xD800, 0xDFFF) && !within(0xFFFE, 0xFFFF);
}

// The bytes of the first character if it is printable, else 0.
std::size_t printable_length(std::string_view text) {
  constexpr std::array<char32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return is_printable(lead) ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t c = lead & 0x7FU >> length;
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    c = c << 6 | (byte & 0x3F);
  }
  return c >= kLeast[length] && is_printable(c) ? length : 0;
}

}  // namespace

std::string_view headline(Verdict verdict) {
  if (verdict == Verdict::inconclusive) return "INCONCLUSIVE";
  return verdict == Verdict::pass ? "PASS" : "FAIL";
}

std::string extent(const Report& report) {
  return fmt::format("{}{} values, {}{:.{}f} s", report.interrupted ? "interrupted after " : "",
                     detail::with_commas(report.n),
                     is_exact(report) ? "" : fmt::format("alpha {}, ", report.alpha),
                     report.seconds, report.seconds < 1 ? 3 : 1);
}

std::string p_text(const Check& check) {
  const double log10_p = check.log10_p();
  if (std::isinf(log10_p)) return "0";
  if (log10_p > -300) return fmt::format("{:.2g}", check.p_value());
  return fmt::format("1e{:.0f}", log10_p);
}

std::string as_sentence(std::string finding) {
  if (finding.empty()) return finding;
  const std::size_t letters = finding.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  const bool is_word = letters != 0 && letters != std::string::npos && finding[letters] == ' ';
  if (is_word && (letters > 1 || finding[0] == 'a')) finding[0] += 'A' - 'a';
  return finding.ends_with('.') ? finding : finding + '.';
}

std::string escaped(std::string_view text) {
  constexpr std::string_view kMarkup = "&<>\"";
  constexpr std::array<std::string_view, 4> kEntities = {"&amp;", "&lt;", "&gt;", "&quot;"};
  std::string safe;
  for (const char& c : printable(text)) {
    const std::size_t at = kMarkup.find(c);
    safe += at == std::string_view::npos ? std::string_view(&c, 1) : kEntities[at];
  }
  return safe;
}

}  // namespace randassay::reporting

std::string randassay::printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::size_t length = reporting::printable_length(text);
    if (length == 0) safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    safe += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}
