// Audits a quasi-random generator: its words must be exactly equidistributed, and each coordinate
// must have the right shape.
#include <fmt/format.h>
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include <randassay/array.hpp>
#include <randassay/detail/wording.hpp>

#include "commands/audit/draws.hpp"
#include "commands/audit/equidistribution.hpp"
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

// A word on the host or the device, as a fraction of 2^64.
std::uint64_t fraction_at(const View& words, std::size_t index) {
  std::uint64_t word = 0;
  gather(words, index, 1, &word, Memory::host);
  return word << (64 - 8 * size_of(words.type()));
}

Check uneven(std::uint64_t dimension, const std::string& fault) {
  return {"equidistribution", 1, stats::kLogImpossible,
          fmt::format("in dimension {}, {}", dimension, fault), 0};
}

// Point i and the one whose number lacks i's top bit lie in one block, so they may not share an
// interval. That shows an index cut to 32 bits, without making 2^32 points. `first_point` has the
// coordinates of the point at the request's offset, which is not 0.
std::optional<Check> check_far_index(Request request, const std::vector<std::uint64_t>& first_point,
                                     Progress& progress) {
  const std::uint64_t offset = request.spec.offset;
  const int m = static_cast<int>(std::bit_width(offset));
  request.spec.offset -= std::bit_floor(offset);
  request.spec.n = first_point.size();
  const auto earlier = open_source(request);
  if (m > static_cast<int>(8 * size_of(earlier->info().type))) return std::nullopt;
  std::optional<Check> failure;
  read_blocks(*earlier, {1 << 16}, {}, progress, [&](unsigned, std::uint64_t first, View words) {
    for (std::size_t i = 0; i < words.size() && !failure; ++i) {
      if ((fraction_at(words, i) ^ first_point[first + i]) >> (64 - m) != 0) continue;
      failure =
          uneven(first + i, fmt::format("points {} and {} lie in the same interval of 2^{}",
                                        with_commas(request.spec.offset), with_commas(offset), m));
    }
  });
  return failure;
}

Check empty_interval(const PointLayout& layout, std::uint64_t interval) {
  const auto [first, bits] = layout.block_of(interval);
  return uneven(
      first / layout.count,
      fmt::format("of the 2^{0} points from number {1}, none lies in interval {2} of 2^{0}", bits,
                  with_commas(layout.point_of(first)), with_commas(interval - first)));
}

// The words are read once and in order, since a library's generator cannot seek.
Check check_equidistribution(Request request, const Options& options) {
  request.distribution.reset();
  request.spec.type.reset();
  request.spec.variant.clear();
  const auto words = open_source(request);
  const SourceInfo& info = words->info();
  const std::uint64_t size = info.size.value();
  const PointLayout layout{request.spec.offset, size / info.dimensions};
  // On the host, the marks of one of the largest blocks just fit the cache.
  const std::uint64_t most_marks = info.on_device ? 1 << 28 : 1 << PointLayout::kLargestBlockBits;
  const Blocks blocks{info.on_device ? most_marks : 1 << 16, 1, info.on_device};
  Progress progress(options, size);
  std::vector<std::uint64_t> first_point;
  for (std::uint64_t first = 0, end = 0; first < size; first = end) {
    end = size - first > most_marks ? layout.block_of(first + most_marks).first : size;
    IntervalMarks marks(layout, first, end, info.on_device ? Memory::device : Memory::host);
    read_blocks(*words, blocks, {first, end}, progress, [&](unsigned, std::uint64_t at, View read) {
      marks.add(at, read);
      while (layout.offset != 0 && first_point.size() * layout.count < at + read.size())
        first_point.push_back(fraction_at(read, first_point.size() * layout.count - at));
    });
    if (options.stopped()) throw Interrupted();
    if (const auto interval = marks.first_empty()) return empty_interval(layout, *interval);
  }
  if (layout.offset != 0) {
    if (auto failure = check_far_index(request, first_point, progress)) return *failure;
  }
  return {"equidistribution", 0, 0,
          "each aligned block of 2^m words, up to 2^24, has one in each of 2^m intervals", 0};
}

