// The shapes of the calls that rocRAND, cuRAND and their kin offer inside a kernel. For .hip
// files.
//
// A call has:
//   kDistribution, kVariant, name()    what it serves, its variants' stem, and the library's name
//   make(State*, Arguments)            one value or a vector of them, from the library
//   finish(value, Arguments)           what a user would then do to each
#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <randassay/portability.hpp>

#include "generators/catalog.hpp"

// Makes a type of an overloaded function, so that templates can pass it on, and can ask which
// engines it takes in the version at hand.
#define RANDASSAY_OVERLOADS(Name, function)                                                     \
  struct Name {                                                                                 \
    static constexpr const char* kName = #function;                                             \
    template <class... Passed>                                                                  \
    RANDASSAY_HOST_DEVICE static auto call(Passed... passed) -> decltype(function(passed...)) { \
      return function(passed...);                                                               \
    }                                                                                           \
  }

namespace randassay::generators::kernel_api {

// A distribution's first two parameters in both precisions, so that no kernel converts them.
struct Arguments {
  float narrow[2];
  double wide[2];
  void* table;

  template <class Real>
  RANDASSAY_HOST_DEVICE Real get(int i) const {
    if constexpr (std::is_same_v<Real, float>) {
      return narrow[i];
    } else {
      return wide[i];
    }
  }
};

template <class Vector>
concept has_lanes = requires(Vector vector) {
  vector.x;
};

// Writes a value, or those of a float2, a uint4 or the like.
template <class Vector, class Value>
RANDASSAY_HOST_DEVICE void unpack(const Vector& vector, Value* out) {
  if constexpr (has_lanes<Vector>) {
    out[0] = vector.x;
    out[1] = vector.y;
    if constexpr (sizeof(Vector) == 4 * sizeof(Value)) {
      out[2] = vector.z;
      out[3] = vector.w;
    }
  } else {
    out[0] = vector;
  }
}

template <class Vector>
struct Lane {
  using Type = Vector;
};

template <has_lanes Vector>
struct Lane<Vector> {
  using Type = decltype(Vector::x);
};

// Under clang, the members of HIP's vectors are proxies.
template <has_lanes Vector>
requires requires { typename Vector::value_type; }
struct Lane<Vector> {
  using Type = typename Vector::value_type;
};

template <class Function>
struct CallOf {
  static constexpr const char* name() { return Function::kName; }

  template <class Value>
  RANDASSAY_HOST_DEVICE static Value finish(Value value, const Arguments& /*arguments*/) {
    return value;
  }
};

template <class Function>
struct Words : CallOf<Function> {
  static constexpr const char* kDistribution = "";
  static constexpr const char* kVariant = "words";

  template <class State>
  RANDASSAY_HOST_DEVICE static auto make(State* state, const Arguments& /*arguments*/)
      -> decltype(Function::call(state)) {
    return Function::call(state);
  }
};

// The libraries' uniforms and normals are standard, so these shift and scale them.
template <class Function>
struct Uniform : Words<Function> {
  static constexpr const char* kDistribution = "uniform";
  static constexpr const char* kVariant = "uniform";
  static constexpr Bounds kBounds = Bounds::open_closed;

  template <class Real>
  RANDASSAY_HOST_DEVICE static Real finish(Real u, const Arguments& ends) {
    return ends.get<Real>(0) + (ends.get<Real>(1) - ends.get<Real>(0)) * u;
  }
};

template <class Function>
struct Normal : Words<Function> {
  static constexpr const char* kDistribution = "normal";
  static constexpr const char* kVariant = "normal";

  template <class Real>
  RANDASSAY_HOST_DEVICE static Real finish(Real z, const Arguments& arguments) {
    return arguments.get<Real>(0) + arguments.get<Real>(1) * z;
  }
};

template <class Function, class Real>
struct LogNormal : CallOf<Function> {
  static constexpr const char* kDistribution = "lognormal";
  static constexpr const char* kVariant = "log_normal";

  template <class State>
  RANDASSAY_HOST_DEVICE static auto make(State* state, const Arguments& arguments)
      -> decltype(Function::call(state, Real{}, Real{})) {
    return Function::call(state, arguments.get<Real>(0), arguments.get<Real>(1));
  }
};

template <class Function>
struct Poisson : CallOf<Function> {
  static constexpr const char* kDistribution = "poisson";
  static constexpr const char* kVariant = "poisson";

  template <class State>
  RANDASSAY_HOST_DEVICE static auto make(State* state, const Arguments& arguments)
      -> decltype(Function::call(state, 0.0)) {
    return Function::call(state, arguments.wide[0]);
  }
};

// A look-up in a table, which serves whichever distributions `Tables` can build one for:
//   Handle                          the pointer that the call takes
//   distributions()                 their names, each with what may stand in its way
//   build(request, info)            the table, where the source runs
template <class Function, class TablesOfLibrary>
struct Discrete : CallOf<Function> {
  using Tables = TablesOfLibrary;
  using Handle = typename Tables::Handle;
  static constexpr const char* kVariant = "discrete";

  template <class State>
  RANDASSAY_HOST_DEVICE static auto make(State* state, const Arguments& arguments)
      -> decltype(Function::call(state, Handle{})) {
    return Function::call(state, static_cast<Handle>(arguments.table));
  }
};

template <class Call, class State>
concept takes_state = requires(State* state, Arguments arguments) {
  Call::make(state, arguments);
};

template <class Call>
concept uses_tables = requires {
  typename Call::Tables;
};

// Each copy of a call costs time to compile, so only those that are worth it make four values in
// each turn of a loop.
template <class Call>
inline constexpr bool is_unrolled = false;
template <class Function>
inline constexpr bool is_unrolled<Words<Function>> = true;

// What a call gives for one engine, and the loop that repeats it.
template <class State, class Call>
struct Drawing {
  using Made = decltype(Call::make(std::declval<State*>(), Arguments{}));
  using Value = typename Lane<Made>::Type;
  static constexpr int kWidth = sizeof(Made) / sizeof(Value);  // NOLINT(bugprone-sizeof-expression)
  static constexpr int kStep = is_unrolled<Call> ? 4 : kWidth;

  Arguments arguments;

  template <int N>
  RANDASSAY_HOST_DEVICE void draw(State& state, Value (&out)[N]) const {
    RANDASSAY_UNROLL
    for (int i = 0; i < N; i += kWidth) unpack(Call::make(&state, arguments), out + i);
    RANDASSAY_UNROLL
    for (int i = 0; i < N; ++i) out[i] = Call::finish(out[i], arguments);
  }
};

}  // namespace randassay::generators::kernel_api
