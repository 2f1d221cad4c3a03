// HIP's vector types are CUDA's.
#pragma once

#include <vector_functions.h>
