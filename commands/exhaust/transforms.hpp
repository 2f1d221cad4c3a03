// The built-in transforms.
#pragma once

#include <vector>

#include <randassay/transform.hpp>

namespace randassay::exhaustive {

std::vector<Transform> rocrand_transforms();
std::vector<Transform> curand_transforms();  // Empty unless the back end is nvidia.
std::vector<Transform> flawed_transforms();

// The slices that show a Box-Muller transform sqrt(-2 log u) sin(2 pi v), where word 0 makes u and
// word 1 makes v: every radius at both extremes of the sine, and every angle at the largest radius.
std::vector<Slice> box_muller_slices(double least_u);

}  // namespace randassay::exhaustive
