// A whole file as an array, for a law's parameters.
#pragma once

#include <string>

#include <randassay/array.hpp>

namespace randassay::files {

// A .npy file gives its own type and shape; one of no axes gives the shape (1). It is mapped, not
// copied, if it is a file in this machine's byte order, and in Fortran order the array then has
// Fortran's strides. Such a file must not be rewritten while the array lives. Text gives f64: the
// shape of its table or its nested lists, or one axis. Raw values have no type, and are refused.
Array load_array(const std::string& path);

// Takes the pages under `values` out of this process's resident memory, if load_array() mapped
// them. They come back from the file when they are next read. Any other view is left alone, and
// any thread may call this at any time.
void release_pages(const View& values);

}  // namespace randassay::files
