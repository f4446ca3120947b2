/* Which vector instructions this CPU has. */
#ifndef UPEND_BASE_SIMD_H
#define UPEND_BASE_SIMD_H

enum simd_level { SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX512 };

#define TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define TARGET_AVX512                                                                                        \
    __attribute__((target("avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")))

/* For logic that is written once and compiled into each level's function around that level's leaves. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

/* The best level, capped by the tuning value `simd`. */
enum simd_level simd_level(void);

#endif
