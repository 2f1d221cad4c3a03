// The accumulator for a table of weights of which some are 0. Besides its sketch, it keeps the
// first value that is such a class.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include <randassay/detail/wording.hpp>

#include "commands/audit/draws.hpp"
#include "stats/diagnosis/diagnose.hpp"
#include "stats/numerics/tails.hpp"
#include "stats/tokens/masked.hpp"

namespace randassay::commands {
namespace {

using detail::with_commas;
using stats::tokens::MaskedDraws;

// The saved sketch is followed by any masked draws, and then by this. Without it, the bytes are
// those of a sketch alone, as in a checkpoint of format 1.
constexpr std::string_view kMark = "masked classes\n";

class MaskAccumulator final : public Accumulator {
 public:
  MaskAccumulator(const Question& question, stats::tokens::Mask mask)
      : sketch_(question), rounding_(question.rounding), mask_(std::move(mask)) {}

  Blocks blocks() const override { return sketch_.blocks(); }
  void expect(std::uint64_t n) override { sketch_.expect(n); }

  void add(unsigned worker, std::uint64_t first, const View& values) override {
    sketch_.add(worker, first, values);
    const MaskedDraws found = mask_.find(values);
    const std::scoped_lock lock(mutex_);
    found_.merge(found, first);
  }

  std::string save() override {
    std::string saved = sketch_.save();
    if (found_.count != 0)
      saved.append(reinterpret_cast<const char*>(&found_), sizeof found_).append(kMark);
    return saved;
  }

  void merge(std::string_view saved, std::uint64_t shift) override {
    MaskedDraws theirs;
    if (saved.ends_with(kMark) && saved.size() >= sizeof theirs + kMark.size()) {
      saved.remove_suffix(sizeof theirs + kMark.size());
      std::memcpy(&theirs, saved.data() + saved.size(), sizeof theirs);
    }
    sketch_.merge(saved, shift);
    found_.merge(theirs, shift);
  }

  void clear() override {
    sketch_.clear();
    found_ = {};
  }

  void judge(std::uint64_t n, Report& report) override {
    sketch_.judge(n, report);
    // Text of few digits may have rounded another class to this one.
    const Rounding rounding = rounding_ ? rounding_() : Rounding{};
    const double moved = std::max(rounding.absolute, rounding.relative * std::abs(found_.value));
    if (found_.count == 0 || moved > 0.5) return;
    Check& bounds = *std::ranges::find(report.checks, "bounds", &Check::name);
    const bool is_one = found_.count == 1;
    const std::string others = bounds.violations > found_.count ? "; " + bounds.detail : "";
    bounds.detail = fmt::format(
        "{} {} of a class that cannot be drawn; the {} at index {} is class {:.0f}, whose weight "
        "is 0{}",
        with_commas(found_.count), is_one ? "value is" : "values are", is_one ? "one" : "first",
        with_commas(found_.first), found_.value, others);
    bounds.log_p = stats::kLogImpossible;
    bounds.violations = std::max(bounds.violations, found_.count);
    bounds.statistic = static_cast<double>(found_.count);
    bounds.effect = {"count of values that are of a class that cannot be drawn", bounds.statistic,
                     0};
    bounds.place.first = found_.first;
    bounds.place.low = bounds.place.high = found_.value;
    decide(report);
    stats::diagnose_again(report, bounds);
  }

 private:
  DrawAccumulator sketch_;
  std::function<Rounding()> rounding_;
  stats::tokens::Mask mask_;
  std::mutex mutex_;
  MaskedDraws found_;
};

}  // namespace

std::unique_ptr<Accumulator> make_mask_accumulator(const Question& question) {
  auto mask = stats::tokens::Mask::of(question.distribution, question.type);
  return mask ? std::make_unique<MaskAccumulator>(question, std::move(*mask)) : nullptr;
}

}  // namespace randassay::commands
