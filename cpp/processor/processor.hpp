// What this processor can run. CMake asks when it builds, and surefoot._native when it loads.
#pragma once

#if defined(_M_X64)
#include <intrin.h>
#endif

namespace surefoot {

// AVX2 with FMA.
inline bool runs_avx2() {
#if defined(_M_X64)
  int basic[4], extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  const bool fma = basic[2] & (1 << 12), os_saves_state = basic[2] & (1 << 27);
  return fma && os_saves_state && (_xgetbv(0) & 6) == 6 && (extended[1] & (1 << 5));
#elif defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

}  // namespace surefoot
