#include "generators/flawed/quasi_random.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace randassay::generators {
namespace {

using Renumber = std::uint64_t (*)(std::uint64_t point);

std::uint64_t reversed(std::uint64_t bits) {
  std::uint64_t result = 0;
  for (int i = 63; bits != 0; --i, bits >>= 1) result |= (bits & 1) << i;
  return result;
}

class CorputSource final : public Source {
 public:
  CorputSource(SourceInfo info, const Request& request, Renumber renumber)
      : Source(std::move(info)),
        distribution_(request.distribution),
        offset_(request.spec.offset),
        renumber_(renumber) {}

  View produce(std::uint64_t first, std::size_t count, void* scratch) override {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t point = renumber_(offset_ + first + i);
      const std::uint64_t word = reversed(point ^ point >> 1);  // In Gray-code order.
      if (distribution_) {
        // Off the cell's edge, since the first point would be an infinite quantile.
        static_cast<double*>(scratch)[i] =
            distribution_->law().quantile(std::ldexp(word >> 24, -40) + 0x1p-41);
      } else {
        static_cast<std::uint64_t*>(scratch)[i] = word;
      }
    }
    return {scratch, count, info().type};
  }

 private:
  std::optional<Distribution> distribution_;
  std::uint64_t offset_;
  Renumber renumber_;
};

Generator corput(std::string name, std::string summary, Renumber renumber) {
  Generator generator{std::move(name), std::move(summary)};
  generator.quasi_random = true;
  generator.open = [renumber](const Request& request) {
    const Type type = request.distribution ? Type::f64 : Type::u64;
    if (request.spec.type.value_or(type) != type || request.spec.dimensions != 1) {
      throw Unsupported(
          fmt::format("{} gives one dimension, as {}", request.spec.name, name_of(type)));
    }
    SourceInfo info = describe_generator(request, type);
    info.quasi_random = true;
    return std::make_unique<CorputSource>(std::move(info), request, renumber);
  };
  return generator;
}

}  // namespace

std::vector<Generator> quasi_random_controls() {
  return {
      corput("reference:sobol", "the first coordinate of a Sobol sequence",
             [](std::uint64_t point) { return point; }),
      corput("flawed:sobol_without_zero", "a Sobol sequence that drops its first point",
             [](std::uint64_t point) { return point + 1; }),
      corput("flawed:sobol_32_bit_index", "a Sobol sequence that starts again at --offset 2^32",
             [](std::uint64_t point) { return point & UINT32_MAX; }),
  };
}

}  // namespace randassay::generators
