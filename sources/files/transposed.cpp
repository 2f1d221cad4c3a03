// A band is a run of row-major values that forms a box: one index on each of the first axes, a
// range on the next, and all of the others. It is read in the order of storage, in pieces as long
// as that allows, and each reader then gathers its own values from it.
#include "sources/files/transposed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>
#include <shared_mutex>
#include <utility>

#include <randassay/array.hpp>

#include "sources/wrapped_source.hpp"

namespace randassay::files {
namespace {

constexpr std::size_t kBandBytes = std::size_t{1} << 25;
constexpr std::size_t kMostPipedBytes = std::size_t{1} << 28;

// Copies a box of values out of a source, without the gaps between them.
class BoxReader {
 public:
  // The axes are in the order of storage, the slowest first.
  BoxReader(Source& stored, Shape lengths, AxisStrides strides)
      : stored_(stored), lengths_(std::move(lengths)), strides_(std::move(strides)) {}

  // Returns where the output ends.
  std::byte* read(std::uint64_t first, std::byte* out) {
    const std::size_t count = count_of(lengths_);
    std::size_t span = 1;
    for (std::size_t axis = 0; axis < lengths_.size(); ++axis)
      span += (lengths_[axis] - 1) * strides_[axis];
    if (span == count) return read_all(first, count, out);

    const std::size_t slowest =
        std::ranges::find_if(lengths_, [](std::size_t n) { return n > 1; }) - lengths_.begin();
    const std::size_t length = lengths_[slowest];
    const std::size_t gap = length * strides_[slowest] - span;
    if (gap * width_ <= kWidestGapToRead && span * width_ <= kPieceBytes) {
      read_all(first, span, piece_.data());
      gather({piece_.data(), stored_.info().type, lengths_, strides_}, 0, count, out, Memory::host);
      return out + count * width_;
    }
    lengths_[slowest] = length / 2;
    out = read(first, out);
    lengths_[slowest] = length - length / 2;
    out = read(first + length / 2 * strides_[slowest], out);
    lengths_[slowest] = length;
    return out;
  }

 private:
  static constexpr std::size_t kPieceBytes = 1 << 18;
  static constexpr std::size_t kWidestGapToRead = 1 << 12;  // It costs what another call would.

  std::byte* read_all(std::uint64_t first, std::size_t count, std::byte* out) {
    // Only a pipe that was stopped falls short without an error.
    if (stored_.read(first, count, out).size() < count) throw Interrupted();
    return out + count * width_;
  }

  Source& stored_;
  Shape lengths_;
  AxisStrides strides_;
  std::size_t width_ = size_of(stored_.info().type);
  Buffer<std::byte> piece_{kPieceBytes, Memory::host};
};

class TransposedSource final : public WrappedSource {
 public:
  TransposedSource(SourceInfo info, std::unique_ptr<Source> stored, Shape shape,
                   AxisStrides strides, std::size_t most_in_band)
      : WrappedSource(std::move(info), std::move(stored)),
        shape_(std::move(shape)),
        strides_(std::move(strides)),
        size_(count_of(shape_)),
        row_(size_ / shape_[0]) {
    while (row_ > most_in_band) row_ /= shape_[++axis_];
    rows_in_band_ = std::min(shape_[axis_], most_in_band / row_);
  }

  View produce(std::uint64_t first, std::size_t count, void* scratch) override {
    count = std::min<std::uint64_t>(count, size_ - std::min(first, size_));
    for (std::size_t done = 0; done < count;) {
      done += read_from_band(first + done, count - done,
                             static_cast<std::byte*>(scratch) + done * size_of(info().type));
    }
    return {scratch, count, info().type};
  }

 private:
  struct Band {
    std::shared_mutex mutex;
    std::optional<std::uint64_t> first;
    Buffer<std::byte> memory;
    View values;
  };

  // Returns how many of the values lay in the band of the first.
  std::size_t read_from_band(std::uint64_t first, std::size_t count, std::byte* out) {
    const std::uint64_t row = first / row_;
    const std::uint64_t index = row % shape_[axis_];
    const std::uint64_t start = (row - index % rows_in_band_) * row_;
    const std::uint64_t bands_on_axis = (shape_[axis_] - 1) / rows_in_band_ + 1;
    Band& band = bands_[(row / shape_[axis_] * bands_on_axis + index / rows_in_band_) % 2];
    const auto take = [&] {
      count = std::min(count, band.values.size() - (first - start));
      gather(band.values, first - start, count, out, Memory::host);
      return count;
    };
    if (const std::shared_lock lock(band.mutex); band.first == start) return take();
    const std::unique_lock lock(band.mutex);
    if (band.first != start) load(band, start);
    return take();
  }

  void load(Band& band, std::uint64_t start) {
    Shape box = shape_;
    std::fill_n(box.begin(), axis_, 1);
    box[axis_] = std::min(rows_in_band_, shape_[axis_] - start / row_ % shape_[axis_]);
    std::uint64_t stored_first = 0;
    for (std::size_t axis = axis_ + 1, rest = start / row_; axis-- > 0; rest /= shape_[axis])
      stored_first += rest % shape_[axis] * strides_[axis];

    std::vector<std::size_t> slowest_first(box.size());
    std::iota(slowest_first.begin(), slowest_first.end(), 0);
    std::ranges::sort(slowest_first, std::greater(), [&](std::size_t i) { return strides_[i]; });
    Shape lengths;
    AxisStrides stored_strides;
    AxisStrides packed_strides(box.size());
    std::size_t inside = count_of(box);
    for (const std::size_t axis : slowest_first) {
      lengths.push_back(box[axis]);
      stored_strides.push_back(strides_[axis]);
      inside /= box[axis];
      packed_strides[axis] = static_cast<std::ptrdiff_t>(inside);
    }

    band.first.reset();
    if (band.memory.empty())
      band.memory = Buffer<std::byte>(rows_in_band_ * row_ * size_of(info().type), Memory::host);
    BoxReader(inner(), lengths, stored_strides).read(stored_first, band.memory.data());
    band.values = View(band.memory.data(), info().type, box, packed_strides);
    band.first = start;
  }

  Shape shape_;
  AxisStrides strides_;
  std::uint64_t size_;
  std::size_t axis_ = 0;  // The one of which a band has a range.
  std::uint64_t row_;     // The values under one index of that axis.
  std::uint64_t rows_in_band_;
  std::array<Band, 2> bands_;  // Neighbours, since threads may be on both sides of an edge.
};

}  // namespace

std::unique_ptr<Source> open_transposed(SourceInfo info, std::unique_ptr<Source> stored,
                                        const Shape& shape, const AxisStrides& strides) {
  const bool is_piped = stored->info().sequential;
  const std::size_t most = (is_piped ? kMostPipedBytes : kBandBytes) / size_of(info.type);
  if (is_piped && count_of(shape) > most) {
    throw InputError(
        fmt::format("{} is an array in Fortran order, of which a pipe may bring {} MiB; name "
                    "its file, or save numpy.ascontiguousarray(x)",
                    info.name, kMostPipedBytes >> 20));
  }
  return std::make_unique<TransposedSource>(std::move(info), std::move(stored), shape, strides,
                                            most);
}

}  // namespace randassay::files
