// Values that someone else owns: their type, their shape and where they lie.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <randassay/buffer.hpp>
#include <randassay/device.hpp>
#include <randassay/error.hpp>
#include <randassay/shape.hpp>
#include <randassay/type.hpp>

namespace randassay {
namespace detail {

template <class Container>
using element_t =
    std::remove_cv_t<std::remove_pointer_t<decltype(std::declval<const Container&>().data())>>;

template <class Container, class = void>
inline constexpr bool is_eigen_matrix = false;
template <class Container>
inline constexpr bool
    is_eigen_matrix<Container, std::void_t<decltype(std::declval<Container>().outerStride())>> =
        true;

}  // namespace detail

// The values are numbered in row-major order, however they are stored.
class View {
 public:
  static constexpr std::size_t kMostAxes = 8;

  View() = default;

  View(const void* data, std::size_t size, Type type, Memory memory = Memory::host)
      : origin_(data), size_(size), type_(type), memory_(memory) {
    if (data == nullptr && size != 0) throw ArgumentError("the pointer to the values is null");
  }

  // An array whose first value is at `origin`. Without strides it is contiguous.
  View(const void* origin, Type type, const Shape& shape, const AxisStrides& strides = {},
       Memory memory = Memory::host)
      : View(origin, count_of(shape), type, memory) {
    if (shape.size() > kMostAxes) throw ArgumentError("values may have 8 axes at most");
    if (!strides.empty() && strides.size() != shape.size())
      throw ArgumentError("a view needs one stride for each axis");
    const AxisStrides packed = row_major_strides(shape);
    axes_ = static_cast<std::uint8_t>(shape.size());
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      lengths_[axis] = shape[axis];
      strides_[axis] = strides.empty() ? packed[axis] : strides[axis];
      if (size_ != 0 && shape[axis] > 1 && strides_[axis] != packed[axis]) contiguous_ = false;
    }
  }

  template <class T>
  View(const T* data, std::size_t size, Memory memory) : View(data, size, type_of<T>(), memory) {}

  // Asks the GPU runtime where the pointer points.
  template <class T>
  View(const T* data, std::size_t size) : View(data, size, device::locate(data)) {}

  template <class T>
  View(const Buffer<T>& buffer) : View(buffer.data(), buffer.size(), buffer.memory()) {}

  template <class T, std::size_t kSize, std::enable_if_t<is_element<T>, int> = 0>
  View(const T (&values)[kSize]) : View(&values[0], kSize, Memory::host) {}

  // A container on the host, such as a vector or a span. An Eigen matrix brings its shape.
  template <class Container, std::enable_if_t<is_element<detail::element_t<Container>>, int> = 0>
  View(const Container& values)
      : View(values.data(), static_cast<std::size_t>(values.size()), Memory::host) {
    if constexpr (detail::is_eigen_matrix<Container>) {
      const auto rows = static_cast<std::size_t>(values.rows());
      const auto columns = static_cast<std::size_t>(values.cols());
      *this = Container::IsVectorAtCompileTime
                  ? View(origin_, type_, {size_}, {values.innerStride()})
                  : View(origin_, type_, {rows, columns}, {values.rowStride(), values.colStride()});
    }
  }

  // The same contiguous values, with other axes.
  View reshaped(const Shape& shape) const {
    if (count_of(shape) != size_) {
      throw ArgumentError(std::to_string(size_) + " values do not fill the shape " +
                          shape_text(shape));
    }
    return View(data(), type_, shape, {}, memory_).on(device_, stream_);
  }

  // The same values, known to lie on GPU `device`, and to be complete once the work that is queued
  // on `stream` (a hipStream_t or a cudaStream_t) is done. The library waits for that work.
  View on(int device, void* stream = nullptr) const {
    View placed = *this;
    placed.device_ = device;
    placed.stream_ = stream;
    return placed;
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Type type() const { return type_; }
  std::size_t bytes() const { return size_ * size_of(type_); }

  // There is always one axis at least.
  Shape shape() const {
    return axes_ == 0 ? Shape{size_} : Shape(lengths_.begin(), lengths_.begin() + axes_);
  }
  AxisStrides strides() const {
    return axes_ == 0 ? AxisStrides{1} : AxisStrides(strides_.begin(), strides_.begin() + axes_);
  }
  // Whether the values follow each other in memory, in row-major order and without gaps.
  bool is_contiguous() const { return contiguous_; }

  Memory memory() const { return memory_; }
  int device() const { return device_; }    // -1: the calling thread's current GPU.
  void* stream() const { return stream_; }  // Null: the default stream.

  // The address of the first value.
  const void* origin() const { return origin_; }

  // The next three are for contiguous values, and throw for others.
  const void* data() const {
    if (!is_contiguous()) refuse_gaps();
    return origin_;
  }

  // T must be the type that type() names, as visit() gives it.
  template <class T>
  const T* as() const {
    return static_cast<const T*>(data());
  }

  // Up to `count` values from index `first`, along one axis.
  View subview(std::size_t first, std::size_t count) const {
    if (first > size_) first = size_;
    View part(as<char>() + first * size_of(type_), count < size_ - first ? count : size_ - first,
              type_, memory_);
    part.device_ = device_;
    part.stream_ = stream_;
    return part;
  }

 private:
  [[noreturn]] static void refuse_gaps() {
    throw ArgumentError("these values are not contiguous in row-major order; pass a copy");
  }

  const void* origin_ = nullptr;
  std::size_t size_ = 0;
  Type type_ = Type::f64;
  Memory memory_ = Memory::host;
  bool contiguous_ = true;
  std::uint8_t axes_ = 0;  // 0 stands for one contiguous axis.
  int device_ = -1;
  void* stream_ = nullptr;
  std::array<std::size_t, kMostAxes> lengths_{};
  std::array<std::ptrdiff_t, kMostAxes> strides_{};
};

}  // namespace randassay
