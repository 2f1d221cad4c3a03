#include <cmath>
#include <cstring>

#include <randassay/testkit/launcher.hpp>

#include "testkit/element_text.hpp"

namespace randassay::detail {
namespace {

std::vector<char> bytes_of(const Column& column) {
  return {column.data, column.data + column.size * column.stride};
}

// Calls f(T{}, offset) with the place in bytes of every lane, until it returns false.
template <class F>
void for_each_lane(const Column& column, const F& f) {
  visit(column.type, [&](auto zero) {
    for (std::size_t i = 0; i < column.size; ++i) {
      for (std::size_t lane = 0; lane < column.lanes; ++lane) {
        if (!f(zero, i * column.stride + lane * sizeof zero)) return;
      }
    }
  });
}

// Values that match none of the expected ones, at any tolerance.
std::vector<char> poison_for(const Column& expected) {
  std::vector<char> bytes = bytes_of(expected);
  for_each_lane(expected, [&]<class T>(T /*zero*/, std::size_t offset) {
    T value = load<T>(&bytes[offset]);
    if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(~value);
    } else {
      value = convert<T>(std::isnan(widen(value)) ? 0.0 : std::nan(""));
    }
    std::memcpy(&bytes[offset], &value, sizeof value);
    return true;
  });
  return bytes;
}

// "3" for a scalar, "(3, 4)" for a vector.
std::string row_text(const Column& column, const char* data, std::size_t index) {
  std::string text;
  for (std::size_t lane = 0; lane < column.lanes; ++lane) {
    if (lane != 0) text += ", ";
    text += element_text(column.type, data + index * column.stride + lane * size_of(column.type));
  }
  return column.lanes == 1 ? text : "(" + text + ")";
}

}  // namespace

void* Launch::add(Column values, bool is_output, const std::vector<char>& bytes) {
  if (values.size != size_) {
    throw ArgumentError(fmt::format("argument {} has {} elements, but {} results are expected",
                                    arguments_.size(), values.size, size_));
  }
  arguments_.push_back({values, is_output, {}, Buffer<char>(bytes, memory_)});
  return arguments_.back().copy.data();
}

const void* Launch::add_operand(Column values) { return add(values, false, bytes_of(values)); }

void* Launch::add_output(Column expected) { return add(expected, true, poison_for(expected)); }

void Launch::add_flag(std::string text) {
  arguments_.push_back({std::nullopt, false, std::move(text), {}});
}

std::string Launch::call_at(std::size_t index) const {
  std::string text = "operation(";
  for (std::size_t i = 1; i < arguments_.size(); ++i) {
    const Argument& argument = arguments_[i];
    if (i != 1) text += ", ";
    if (argument.is_output) {
      text += "output";
    } else {
      text += argument.values ? row_text(*argument.values, argument.values->data, index)
                              : argument.flag;
    }
  }
  return text + ")";
}

testing::AssertionResult Launch::judge(Tolerance tolerance) const {
  if (memory_ != Memory::host) device::synchronize();
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (!arguments_[i].is_output) continue;
    const Column& expected = *arguments_[i].values;
    const std::vector<char> actual = arguments_[i].copy.to_host();
    std::optional<std::size_t> wrong;
    for_each_lane(expected, [&]<class T>(T /*zero*/, std::size_t offset) {
      if (!tolerance.matches(load<T>(expected.data + offset), load<T>(&actual[offset]))) {
        wrong = offset;
      }
      return !wrong;
    });
    if (!wrong) continue;

    const std::size_t index = *wrong / expected.stride;
    const std::size_t lane = *wrong % expected.stride / size_of(expected.type);
    return testing::AssertionFailure() << fmt::format(
               "at index {}, {} of {} is wrong{}: expected {}, actual {}{}", index,
               i == 0 ? "the result" : fmt::format("argument {}", i), call_at(index),
               expected.lanes == 1 ? "" : fmt::format(" in lane {}", lane),
               row_text(expected, expected.data, index), row_text(expected, actual.data(), index),
               tolerance_text(expected.type, tolerance));
  }
  return testing::AssertionSuccess() << size_ << " results match";
}

}  // namespace randassay::detail
