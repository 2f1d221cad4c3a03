// Turns a call's keywords into the library's options. Each is taken once, and any that is left over
// is refused.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <randassay/detail/nearest.hpp>
#include <randassay/source.hpp>

#include "binding.hpp"

namespace randassay::python {

class Keywords {
 public:
  explicit Keywords(const py::dict& given) : left_(given.attr("copy")()) {}

  // None stands for a keyword that was not given.
  template <class T>
  void take(const char* name, T& value) {
    if (const py::object given = pop(name); !given.is_none()) read(name, given, value);
  }

  // `choices` are the names of the enumeration's members, in order.
  template <class Enum>
  std::optional<Enum> take_choice(const char* name, const std::vector<std::string_view>& choices) {
    std::optional<std::string> word;
    take(name, word);
    if (!word) return std::nullopt;
    std::ranges::replace(*word, '-', '_');
    const auto found = std::ranges::find(choices, *word);
    if (found != choices.end()) return static_cast<Enum>(found - choices.begin());
    throw ArgumentError(
        fmt::format("{} is '{:.50}'; it must be one of {}", name, *word, fmt::join(choices, ", ")));
  }

  void take(Options& options) {
    take("alpha", options.alpha);
    options.bounds =
        take_choice<Bounds>("bounds", {"closed", "open", "closed_open", "open_closed"});
    take("tolerance", options.tolerance);
    take("resolution", options.resolution);
    take("strict", options.strict);
    take("quasi_random", options.quasi_random);
    options.device =
        take_choice<Device>("device", {"auto", "cpu", "gpu"}).value_or(Device::automatic);
    take("threads", options.threads);
    take("checkpoint", options.checkpoint);
    if (const py::object progress = pop("progress"); !progress.is_none()) {
      if (PyCallable_Check(progress.ptr()) == 0) throw py::type_error("progress must be callable");
      options.progress = [held = share(progress)](std::uint64_t done, std::uint64_t total) {
        const py::gil_scoped_acquire gil;
        (*held)(done, total);
      };
    }
  }

  void take(SourceSpec& source) {
    take("type", source.type);
    take("n", source.n);
    if (source.n == 0U) throw ArgumentError("n is 0; it must be 1 or more");
    take("column", source.column);
    take("decimal", source.decimal);
    take("skip", source.skip);
    take("seed", source.seed);
    take("subsequence", source.subsequence);
    take("offset", source.offset);
    take("variant", source.variant);
    take("ordering", source.ordering);
    take("dimensions", source.dimensions);
    take("shape", source.shape);
  }

  // `subject` ends the sentence "there is no keyword 'x' for ...".
  void finish(const char* subject) const {
    if (left_.empty()) return;
    const auto name = left_.begin()->first.cast<std::string>();
    throw py::type_error(fmt::format("there is no keyword '{}' for {}{}", name, subject,
                                     detail::did_you_mean(name, known_)));
  }

 private:
  py::object pop(const char* name) {
    known_.emplace_back(name);
    return left_.empty() ? py::none() : left_.attr("pop")(name, py::none());
  }

  template <class T>
  static void read(const char* name, const py::object& given, std::optional<T>& value) {
    read(name, given, value.emplace());
  }

  static void read(const char* name, const py::object& given, std::optional<Type>& type) {
    std::string text;
    read(name, given, text);
    type = parse_type(text);
  }

  template <class T>
  static void read(const char* name, py::object given, T& value) {
    constexpr bool kIsCount = std::is_integral_v<T> && sizeof(T) > 1;
    if (kIsCount && py::isinstance<py::float_>(given) && given.attr("is_integer")().cast<bool>())
      given = py::int_(given);  // Such as 1e9.
    if (std::is_same_v<T, std::string> && py::hasattr(given, "__fspath__"))
      given = given.attr("__fspath__")();
    py::detail::make_caster<T> caster;
    if (caster.load(given, !std::is_same_v<T, bool>)) {
      value = py::detail::cast_op<T>(caster);
      return;
    }
    const auto shown = py::repr(given).cast<std::string>();
    if (kIsCount && PyNumber_Check(given.ptr()) != 0)
      throw ArgumentError(
          fmt::format("{} is {:.50}, which is no whole number in range", name, shown));
    throw py::type_error(fmt::format("{} cannot be {:.50}", name, shown));
  }

  py::dict left_;
  std::vector<std::string_view> known_;
};

}  // namespace randassay::python
