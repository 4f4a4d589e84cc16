// Vectors of LANES floats, and the functions that kernels apply to them.

#define INLINE static inline __attribute__((always_inline))

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));
typedef uint32_t uvec __attribute__((vector_size(4 * LANES)));
typedef float unaligned_vec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

// Runs the body for each vector of [first, last): `i` is its start and `n` its live lanes.
// The body is compiled twice, so that only the tail pays for partial loads.
#define EACH_VECTOR(i, n, first, last, ...)     \
  do {                                          \
    int64_t i = (first), i##_last = (last);     \
    for (; i + LANES <= i##_last; i += LANES) { \
      const int n = LANES;                      \
      __VA_ARGS__                               \
    }                                           \
    if (i < i##_last) {                         \
      const int n = i##_last - i;               \
      __VA_ARGS__                               \
    }                                           \
  } while (0)

INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

INLINE vec splat(float x) { return x - (vec){0}; }

// Lanes from n on read as zero.
INLINE vec load(const void *from, int n) {
  if (n >= LANES) return *(const unaligned_vec *)from;
  vec v = {0};
#ifdef LOAD_FIRST
  if (n > 0) v = LOAD_FIRST(from, n);
#else
  if (n > 0) memcpy(&v, from, n * sizeof(float));
#endif
  return v;
}

INLINE vec load_optional(const float *from, int64_t at, int n) {
  return from ? load(from + at, n) : splat(0);
}

INLINE void store(void *to, vec v, int n) {
  if (n >= LANES) {
    *(unaligned_vec *)to = v;
  } else if (n > 0) {
#ifdef STORE_FIRST
    STORE_FIRST(to, v, n);
#else
    vec copy = v;
    memcpy(to, &copy, n * sizeof(float));
#endif
  }
}

INLINE ivec lane_numbers(void) {
  static const int32_t numbers[]
      __attribute__((aligned(64))) = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return *(const ivec *)numbers;
}

INLINE vec choose(ivec mask, vec yes, vec no) { return (vec)((mask & (ivec)yes) | (~mask & (ivec)no)); }

// Lane i of the result is lane order[i] of a followed by b.
INLINE vec pick_lanes(vec a, vec b, ivec order) {
#ifdef __clang__
  vec picked;
  for (int i = 0; i < LANES; i++) picked[i] = (order[i] & LANES ? b : a)[order[i] & (LANES - 1)];
  return picked;
#else
  return __builtin_shuffle(a, b, order);
#endif
}

INLINE float lane_sum(vec v) {
#pragma GCC unroll 4
  for (int apart = LANES / 2; apart > 0; apart /= 2) v += pick_lanes(v, v, lane_numbers() ^ apart);
  return v[0];
}

INLINE float lane_max(vec v) {
#pragma GCC unroll 4
  for (int apart = LANES / 2; apart > 0; apart /= 2) {
    const vec other = pick_lanes(v, v, lane_numbers() ^ apart);
    v = choose(other > v, other, v);
  }
  return v[0];
}

INLINE vec multiply_add(vec a, vec b, vec c) {
#ifdef FMA
  return FMA(a, b, c);
#else
  return a * b + c;
#endif
}

// A pair is two bfloat16 values in one lane. Rounding is to the nearest, ties to even.
INLINE uvec round_to_bf16(vec v) {
  const uvec bits = (uvec)v;
  return (uvec)choose(v != v, splat(NAN), (vec)(bits + 0x7fffu + ((bits >> 16) & 1)));
}

INLINE vec nearest_bf16(vec v) { return (vec)(round_to_bf16(v) & 0xffff0000u); }

INLINE vec make_pairs(vec low, vec high) {
#ifdef MAKE_PAIRS
  return (vec)MAKE_PAIRS(low, high);
#else
  return (vec)(round_to_bf16(low) >> 16 | (round_to_bf16(high) & 0xffff0000u));
#endif
}

// c + the products of the high halves + those of the low halves.
INLINE vec dot_pairs(vec a, vec b, vec c) {
#ifdef DOT_PAIRS
  return DOT_PAIRS(a, b, c);
#else
  c = multiply_add((vec)((uvec)a & 0xffff0000u), (vec)((uvec)b & 0xffff0000u), c);
  return multiply_add((vec)((uvec)a << 16), (vec)((uvec)b << 16), c);
#endif
}

INLINE vec square_root(vec v) {
#ifdef SQRT
  return SQRT(v);
#else
  for (int i = 0; i < LANES; i++) v[i] = sqrtf(v[i]);
  return v;
#endif
}

// NaN stays NaN: x86's minimum and maximum give their second operand when either is NaN, and NEON's
// give the NaN.
INLINE vec clamp(vec x, float limit) {
#ifdef MIN
  return MIN(splat(limit), MAX(splat(-limit), x));
#else
  return choose(x < -limit, splat(-limit), choose(x > limit, splat(limit), x));
#endif
}

// Splits e^x into 2^k * (1 + rest), with |x| held to 87 so that 2^k is a normal float.
// Returning the rest apart keeps e^x - 1 accurate near zero. NaN stays NaN.
INLINE vec exp_parts(vec x, vec *power) {
  x = clamp(x, 87);
  const float round_to_integer = 0x1.8p23f;
  vec shifted = x * 1.44269504f + round_to_integer;
  vec k = shifted - round_to_integer;
  *power = (vec)(((uvec)shifted << 23) + 0x3f800000u);
  vec r = x - k * 0.693359375f + k * 2.12194440e-4f;  // ln 2 in two parts
  vec series = r * (1.0f / 5040) + 1.0f / 720;
  series = series * r + 1.0f / 120;
  series = series * r + 1.0f / 24;
  series = series * r + 1.0f / 6;
  series = series * r + 0.5f;
  return series * (r * r) + r;
}

INLINE vec exponential(vec x) {
  vec power, rest = exp_parts(x, &power);
  return power * rest + power;
}

INLINE vec exp_minus_one(vec x) {
  vec power, rest = exp_parts(x, &power);
  return power * rest + (power - 1.0f);
}

// x P(x^2) / Q(x^2), fitted for the least relative error up to 9, where tanh rounds to 1.
// In float32 the error stays under 4e-7.
INLINE vec hyperbolic_tangent(vec x) {
  x = clamp(x, 9);
  const vec s = x * x;
  vec p = (((s * 1.34198279e-08f + 2.06612676e-05f) * s + 0.00349899638f) * s + 0.133839801f) * s + 1.0f;
  vec q = (((s * 7.80473215e-07f + 0.000329103874f) * s + 0.0258902069f) * s + 0.46717301f) * s + 1.0f;
  return clamp(x * p / q, 1);
}

INLINE vec sigmoid(vec x) { return 1.0f / (1.0f + exponential(-x)); }

INLINE vec activate(vec x, int64_t activation) {
  if (activation == ACTIVATION_TANH) return hyperbolic_tangent(x);
  if (activation == ACTIVATION_ELU) return choose(x > 0.0f, x, exp_minus_one(x));
  if (activation == ACTIVATION_RELU) return choose(x <= 0.0f, splat(0), x);
  return x;
}

// The activation's slope where it gave y.
INLINE vec slope(vec y, int64_t activation) {
  if (activation == ACTIVATION_TANH) return 1.0f - y * y;
  if (activation == ACTIVATION_ELU) return choose(y > 0.0f, splat(1), y + 1.0f);
  if (activation == ACTIVATION_RELU) return choose(y > 0.0f, splat(1), splat(0));
  return splat(1);
}