// Judges the coordinates one after another, and keeps each check's worst result in the report.
class CoordinateJudge {
 public:
  CoordinateJudge(const Question& question, unsigned dimensions, Report& report)
      : each_(question),
        dimensions_(dimensions),
        bins_(std::make_shared<stats::BinnedLaw>(question.distribution, question.type)),
        progress_(question.options, *question.n),
        report_(report) {
    each_.n = *question.n / dimensions;
    report.enough_data = true;
  }

  void judge_all(Source& source) {
    if (*each_.n <= kShortCoordinate) return judge_short_coordinates(source);
    for (unsigned dimension = 0; goes_on_to(dimension); ++dimension) {
      Coordinate coordinate(source, dimension);
      judge(dimension, coordinate);
    }
  }

 private:
  // To judge so few values takes longer than to count or to sort them.
  static constexpr std::uint64_t kShortCoordinate = 1 << 15;

  bool goes_on_to(unsigned dimension) const {
    return dimension < dimensions_ && (dimension == 0 || !progress_.stopped());
  }

  // The checks ignore order, so a coordinate that has the values of the last one can add nothing.
  // That is usual: a whole block of an unscrambled sequence has the same words in each.
  void judge_short_coordinates(Source& source) {
    const std::size_t points = *each_.n;
    const unsigned at_once = std::min<std::size_t>(dimensions_, (1 << 20) / points);
    each_.on_gpu = false;
    Array room(each_.type, {at_once * points});
    View read;
    std::vector<std::uint64_t> last;
    for (unsigned dimension = 0; goes_on_to(dimension); ++dimension) {
      if (dimension % at_once == 0) {
        read = source.read(dimension * points, std::min(at_once, dimensions_ - dimension) * points,
                           room.writable());
      }
      const View values = read.subview(dimension % at_once * points, points);
      if (std::vector<std::uint64_t> sorted = sorted_bits(values); sorted != last) {
        last = std::move(sorted);
        judge(dimension, *open_view(values));
      } else {
        report_.n += points;
        progress_.add(points);
      }
    }
  }

  static std::vector<std::uint64_t> sorted_bits(const View& values) {
    std::vector<std::uint64_t> bits(values.size());
    const std::size_t width = size_of(values.type());
    const char* bytes = values.as<char>();
    for (std::size_t i = 0; i < bits.size(); ++i) std::memcpy(&bits[i], bytes + i * width, width);
    hwy::Sorter()(bits.data(), bits.size(), hwy::SortAscending());
    return bits;
  }

  void judge(unsigned dimension, Source& coordinate) {
    Report part;
    part.alpha = each_.options.alpha / dimensions_;
    DrawAccumulator counts(each_, bins_, stats::Sampling::low_discrepancy);
    judge_counts(counts, accumulate(coordinate, {}, counts, progress_), part);
    report_.n += part.n;
    report_.enough_data = report_.enough_data && part.enough_data;
    if (dimension == 0) {
      report_.notes = part.notes;
      report_.power_claims = part.power_claims;
      report_.checks.resize(part.checks.size());
    }
    const bool fails = part.verdict == Verdict::fail;
    if (dimension == 0 || (fails && !has_failed_)) {
      report_.plots = part.plots;
      report_.diagnosis = part.diagnosis;
    }
    has_failed_ = has_failed_ || fails;
    for (std::size_t i = 0; i < part.checks.size(); ++i) {
      Check& check = part.checks[i];
      check.log_p = stats::log_smallest_of(check.log_p, dimensions_);
      if (dimensions_ > 1)
        check.detail = fmt::format("in dimension {}, {}", dimension, check.detail);
      if (dimension == 0 || check.log_p < report_.checks[i].log_p) report_.checks[i] = check;
    }
  }

  Question each_;
  unsigned dimensions_;
  std::shared_ptr<const stats::BinnedLaw> bins_;
  Progress progress_;
  Report& report_;
  bool has_failed_ = false;
};

}  // namespace

void audit_quasi_random(Source& source, const Request& request, const Question& question,
                        Report& report) {
  refuse_idle_resolution(question);
  CoordinateJudge(question, source.info().dimensions, report).judge_all(source);
  if (request.spec.seed != kDefaultSeed)
    report.notes.emplace_back("a quasi-random generator has no seed, so --seed changes nothing");
  report.checks.insert(report.checks.begin(), check_equidistribution(request, question.options));
}

}  // namespace randassay::commands
