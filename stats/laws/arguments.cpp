#include "stats/laws/arguments.hpp"

#include <algorithm>

#include "sources/files/load_array.hpp"

namespace randassay {

Argument Argument::from_file(const std::string& path) {
  Argument argument = files::load_array(path);
  argument.text_ = path;
  return argument;
}

namespace stats {
namespace {

Shape indices_of(const Shape& shape, std::uint64_t number) {
  Shape indices(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; number /= shape[axis])
    indices[axis] = number % shape[axis];
  return indices;
}

}  // namespace

Shape leading_shape(const Argument& argument, std::size_t axes) {
  if (!argument.is_array()) return {};
  Shape shape = argument.array().view().shape();
  shape.resize(shape.size() - axes);
  return shape;
}

std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast_shapes(b, a);
  Shape both = a;
  for (std::size_t i = 0; i < b.size(); ++i) {
    std::size_t& length = both[a.size() - b.size() + i];
    if (length != b[i] && length != 1 && b[i] != 1) return std::nullopt;
    if (length == 1) length = b[i];
  }
  return both;
}

View broadcast_view(const View& array, std::size_t axes, const Shape& draws) {
  const Shape own = array.shape();
  const AxisStrides own_strides = array.strides();
  Shape shape = draws;
  shape.insert(shape.end(), own.end() - static_cast<std::ptrdiff_t>(axes), own.end());
  AxisStrides strides(shape.size(), 0);
  for (std::size_t back = 1; back <= std::min(own.size(), shape.size()); ++back) {
    if (own[own.size() - back] != 1) strides[shape.size() - back] = own_strides[own.size() - back];
  }
  return View(array.origin(), array.type(), shape, strides, array.memory())
      .on(array.device(), array.stream());
}

Argument argument_at(const Argument& argument, std::size_t axes, const Shape& draws,
                     std::uint64_t draw) {
  if (leading_shape(argument, axes).empty()) return argument;
  const View all = broadcast_view(argument.array(), axes, draws);
  const Shape shape = all.shape();
  const AxisStrides strides = all.strides();
  const Shape indices = indices_of(draws, draw);
  std::ptrdiff_t offset = 0;
  for (std::size_t axis = 0; axis < draws.size(); ++axis)
    offset += static_cast<std::ptrdiff_t>(indices[axis]) * strides[axis];
  const auto own = static_cast<std::ptrdiff_t>(axes);
  const View part = View(static_cast<const char*>(all.origin()) +
                             offset * static_cast<std::ptrdiff_t>(size_of(all.type())),
                         all.type(), Shape(shape.end() - own, shape.end()),
                         AxisStrides(strides.end() - own, strides.end()), all.memory())
                        .on(all.device(), all.stream());
  const Argument one = axes == 0 ? Argument(numbers_of(part)[0])
                                 : Argument(Array(part, std::make_shared<Argument>(argument)));
  return argument.is_reciprocal() ? one.reciprocal() : one;
}

std::vector<long double> numbers_of(const View& array) {
  const Array near = on_host(array);
  std::vector<long double> numbers(array.size());
  visit(array.type(), [&]<class T>(T) {
    using Exact = std::conditional_t<std::is_integral_v<T>, T, double>;
    std::ranges::transform(near.view().as<T>(), near.view().as<T>() + array.size(), numbers.begin(),
                           [](T x) { return static_cast<Exact>(x); });
  });
  return numbers;
}

std::string place_text(const Shape& shape, std::uint64_t number) {
  return shape.size() <= 1 ? std::to_string(number) : shape_text(indices_of(shape, number));
}

}  // namespace stats
}  // namespace randassay
