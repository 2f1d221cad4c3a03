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

// One coordinate of a source.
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

// Words as fractions of 2^64.
std::vector<std::uint64_t> read_fractions(Source& words, std::uint64_t first, std::size_t count) {
  Buffer<std::uint64_t> scratch(count, Memory::host);
  const View values = words.read(first, count, scratch.data());
  std::vector<std::uint64_t> fractions(count);
  for (std::size_t i = 0; i < count; ++i) {
    fractions[i] = values.type() == Type::u64 ? values.as<std::uint64_t>()[i]
                                              : std::uint64_t{values.as<std::uint32_t>()[i]} << 32;
  }
  return fractions;
}

constexpr int kLargestBlock = 24;

// In every block of 2^m points that starts at a multiple of 2^m, each of the 2^m equal cells has
// exactly one. Describes the first block that breaks this, if any does.
std::string first_uneven_block(Source& words, std::uint64_t offset, Progress& progress) {
  constexpr std::uint64_t kPiece = 1 << 20;
  const std::uint64_t n = *words.info().size;
  for (std::uint64_t done = 0; done < n && !progress.stopped();) {
    const int m = std::min({std::countr_zero(offset + done),
                            static_cast<int>(std::bit_width(n - done)) - 1, kLargestBlock});
    const std::uint64_t size = std::uint64_t{1} << m;
    std::vector<bool> taken(size);
    for (std::uint64_t start = 0; start < size && m > 0; start += kPiece) {
      for (const std::uint64_t x : read_fractions(words, done + start, std::min(kPiece, size)))
        taken[x >> (64 - m)] = true;
    }
    if (const auto empty = std::find(taken.begin(), taken.end(), false);
        m > 0 && empty != taken.end()) {
      return fmt::format("of the 2^{} points from number {}, none lies in cell {} of 2^{}", m,
                         with_commas(offset + done), with_commas(empty - taken.begin()), m);
    }
    done += size;
  }
  return "";
}

// Point i and the one whose number lacks i's top bit share a block, so they may not share a cell.
// That shows an index cut to 32 bits, without making 2^32 points.
std::string twin_of_first_point(Source& words, Request request, unsigned dimension) {
  const std::uint64_t offset = request.spec.offset;
  const int m = static_cast<int>(std::bit_width(offset));
  if (m == 0 || m > static_cast<int>(8 * size_of(words.info().type))) return "";
  request.spec.offset -= std::bit_floor(offset);
  request.spec.n = request.spec.dimensions;
  const std::uint64_t earlier = read_fractions(*open_source(request), dimension, 1)[0];
  if ((earlier ^ read_fractions(words, 0, 1)[0]) >> (64 - m) != 0) return "";
  return fmt::format("points {} and {} lie in the same cell of 2^{}",
                     with_commas(request.spec.offset), with_commas(offset), m);
}

Check check_equidistribution(Request request, const Options& options) {
  request.distribution.reset();
  request.spec.type.reset();
  request.spec.variant.clear();
  const auto words = open_source(request);
  Progress progress(options, 0);
  for (unsigned dimension = 0; dimension < words->info().dimensions; ++dimension) {
    Coordinate coordinate(*words, dimension);
    std::string fault = first_uneven_block(coordinate, request.spec.offset, progress);
    if (fault.empty()) fault = twin_of_first_point(coordinate, request, dimension);
    if (!fault.empty())
      return {"equidistribution", 1, stats::kLogImpossible,
              fmt::format("in dimension {}, {}", dimension, fault), 0};
  }
  return {"equidistribution", 0, 0,
          "each aligned block of 2^m words, up to 2^24, has one in each of 2^m cells", 0};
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
  report.checks.insert(report.checks.begin(), check_equidistribution(request, options));
}

}  // namespace randassay::commands
