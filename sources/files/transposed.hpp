// Gives an array that is stored in another order, such as Fortran's, in row-major order.
#pragma once

#include <memory>

#include "sources/source.hpp"

namespace randassay::files {

// `stored` gives all the array's values as they lie, and `strides` says where each is among them.
// `info` describes the result. A file is read in bands of 32 MiB, of which two are kept. A pipe is
// kept whole, and is refused beyond 256 MiB.
std::unique_ptr<Source> open_transposed(SourceInfo info, std::unique_ptr<Source> stored,
                                        const Shape& shape, const AxisStrides& strides);

}  // namespace randassay::files
