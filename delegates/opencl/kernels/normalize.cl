// Scales each row by a statistic of it, with a team for each row. The host defines INPUT and the NORM.

enum Norm { kSoftmax, kLogSoftmax, kUnitLength };

// A vector of the row, in units of `affine.scale`, which includes a softmax's beta.
static Floats steps_at(global const INPUT* row, int column, int columns, Affine affine) {
  return CONVERT(float, LOAD(INPUT, row + column, columns - column)) - (float)affine.zero_point;
}

static Floats over_row(Fold fold, Partial own, local Partial* shared) {
  return total(across_lanes(fold, across_team(fold, own, shared)));
}

kernel void normalize_rows(int items, global const INPUT* input, int columns, Affine affine, EPILOGUE_PARAMETERS) {
  local Partial shared[TEAM];
  if (TEAM == 1 && (int)get_global_id(0) >= items) return;
  const int first = get_global_id(0) % TEAM * LANES;
  const int row = get_global_id(0) / TEAM;
  input += row * columns;

  Floats origin = 0;  // Exponentials are taken from the largest element down, so that none overflows.
  if (NORM != kUnitLength) {
    Partial largest = partial_of(neutral(kLargest));
    for (int column = first; column < columns; column += TEAM * LANES) {
      largest =
          combine(kLargest, largest, first_lanes(kLargest, steps_at(input, column, columns, affine), columns - column));
    }
    origin = over_row(kLargest, largest, shared);
  }

  Partial partial = partial_of(0);
  for (int column = first; column < columns; column += TEAM * LANES) {
    const Floats x = (steps_at(input, column, columns, affine) - origin) * affine.scale;
    partial = combine(kSum, partial, first_lanes(kSum, NORM == kUnitLength ? x * x : exp(x), columns - column));
  }
  const Floats sum = over_row(kSum, partial, shared);

  const float kShortest = 1e-6f;  // Keeps a row of zeros finite.
  const Floats statistic = NORM == kSoftmax ? sum : NORM == kLogSoftmax ? log(sum) : LARGER(sqrt(sum), kShortest);
  for (int column = first; column < columns; column += TEAM * LANES) {
    const Floats x = (steps_at(input, column, columns, affine) - origin) * affine.scale;
    const Floats result = NORM == kLogSoftmax ? x - statistic : (NORM == kSoftmax ? exp(x) : x) / statistic;
    finish(result, row, column, columns - column, EPILOGUE_ARGUMENTS);
  }
}
