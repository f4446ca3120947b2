/* Which vector instructions this CPU has. */
#ifndef UPEND_BASE_SIMD_H
#define UPEND_BASE_SIMD_H

enum simd_level { SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX512 };

#define TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define TARGET_AVX512                                                                                        \
    __attribute__((target("avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")))

/* For logic that is written once and compiled into each level's function around that level's leaves. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

/* For plain loops that the compiler vectorizes: compiles them for AVX2 as well, and lets the loader
 * choose. A sanitizer's runtime is not yet up when it does. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

/* The best level, capped by the tuning value `simd`. */
enum simd_level simd_level(void);

#endif
