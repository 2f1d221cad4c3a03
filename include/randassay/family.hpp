// Families of distributions: a name, named parameters, and the model that they make.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <randassay/law.hpp>

namespace randassay {

struct Parameter {
  enum Kind : std::uint8_t {
    real,     // A finite number.
    bound,    // A number or an infinity.
    whole,    // An integer of up to 64 bits, which is written with all its digits.
    list,     // Any number of finite numbers. It takes all the remaining arguments.
    keyword,  // A finite number that is given by name, and written only if it is not the standard.
  };

  std::string name;
  std::optional<double> standard = {};  // Its value if it is left out. Unset: it must be given.
  Kind kind = real;
  std::string alias = {};       // Another name for it, such as "loc" for a mean.
  std::string reciprocal = {};  // A name for 1 over it, such as "rate" for a scale.
};

// The values of a family's parameters, in their order. None is NaN.
struct Parameters {
  const std::vector<long double>& exact;

  double operator[](std::size_t i) const { return static_cast<double>(exact[i]); }
};

struct Family {
  std::string name;
  std::vector<Parameter> parameters;
  // Throws Error for values that are out of range.
  std::function<std::shared_ptr<const Model>(Parameters)> make;

  // "normal(mean,sd)"
  std::string form() const;
};

// Adds a family for the rest of the program. Like a built-in one, it can then be parsed by name,
// shifted and scaled, and a failure says which of its parameters is off. Throws if the name is
// taken.
const Family& add_family(Family family);

// Throws, with the nearest name, if there is none.
const Family& find_family(std::string_view name);

// The built-in families, and then those that were added.
std::vector<const Family*> families();

}  // namespace randassay
