// A user's own density: pdf(formula,lo,hi), and FromPdf.
#include <fmt/format.h>

#include <boost/math/special_functions/chebyshev.hpp>
#include <mutex>

#include <randassay/density.hpp>

#include "stats/laws/density/formula.hpp"
#include "stats/laws/density/integration.hpp"
#include "stats/laws/laws.hpp"

namespace randassay {
namespace stats {
namespace {

using density::Cell;
using density::PowerEnd;

// The law of an integrated density. Each tail is summed from its own end.
class TabulatedLaw final : public TailLaw {
 public:
  explicit TabulatedLaw(const density::Integral& integral) : total_(integral.total) {
    const auto share = [&](long double mass) { return static_cast<double>(mass / integral.total); };
    for (const Cell& cell : integral.cells) {
      if (share(cell.mass) > 0)
        pieces_.push_back({cell.from, cell.to, share(cell.mass), cell.share_series()});
    }
    for (const PowerEnd& end : integral.ends) {
      if (share(end.mass) > 0)
        pieces_.push_back(
            {std::min(end.cut, end.end), std::max(end.cut, end.end), share(end.mass), {}, end});
    }
    std::ranges::sort(pieces_, {}, &Piece::from);
    long double below = 0;
    long double above = 0;
    for (std::size_t i = 0, back = pieces_.size() - 1; i < pieces_.size(); ++i, --back) {
      pieces_[i].below = static_cast<double>(std::exchange(below, below + pieces_[i].mass));
      pieces_[back].above = static_cast<double>(std::exchange(above, above + pieces_[back].mass));
      ends_.push_back(pieces_[i].to);
    }
  }

  long double total() const { return total_; }
  bool is_beyond_all_mass(double x) const { return x < pieces_[0].from || x > ends_.back(); }

 private:
  struct Piece {
    // The share of its mass on one side of x.
    double share(Tail which, double x) const {
      if (x <= from) return which == Tail::lower ? 0 : 1;
      if (end) {
        const double log_ratio =
            std::log(std::abs(x - end->anchor)) - std::log(std::abs(end->cut - end->anchor));
        const double exponent = -end->power * std::abs(log_ratio);
        return (which == Tail::lower) == (end->end == from) ? std::exp(exponent)
                                                            : -std::expm1(exponent);
      }
      const double lower = boost::math::chebyshev_clenshaw_recurrence(
          series.data(), series.size(), (x - from) / (to - from) * 2 - 1);
      return std::clamp(which == Tail::lower ? lower : 1 - lower, 0.0, 1.0);
    }

    double from;
    double to;
    double mass;
    std::array<double, Cell::kNodes + 1> series;
    std::optional<PowerEnd> end = {};
    double below = 0;
    double above = 0;
  };

  double tail(Tail which, double x) const override {
    const std::size_t i = std::ranges::upper_bound(ends_, x) - ends_.begin();
    if (i == pieces_.size()) return which == Tail::lower ? 1 : 0;
    const Piece& piece = pieces_[i];
    return std::min(1.0, (which == Tail::lower ? piece.below : piece.above) +
                             piece.mass * piece.share(which, x));
  }

  long double total_;
  std::vector<Piece> pieces_;  // In order. Those without mass are left out.
  std::vector<double> ends_;
};

}  // namespace

class DensityLaw : public TailLaw {
 public:
  DensityLaw(DensityAt density, double lo, double hi, const std::vector<double>& landmarks)
      : density_(std::move(density)),
        lo_(lo),
        hi_(hi),
        table_(density::integrate(density_, lo, hi, landmarks)),
        median_(table_.quantile(0.5)),
        spread_(table_.upper_quantile(0.25) - table_.quantile(0.25)) {}

  double quantile(double p) const final { return p > 0 ? table_.quantile(p) : lo_; }
  double upper_quantile(double p) const final { return p > 0 ? table_.upper_quantile(p) : hi_; }

  // Its sampler is unknown, and gets what one of a location and a scale would.
  double arithmetic_error(double x, Roundoff roundoff) const final {
    return location_scale_error(x, median_, spread_, roundoff);
  }

 private:
  double tail(Tail which, double x) const final {
    if (x > lo_ && x < hi_ && table_.is_beyond_all_mass(x)) require_no_mass_at(x);
    return which == Tail::lower ? table_.cdf(x) : table_.survival(x);
  }

  // An audit asks about its most extreme values. If one lies in a peak that the integration missed,
  // the sampler must not be blamed.
  void require_no_mass_at(double x) const {
    double value = 0;
    const std::scoped_lock lock(mutex_);
    density_(&x, 1, &value);
    if (!std::isfinite(value) || value * std::abs(x - median_) < 1e-30 * table_.total()) return;
    throw ArgumentError(fmt::format(
        "the density is {:.6g} at x = {:.17g}, in a peak too narrow to be found; give that x as a "
        "landmark",
        value, x));
  }

  DensityAt density_;
  mutable std::mutex mutex_;
  double lo_;
  double hi_;
  TabulatedLaw table_;
  double median_;
  double spread_;
};

namespace {

DensityAt one_at_a_time(std::function<double(double)> density) {
  return [density = std::move(density)](const double* x, std::size_t count, double* out) {
    std::transform(x, x + count, out, std::cref(density));
  };
}

}  // namespace

class FormulaDensityLaw final : public DensityLaw {
 public:
  explicit FormulaDensityLaw(Parameters given)
      : FormulaDensityLaw(std::make_shared<density::Formula>(given.argument(0).text()), given) {}

 private:
  FormulaDensityLaw(const std::shared_ptr<density::Formula>& formula, Parameters given)
      : DensityLaw(one_at_a_time([formula](double x) { return (*formula)(x); }), given[1], given[2],
                   formula->landmarks()) {}
};

template LawFactory make_law<FormulaDensityLaw>;

}  // namespace stats

Distribution FromPdf(std::string name, DensityAt density, double lo, double hi,
                     const std::vector<double>& landmarks) {
  return {std::move(name),
          std::make_shared<stats::DensityLaw>(std::move(density), lo, hi, landmarks)};
}

Distribution FromPdf(std::string name, std::function<double(double)> density, double lo, double hi,
                     const std::vector<double>& landmarks) {
  return FromPdf(std::move(name), stats::one_at_a_time(std::move(density)), lo, hi, landmarks);
}

Distribution FromPdf(std::string name, std::function<double(double)> density, double lo,
                     double hi) {
  return FromPdf(std::move(name), std::move(density), lo, hi, {});
}

}  // namespace randassay
