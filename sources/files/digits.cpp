#include "sources/files/digits.hpp"

#include <cmath>
#include <vector>

namespace randassay::files {
namespace {

// The bits in a significand.
int precision_of(Type type) {
  if (type == Type::f16) return 11;
  if (type == Type::bf16) return 8;
  return type == Type::f32 ? 24 : 53;
}

}  // namespace

Printed printed_from(Type type, std::span<const Number> numbers) {
  constexpr double kProof = 40;       // In bits of evidence.
  constexpr double kMostFromOne = 2;  // So that a few round values, such as 0.5, prove nothing.
  std::vector<double> witnesses;
  double bits = 0;
  for (const Number& number : numbers) {
    const double value = magnitude_of(number);
    if (value == 0 || !std::isfinite(value)) continue;
    const double narrowed = visit_floating(
        type, [&](auto zero) { return static_cast<double>(static_cast<decltype(zero)>(value)); });
    if (!is_printed_from(narrowed, value, number)) return Printed::no;
    if (bits >= kProof) continue;
    const double spacing = std::ldexp(1.0, std::ilogb(value) + 1 - precision_of(type));
    const double step = std::max(last_place(number), value == std::floor(value) ? 1.0 : 0.0);
    if (spacing < 1.5 * step || std::ranges::find(witnesses, value) != witnesses.end()) continue;
    witnesses.push_back(value);
    bits += std::min(kMostFromOne, std::log2(spacing / step));
  }
  return bits >= kProof ? Printed::surely : Printed::perhaps;
}

Rounding DigitsSeen::rounding(Type type) const {
  if (finest_place_ == std::numeric_limits<int>::max()) return {};
  Rounding rounding;
  rounding.absolute = 0.5 * std::pow(10.0, std::min(finest_place_, 300));
  const auto significant = std::ranges::upper_bound(kPowersOfTen, longest_) - kPowersOfTen.begin();
  const bool restores = significant >= 1 + std::ceil(precision_of(type) * std::log10(2.0));
  // Were all numbers written to the finest place, the largest would have more digits than any has.
  const bool limited = largest_ >= std::pow(10.0, finest_place_ + significant) * (1 - 1e-15);
  if (limited && longest_ != 0 && !restores) rounding.relative = 5 * std::pow(10.0, -significant);
  return rounding;
}

std::optional<Type> integer_type_of(std::span<const Number> numbers) {
  constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
  bool fits_signed = true;
  bool fits_unsigned = true;
  for (const Number& number : numbers) {
    if (number.form != Number::Form::integer) return std::nullopt;
    fits_signed = fits_signed && number.digits <= kSignBit - (number.negative ? 0 : 1);
    fits_unsigned = fits_unsigned && !number.negative;
  }
  if (fits_signed) return Type::i64;
  return fits_unsigned ? std::optional(Type::u64) : std::nullopt;
}

}  // namespace randassay::files
