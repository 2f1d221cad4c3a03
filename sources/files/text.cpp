#include "sources/files/text.hpp"

#include <fmt/format.h>

#include <utility>

#include "sources/files/digits.hpp"
#include "sources/files/text_reader.hpp"
#include "sources/shaped.hpp"

namespace randassay::files {
namespace {

// The type is chosen from this many values, and must then hold for the rest.
constexpr std::uint64_t kPeeked = 1 << 13;

struct Reading {
  Type type = Type::f64;
  // Whether the type was read off the first values, so that a later one may contradict it.
  bool inferred = false;
  std::string reason;
};

Reading choose_type(std::span<const Number> numbers, const Request& request) {
  const bool continuous = request.distribution && !request.distribution->is_discrete();
  const std::optional<Type> asked = request.spec.type;
  if (asked && asked != Type::f64) return {*asked, false, ""};
  const std::optional<Type> integer = integer_type_of(numbers);
  if (integer && !asked && !continuous) return {*integer, true, ""};
  const Origin origin = origin_of(numbers);
  const bool narrow = origin.proven && origin.type != Type::f64 && !integer;
  if (asked) {
    return {*asked, false,
            narrow ? fmt::format("f64 by --type, but the digits are those of {} values",
                                 name_of(origin.type))
                   : ""};
  }
  if (narrow) {
    return {origin.type, true,
            fmt::format("{0}, since the digits are those of {0} values", name_of(origin.type))};
  }
  // Sound f32 values would fail as f64, so they get the benefit of the doubt.
  if (continuous && !origin.proven && !integer) {
    return {Type::f32, false, "f32, since the digits are too few to tell; --type names another"};
  }
  return {};
}

class TextSource final : public Source {
 public:
  TextSource(SourceInfo info, std::unique_ptr<TextReader> reader, bool inferred)
      : Source(std::move(info)), reader_(std::move(reader)), inferred_(inferred) {
    const Type type = this->info().type;
    wanted_ =
        fmt::format("a {}number that {} holds", is_floating(type) ? "" : "whole ", name_of(type));
    if (inferred) wanted_ += ", as the first values are; pass --type f64";
  }

  View produce(std::uint64_t /*first*/, std::size_t count, void* scratch) override {
    const Type type = info().type;
    if (!is_floating(type)) return {scratch, read_integers(count, scratch), type};
    const auto read_as = [&](auto zero) {
      return read_reals(count, static_cast<decltype(zero)*>(scratch));
    };
    return {scratch, visit_floating(type, read_as), type};
  }

  Rounding rounding() const override { return seen_.rounding(info().type); }

  std::vector<std::string> notes() const override { return reader_->notes(); }

 private:
  template <class T>
  std::size_t read_reals(std::size_t count, T* out) {
    DigitsSeen seen = seen_;
    const auto take = [&, verify = inferred_](std::size_t i, const Number& number) {
      const double magnitude = magnitude_of(number);
      seen.add(number, magnitude);
      const double value = with_sign(magnitude, number.negative);
      out[i] = static_cast<T>(value);
      return !verify || is_printed_from(static_cast<double>(out[i]), value, number);
    };
    const auto take_many = [&](std::size_t i, const ShortNumbers& numbers, std::size_t first,
                               std::size_t end) {
      if constexpr (std::is_floating_point_v<T>) {
        return convert_short_numbers(numbers, first, end, seen.so_far(inferred_), out + i);
      }
      return first;
    };
    const std::size_t done = reader_->read(count, wanted_, take, take_many);
    seen_ = seen;
    return done;
  }

  std::size_t read_integers(std::size_t count, void* out) {
    const std::size_t width = size_of(info().type);
    const bool is_signed = info().type < Type::u8;
    const std::uint64_t highest = ~std::uint64_t{0} >> (64 - 8 * width + (is_signed ? 1 : 0));
    const std::array<std::uint64_t, 2> largest_by_sign = {highest, is_signed ? highest + 1 : 0};
    const auto store = [=](std::size_t i, std::uint64_t magnitude, std::uint64_t negative) {
      if (magnitude > largest_by_sign[negative]) return false;
      // Negates without a branch.
      const std::uint64_t value = (magnitude ^ -negative) + negative;
      if (width == 8) static_cast<std::uint64_t*>(out)[i] = value;
      if (width == 4) static_cast<std::uint32_t*>(out)[i] = value;
      if (width == 2) static_cast<std::uint16_t*>(out)[i] = value;
      if (width == 1) static_cast<std::uint8_t*>(out)[i] = value;
      return true;
    };
    const auto take = [&](std::size_t i, const Number& number) {
      const std::optional<std::uint64_t> magnitude =
          number.form == Number::Form::integer ? number.digits : whole_magnitude_of(number);
      return magnitude && store(i, *magnitude, number.negative);
    };
    const auto take_many = [&](std::size_t i, const ShortNumbers& numbers, std::size_t row,
                               std::size_t end) {
      while (row < end && numbers.places[row] == 0 &&
             store(i++, numbers.digits[row], numbers.negative[row]))
        ++row;
      return row;
    };
    return reader_->read(count, wanted_, take, take_many);
  }

  std::unique_ptr<TextReader> reader_;
  bool inferred_;
  std::string wanted_;
  DigitsSeen seen_;
};

}  // namespace

std::unique_ptr<Source> open_text(std::unique_ptr<Input> input, const Request& request) {
  SourceInfo info;
  info.name = input->name();
  info.size = request.spec.n;
  info.sequential = true;
  SourceSpec spec = request.spec;
  if (spec.column.empty() && wants_rows(request)) spec.column = "all";
  auto reader = std::make_unique<TextReader>(std::move(input), spec);
  const Reading reading =
      choose_type(reader->peek(std::min(kPeeked, info.size.value_or(kPeeked))), request);
  if (request.full_words && !request.spec.type && !is_floating(reading.type)) {
    throw ArgumentError(info.name + " is text: name the size of its words, as in --type u32");
  }
  info.type = reading.type;
  inherit_shape(info, reader->layout().shape);
  info.facts = reader->layout().facts;
  info.facts.insert(info.facts.begin(), {"format", "text"});
  if (!reading.reason.empty()) info.facts.push_back({"read as", reading.reason});
  return std::make_unique<TextSource>(std::move(info), std::move(reader), reading.inferred);
}

std::unique_ptr<Source> open_text_array(std::unique_ptr<Input> input) {
  SourceSpec spec(input->name());
  spec.type = Type::f64;
  spec.column = "all";
  return open_text(std::move(input), {spec, std::nullopt});
}

}  // namespace randassay::files
