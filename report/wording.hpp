// What the renderers say alike, and how they keep users' text from being taken as anything else.
#pragma once

#include <string>
#include <string_view>

#include <randassay/report.hpp>

namespace randassay::reporting {

// An exact report has no p-values: what its checks saw is the result.
inline bool is_exact(const Report& report) { return report.alpha == 0; }

// How a check or a cell is shown. An accepted failure has the verdict pass, and is not shown as
// one.
enum class Outcome : std::uint8_t { pass, fail, inconclusive, accepted };

template <class CheckOrCell>
Outcome outcome_of(const CheckOrCell& judged) {
  if (judged.verdict == Verdict::inconclusive) return Outcome::inconclusive;
  if (judged.verdict == Verdict::fail) return Outcome::fail;
  return judged.accepted ? Outcome::accepted : Outcome::pass;
}

template <class CheckOrCell>
std::string_view outcome_name(const CheckOrCell& judged) {
  return outcome_of(judged) == Outcome::accepted ? "accepted" : name_of(judged.verdict);
}

std::string_view headline(Verdict verdict);

// "16,777,216 values, alpha 1e-09, 0.2 s"
std::string extent(const Report& report);

std::string p_text(const Check& check);

// A finding, with a capital and a full stop. One that starts with a formula keeps its case.
std::string as_sentence(std::string finding);

// printable(), as the content or a quoted attribute of HTML or XML.
std::string escaped(std::string_view text);

}  // namespace randassay::reporting
