// compare_exactly(): reads both sources side by side, up to their first difference.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include <randassay/compare.hpp>
#include <randassay/detail/wording.hpp>

#include "commands/compare/source_pair.hpp"
#include "commands/compare/verdict.hpp"
#include "generators/catalog.hpp"
#include "runs/run.hpp"
#include "stats/moments/power_sums.hpp"
#include "stats/values/promoted.hpp"

namespace randassay {
namespace commands {
namespace {

// A value of any type, exactly: a 64-bit integer needs the remainder.
struct Exact {
  double rounded;
  double remainder = 0;

  bool equals(const Exact& other) const {
    return (rounded == other.rounded && remainder == other.remainder) ||
           (std::isnan(rounded) && std::isnan(other.rounded));
  }
};

std::vector<Exact> exact_values(View values) {
  std::vector<Exact> exact(values.size());
  visit(values.type(), [&]<class T>(T /*zero*/) {
    std::transform(values.as<T>(), values.as<T>() + values.size(), exact.begin(), [](T x) {
      Exact value{static_cast<double>(x)};
      if constexpr (std::is_integral_v<T>) value.remainder = stats::deviation(x, value.rounded);
      return value;
    });
  });
  return exact;
}

// The first index at which they differ, or the shorter size.
std::size_t mismatch(View a, View b) {
  constexpr std::size_t kPiece = 4096;
  const std::size_t size = std::min(a.size(), b.size());
  for (std::size_t first = 0; first < size; first += kPiece) {
    const View piece_a = a.subview(first, std::min(kPiece, size - first));
    const View piece_b = b.subview(first, piece_a.size());
    if (a.type() == b.type() && std::memcmp(piece_a.data(), piece_b.data(), piece_a.bytes()) == 0)
      continue;
    const auto x = exact_values(piece_a);
    const auto y = exact_values(piece_b);
    const auto found = std::mismatch(x.begin(), x.end(), y.begin(), std::mem_fn(&Exact::equals));
    if (found.first != x.end()) return first + (found.first - x.begin());
  }
  return size;
}

std::string value_text(View values, std::size_t index) {
  return visit(values.type(), [&]<class T>(T /*zero*/) {
    const T value = values.as<T>()[index];
    if constexpr (std::is_integral_v<T>) {
      return fmt::format("{}", +value);
    } else {
      return fmt::format("{0} ({0:a})", static_cast<double>(value));
    }
  });
}

// Reads one source in order.
class Reader {
 public:
  Reader(Source& source, std::size_t block)
      : source_(source),
        block_(block),
        scratch_(block * size_of(source.info().type), Memory::host) {}

  View read(std::uint64_t first) {
    const SourceInfo& info = source_.info();
    const std::size_t count =
        std::min<std::uint64_t>(block_, info.size.value_or(UINT64_MAX) - first);
    const View values = count == 0 ? View() : source_.read(first, count, scratch_.data());
    if (first == 0 && values.empty()) throw ArgumentError("there are no values in " + info.name);
    if (info.size && values.size() < count) {
      throw ArgumentError(fmt::format("{} ended after {} values, fewer than the {} asked for",
                                      info.name, first + values.size(), *info.size));
    }
    return values;
  }

 private:
  Source& source_;
  std::size_t block_;
  Buffer<std::byte> scratch_;
};

// With `until_either_ends`, one source is a generator that just keeps up with the other.
Report first_difference(const Sources& sources, bool until_either_ends, const Options& options) {
  const Stopwatch stopwatch;
  const auto& [source_a, source_b] = sources;
  const std::size_t block =
      source_a->info().on_device || source_b->info().on_device ? 1 << 22 : 1 << 16;
  Reader reader_a(*source_a, block);
  Reader reader_b(*source_b, block);
  Progress progress(options, std::min(source_a->info().size, source_b->info().size).value_or(0));
  std::uint64_t equal = 0;
  std::uint64_t values_read = 0;
  std::string difference;
  for (bool more = true; more;) {
    const View a = reader_a.read(equal);
    const View b = reader_b.read(equal);
    const std::size_t same = mismatch(a, b);
    equal += same;
    values_read += until_either_ends ? 2 * std::min(a.size(), b.size()) : a.size() + b.size();
    if (same < std::min(a.size(), b.size())) {
      difference = fmt::format("A is {} and B is {}", value_text(a, same), value_text(b, same));
    } else if (a.size() != b.size() && !until_either_ends && !progress.stopped()) {
      difference = a.size() < b.size() ? "A has ended and B has not" : "B has ended and A has not";
    }
    progress.add(same);
    more = same == block && !progress.stopped();
  }

  Report report;
  report.subject = "A and B";
  report.n = values_read;
  report.enough_data = true;
  report.checks.push_back(
      {"exact", static_cast<double>(equal), difference.empty() ? 0 : -HUGE_VAL,
       difference.empty()
           ? fmt::format("all {} values are equal", detail::with_commas(equal))
           : fmt::format("the first difference is at index {}: {}", equal, difference),
       0});
  report.interrupted = options.stopped();
  decide(report);
  report.seconds = stopwatch.seconds();
  return report;
}

bool is_generator_of_any_length(const SourceSpec& spec) {
  return !spec.n && generators::is_generator(spec);
}

}  // namespace
}  // namespace commands

Report compare_exactly(View a, View b, const Options& options) {
  stats::refuse_empty(a, commands::kLetters[0]);
  stats::refuse_empty(b, commands::kLetters[1]);
  return commands::first_difference({open_view(a), open_view(b)}, false, options);
}

Report compare_exactly(const SourcePair& pair, const Options& options) {
  commands::Sources sources = commands::open_pair(pair, options);
  const bool a_follows = commands::is_generator_of_any_length(pair.a);
  const bool one_follows = a_follows != commands::is_generator_of_any_length(pair.b);
  if (one_follows) {
    constexpr std::uint64_t kBeyondAnyPipe = std::uint64_t{1} << 48;
    SourceSpec spec = a_follows ? pair.a : pair.b;
    spec.n = std::max<std::uint64_t>(
        1, sources[a_follows ? 1 : 0]->info().size.value_or(kBeyondAnyPipe));
    sources[a_follows ? 0 : 1] = open_source({spec, pair.distribution, options.device});
  }
  Report report = commands::first_difference(sources, one_follows, options);
  commands::name_sources(report, sources);
  return report;
}

}  // namespace randassay
