// uniform_int(lo,hi), both included. Its ends are long doubles, which hold any 64-bit integer.
#include "stats/laws/laws.hpp"

namespace randassay::stats {

class UniformIntLaw final : public CountLaw {
 public:
  explicit UniformIntLaw(Parameters given) : UniformIntLaw(given.exact[0], given.exact[1]) {}

  UniformIntLaw(long double lo, long double hi)
      : CountLaw(static_cast<double>(lo), static_cast<double>(hi)),
        lo_(lo),
        hi_(hi),
        count_(hi - lo + 1) {
    if (lo != std::floor(lo) || hi != std::floor(hi))
      throw ArgumentError("lo and hi must be whole numbers");
    if (lo > hi) throw ArgumentError("lo must not be above hi");
    if (lo < -0x1p63L || hi >= (lo < 0 ? 0x1p63L : 0x1p64L))
      throw ArgumentError("no 64-bit type holds both lo and hi");
  }

  double quantile(double p) const override {
    return static_cast<double>(lo_ + std::max(0.0L, std::ceil(p * count_) - 1));
  }
  double upper_quantile(double p) const override {
    return static_cast<double>(std::max(lo_, hi_ - std::floor(p * count_)));
  }
  double mean() const override { return static_cast<double>((lo_ + hi_) / 2); }
  double variance() const override { return static_cast<double>((count_ * count_ - 1) / 12); }

  std::optional<Relative> relative() const override {
    if (std::max(-lo_, hi_) < 0x1p53L) return std::nullopt;
    return Relative{lo_, hi_, std::make_shared<UniformIntLaw>(0, hi_ - lo_)};
  }

 private:
  double tail_within(Tail which, double k) const override {
    const long double values = which == Tail::lower ? k - lo_ + 1 : hi_ - k;
    return std::clamp(static_cast<double>(values / count_), 0.0, 1.0);
  }
  double mass_within(double /*k*/) const override { return static_cast<double>(1 / count_); }

  long double lo_;
  long double hi_;
  long double count_;
};

template LawFactory make_law<UniformIntLaw>;

}  // namespace randassay::stats
