// Audits a quasi-random generator: its words must be exactly equidistributed, and each coordinate
// must have the right shape.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <randassay/detail/wording.hpp>

#include "commands/audit/draws.hpp"
#include "generators/catalog.hpp"
#include "runs/run.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::commands {
namespace {

using detail::with_commas;

// One coordinate of a source. Those of a sequential source must be read whole, one after another.
class Coordinate final : public Source {
 public:
  Coordinate(Source& whole, unsigned dimension)
      : Source(describe(whole.info())), whole_(whole), start_(dimension * *info().size) {}

  View produce(std::uint64_t first, std::size_t count, void* scratch) override {
    return whole_.read(start_ + first, count, scratch);
  }
  View produce_on_device(std::uint64_t first, std::size_t count, void* scratch) override {
    return whole_.read_device(start_ + first, count, scratch);
  }

 private:
  static SourceInfo describe(SourceInfo info) {
    info.size = *info.size / info.dimensions;
    info.dimensions = 1;
    return info;
  }

  Source& whole_;
  std::uint64_t start_;
};

// Calls f(index, word) on each word of a source in order, as a fraction of 2^64.
template <class F>
void for_each_fraction(Source& words, Progress& progress, F f) {
  read_blocks(words, {1 << 16}, {}, progress, [&](unsigned, std::uint64_t first, View block) {
    const bool wide = block.type() == Type::u64;
    const void* data = block.data();
    for (std::size_t i = 0; i < block.size(); ++i) {
      f(first + i, wide ? static_cast<const std::uint64_t*>(data)[i]
                        : std::uint64_t{static_cast<const std::uint32_t*>(data)[i]} << 32);
    }
  });
}

// Cuts one coordinate's points into blocks of 2^m that start at a multiple of 2^m. Each of the 2^m
// equal intervals of [0,1) must then hold exactly one point of the block.
class AlignedBlocks {
 public:
  // For `count` points from number `first`.
  AlignedBlocks(std::uint64_t first, std::uint64_t count) : next_(first), left_(count) {}

  void add(std::uint64_t fraction) {
    if (filled_ == taken_.size()) start_block();
    taken_[m_ == 0 ? 0 : fraction >> (64 - m_)] = true;
    if (++filled_ < taken_.size() || !fault_.empty()) return;
    if (const auto empty = std::find(taken_.begin(), taken_.end(), false); empty != taken_.end()) {
      fault_ =
          fmt::format("of the 2^{0} points from number {1}, none lies in interval {2} of 2^{0}", m_,
                      with_commas(next_ - filled_), with_commas(empty - taken_.begin()));
    }
  }

  // Describes the first block that was uneven. Empty if none was.
  const std::string& fault() const { return fault_; }

 private:
  void start_block() {
    constexpr int kLargest = 24;
    m_ = std::min({std::countr_zero(next_), static_cast<int>(std::bit_width(left_)) - 1, kLargest});
    taken_.assign(std::size_t{1} << m_, false);
    filled_ = 0;
    next_ += taken_.size();
    left_ -= taken_.size();
  }

  std::uint64_t next_;  // The first point of the next block.
  std::uint64_t left_;  // The points from there on.
  int m_ = 0;
  std::vector<bool> taken_;
  std::size_t filled_ = 0;
  std::string fault_;
};

Check uneven(std::uint64_t dimension, const std::string& fault) {
  return {"equidistribution", 1, stats::kLogImpossible,
          fmt::format("in dimension {}, {}", dimension, fault), 0};
}

// Point i and the one whose number lacks i's top bit lie in one block, so they may not share an
// interval. That shows an index cut to 32 bits, without making 2^32 points. `first_point` has the
// coordinates of the point at the request's offset.
std::optional<Check> check_far_index(Request request, const std::vector<std::uint64_t>& first_point,
                                     Progress& progress) {
  const std::uint64_t offset = request.spec.offset;
  const int m = static_cast<int>(std::bit_width(offset));
  request.spec.offset -= std::bit_floor(offset);
  request.spec.n = first_point.size();
  if (m == 0) return std::nullopt;
  const auto earlier = open_source(request);
  if (m > static_cast<int>(8 * size_of(earlier->info().type))) return std::nullopt;
  std::optional<Check> failure;
  for_each_fraction(*earlier, progress, [&](std::uint64_t dimension, std::uint64_t fraction) {
    if (failure || (fraction ^ first_point[dimension]) >> (64 - m) != 0) return;
    failure =
        uneven(dimension, fmt::format("points {} and {} lie in the same interval of 2^{}",
                                      with_commas(request.spec.offset), with_commas(offset), m));
  });
  return failure;
}

// The words are read once and in order, since a library's generator cannot seek.
Check check_equidistribution(Request request, const Options& options) {
  request.distribution.reset();
  request.spec.type.reset();
  request.spec.variant.clear();
  const auto words = open_source(request);
  Progress progress(options, 0);
  std::vector<std::uint64_t> first_point;
  for (unsigned dimension = 0; dimension < words->info().dimensions; ++dimension) {
    Coordinate coordinate(*words, dimension);
    AlignedBlocks blocks(request.spec.offset, coordinate.info().size.value());
    for_each_fraction(coordinate, progress, [&](std::uint64_t point, std::uint64_t fraction) {
      if (point == 0) first_point.push_back(fraction);
      blocks.add(fraction);
    });
    if (!blocks.fault().empty()) return uneven(dimension, blocks.fault());
    if (options.stopped()) throw Interrupted();
  }
  return check_far_index(request, first_point, progress)
      .value_or(Check{
          "equidistribution", 0, 0,
          "each aligned block of 2^m words, up to 2^24, has one in each of 2^m intervals", 0});
}

}  // namespace

void audit_quasi_random(Source& source, const Request& request, const Question& question,
                        Report& report) {
  refuse_idle_resolution(question);
  const Options& options = question.options;
  const unsigned dimensions = source.info().dimensions;
  const auto bins = std::make_shared<stats::BinnedLaw>(question.distribution, question.type);
  Question each = question;
  each.n = *question.n / dimensions;
  Progress progress(options, *question.n);
  report.enough_data = true;
  bool has_failed = false;
  for (unsigned dimension = 0; dimension < dimensions && (dimension == 0 || !options.stopped());
       ++dimension) {
    Coordinate coordinate(source, dimension);
    Report part;
    part.alpha = options.alpha / dimensions;
    DrawAccumulator counts(each, bins, stats::Sampling::low_discrepancy);
    judge_counts(counts, accumulate(coordinate, {}, counts, progress), part);
    report.n += part.n;
    report.enough_data = report.enough_data && part.enough_data;
    if (dimension == 0) {
      report.notes = part.notes;
      report.power_claims = part.power_claims;
      report.checks.resize(part.checks.size());
    }
    if (dimension == 0 || (part.verdict == Verdict::fail && !has_failed)) report.plots = part.plots;
    has_failed = has_failed || part.verdict == Verdict::fail;
    for (std::size_t i = 0; i < part.checks.size(); ++i) {
      Check& check = part.checks[i];
      check.log_p = stats::log_smallest_of(check.log_p, dimensions);
      if (dimensions > 1)
        check.detail = fmt::format("in dimension {}, {}", dimension, check.detail);
      if (dimension == 0 || check.log_p < report.checks[i].log_p) report.checks[i] = check;
    }
  }
  if (request.spec.seed != kDefaultSeed)
    report.notes.emplace_back("a quasi-random generator has no seed, so --seed changes nothing");
  report.checks.insert(report.checks.begin(), check_equidistribution(request, options));
}

}  // namespace randassay::commands
