// Included before Highway by every file with vector code: the targets to compile for. x86 gets
// AVX-512, AVX2 and a portable one; each further target costs another pass of the compiler.
#pragma once

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)
