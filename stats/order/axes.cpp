#include "stats/order/axes.hpp"

#include <cstring>

#include <randassay/device.hpp>

#include "stats/order/score_loops.hpp"

namespace randassay::stats {
namespace {

using std::size_t, std::uint64_t;

// Sums are made so many at a time, in the first-level cache.
constexpr size_t kPiece = 1024;

struct PieceSums {
  alignas(64) std::int32_t levels[kPiece];
  alignas(64) std::int32_t squares[kPiece];

  SumArrays arrays() { return {levels, squares}; }
  ScoreSums operator()(size_t k) const { return {levels[k], squares[k]}; }
  auto adder() {
    return [this](size_t done, std::span<ScoreSums> to) {
      add_arrays({levels + done, squares + done}, to);
    };
  }
};

// Calls use(first, size, runs, sums) for consecutive runs of `size` scores, of which the first
// starts at `first`. Only a run that the scores hold in part is shorter than the stride.
template <class Use>
void for_each_run(uint64_t first, Scores scores, uint64_t stride, Use use) {
  PieceSums sums;
  const auto take = [&](size_t size, size_t runs) {
    if (size == 0) return;
    sum_runs(scores.first(size * runs), size, sums.arrays());
    use(first, size, runs, sums);
    first += size * runs;
    scores = scores.subspan(size * runs);
  };
  const RunCuts cuts(first, scores.size(), stride);
  take(cuts.head, 1);
  for (size_t run = 0; run < cuts.runs; run += kPiece)
    take(stride, std::min<size_t>(kPiece, cuts.runs - run));
  take(cuts.tail, 1);
}

// sum_columns() takes 256 rows at most, so shorter rows are taken several at a time.
constexpr size_t kNarrowestRow = kScoreBlock / 256;

// Takes the scores as rows, and calls use(column, count, sums) for the columns in order.
template <class Use>
void for_each_column(Scores scores, size_t width, Use use) {
  const size_t columns = std::min(width, scores.size());
  PieceSums sums;
  for (size_t column = 0; column < columns; column += kPiece) {
    const size_t count = std::min(kPiece, columns - column);
    sum_columns(scores.subspan(column), width, count, sums.arrays());
    use(column, count, sums);
  }
}

}  // namespace

IndexSums::IndexSums(AxisLayout layout) : layout_(layout) {
  const size_t size = std::min(layout.length, kMostIndices);
  sums_.reserve(size);
  device::prefer_huge_pages(sums_.data(), size * sizeof(ScoreSums));
  sums_.resize(size);
}

template <class Add>
void IndexSums::add_runs(uint64_t run, size_t count, Add add) {
  uint64_t index = run % layout_.length;
  for (size_t done = 0; done < count; index %= layout_.length) {
    const auto size =
        std::min<size_t>({count - done, layout_.length - index, kPiece - index % kPiece});
    if (index < sums_.size()) {
      const std::scoped_lock lock(mutexes_[index / kPiece % mutexes_.size()]);
      add(done, std::span(sums_).subspan(index, size));
    }
    done += size;
    index += size;
  }
}

void IndexSums::add(uint64_t first, Scores scores) {
  const uint64_t stride = layout_.stride;
  const uint64_t period = layout_.period();
  if (stride == 1 && period >= kNarrowestRow) {
    return for_each_column(scores, period, [&](size_t column, size_t count, PieceSums& sums) {
      add_runs(first + column, count, sums.adder());
    });
  }
  // Each run or column costs a few steps beyond its scores, so the fewer of the two are summed.
  if (period >= kScoreBlock / stride) {
    return for_each_run(first, scores, stride,
                        [&](uint64_t start, size_t /*size*/, size_t runs, PieceSums& sums) {
                          add_runs(start / stride, runs, sums.adder());
                        });
  }
  std::vector<ScoreSums> by_index(layout_.length);
  const size_t width = (kNarrowestRow + period - 1) / period * period;
  uint64_t index = first / stride % layout_.length;
  uint64_t in_run = first % stride;
  for_each_column(scores, width, [&](size_t /*column*/, size_t count, const PieceSums& sums) {
    for (size_t k = 0; k < count; ++k) {
      by_index[index] += sums(k);
      if (++in_run < stride) continue;
      in_run = 0;
      if (++index == layout_.length) index = 0;
    }
  });
  add_sums(by_index);
}

void IndexSums::add_sums(std::span<const ScoreSums> sums, uint64_t first) {
  add_runs(first, sums.size(), [&](size_t done, std::span<ScoreSums> to) {
    for (ScoreSums& each : to) each += sums[done++];
  });
}

void IndexSums::merge(Loader& loader, uint64_t shift) {
  // The table may be large, so it is added from where it lies.
  const std::string_view bytes = loader.sequence<ScoreSums>();
  Loader::expect(bytes.size() == sums_.size() * sizeof(ScoreSums));
  add_runs(shift / layout_.stride, sums_.size(), [&](size_t done, std::span<ScoreSums> to) {
    for (ScoreSums& each : to) {
      ScoreSums sums;
      std::memcpy(&sums, &bytes[done++ * sizeof sums], sizeof sums);
      each += sums;
    }
  });
}

void RowExtremes::add(uint64_t first, Scores scores) {
  Extremes rows;
  for_each_run(first, scores, stride_,
               [&](uint64_t start, size_t size, size_t runs, const PieceSums& sums) {
                 if (size < stride_) return add_part(start, size, sums(0));
                 for (size_t k = 0; k < runs; ++k) rows.offer(sums(k), start + k * size, size);
               });
  add_rows(rows);
}

void RowExtremes::add_rows(const Extremes& rows, uint64_t shift) {
  const std::scoped_lock lock(mutex_);
  extremes_.merge(rows, shift);
}

void RowExtremes::add_part(uint64_t first, uint64_t size, ScoreSums sums) {
  first -= first % stride_;
  const std::scoped_lock lock(mutex_);
  OpenRow& row = open_rows_[first];
  row = {first, row.size + size, row.sums + sums};
  if (row.size < stride_) return;
  extremes_.offer(row.sums, first, stride_);
  open_rows_.erase(first);
}

void RowExtremes::save(Saver& saver) const {
  std::vector<OpenRow> open;
  open.reserve(open_rows_.size());
  for (const auto& [first, row] : open_rows_) open.push_back(row);
  saver(extremes_, open);
}

void RowExtremes::merge(Loader& loader, uint64_t shift) {
  Extremes rows;
  std::vector<OpenRow> open;
  loader(rows, open);
  add_rows(rows, shift);
  for (const OpenRow& row : open) add_part(row.first + shift, row.size, row.sums);
}

}  // namespace randassay::stats
