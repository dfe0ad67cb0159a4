// Folds many numbers into one: within a work item, then among the items of a team, then among the lanes. A team is a
// work group on a GPU, and one item elsewhere. The host defines NUMBER, its LOWEST and HIGHEST value, and whether
// a sum COMPENSATES for rounding.

#define TEAM GROUP_X

typedef VECTOR(NUMBER) Numbers;

// Callers pass a constant, so only its own arithmetic is compiled.
typedef enum { kSum, kProduct, kLargest, kSmallest } Fold;

// Neumaier's summation, which keeps what rounding lost, stands in for the doubles that the portable kernels have.
typedef struct {
  Numbers value;
  Numbers lost;
} Partial;

static Partial partial_of(Numbers values) {
  const Partial partial = {values, (Numbers)0};
  return partial;
}

static Numbers neutral(Fold fold) {
  return (NUMBER)(fold == kLargest ? LOWEST : fold == kSmallest ? HIGHEST : fold == kProduct ? 1 : 0);
}

// The extremes pass over a NaN in `b`.
static Partial combine(Fold fold, Partial a, Partial b) {
  if (fold == kLargest) return partial_of(LARGER(a.value, b.value));
  if (fold == kSmallest) return partial_of(SMALLER(a.value, b.value));
  if (fold == kProduct) return partial_of(a.value * b.value);
  Partial sum = partial_of(a.value + b.value);
#if COMPENSATES
  const Numbers lost =
      fabs(a.value) >= fabs(b.value) ? (a.value - sum.value) + b.value : (b.value - sum.value) + a.value;
  sum.lost = a.lost + b.lost + lost;
#endif
  return sum;
}

static Numbers total(Partial partial) {
#if COMPENSATES
  return isfinite(partial.value) ? partial.value + partial.lost : partial.value;
#else
  return partial.value;
#endif
}

constant int kLaneIndices[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Makes the lanes from `count` on neutral.
static Partial first_lanes(Fold fold, Numbers values, int count) {
  if (WHOLE) return partial_of(values);
  return partial_of(CONVERT(NUMBER, VECTOR(vload)(0, kLaneIndices)) < (NUMBER)count ? values : neutral(fold));
}

// Every member must call it, and gets the result.
static Partial across_team(Fold fold, Partial own, local Partial* shared) {
#if TEAM > 1
  const int member = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  shared[member] = own;
  for (int distance = TEAM / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member < distance) shared[member] = combine(fold, shared[member], shared[member + distance]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return shared[0];
#else
  return own;
#endif
}

static Numbers rotated(Numbers values, int distance) {
  NUMBER twice[2 * LANES];
  VECTOR(vstore)(values, 0, twice);
  VECTOR(vstore)(values, 1, twice);
  return VECTOR(vload)(0, twice + distance);
}

// Every lane gets the result.
static Partial across_lanes(Fold fold, Partial partial) {
  UNROLLED for (int distance = LANES / 2; distance > 0; distance /= 2) {
    const Partial other = {rotated(partial.value, distance), rotated(partial.lost, distance)};
    partial = combine(fold, partial, other);
  }
  return partial;
}
