// Reductions. The walk `kept` leads to the first term of each result, and `reduced` from there to each of its terms.
// The host defines INPUT, the FOLD, and where the lanes lie:
//
//   ALONG_TERMS  1: along the `length` neighbouring terms that `reduced` has innermost, and a team has one result
//                0: along the `length` neighbouring results that `kept` has innermost, and a team has a vector of them

kernel void reduce(int items, global const INPUT* input, global const Loop* kept, global const Loop* reduced, int terms,
                   int length, EPILOGUE_PARAMETERS) {
  local Partial shared[TEAM];
  if (TEAM == 1 && (int)get_global_id(0) >= items) return;
  const int member = get_global_id(0) % TEAM;
  int row = get_global_id(0) / TEAM;
  Partial partial = partial_of(neutral(FOLD));

#if ALONG_TERMS
  const int column = 0;
  const int count = 1;
  input += locate(kept, row).s0;
  for (int vector = member; vector < terms / length * divide_up(length, LANES); vector += TEAM) {
    int run = vector;
    const int first = peel_vector(&run, length);
    const Numbers values =
        CONVERT(NUMBER, LOAD(INPUT, input + locate(reduced, run * length).s0 + first, length - first));
    partial = combine(FOLD, partial, first_lanes(FOLD, values, length - first));
  }
  partial = across_lanes(FOLD, across_team(FOLD, partial, shared));
#else
  const int column = peel_vector(&row, length);
  const int count = length - column;
  input += locate(kept, row * length).s0 + column;
  for (int term = member; term < terms; term += TEAM) {
    partial = combine(FOLD, partial, partial_of(CONVERT(NUMBER, LOAD(INPUT, input + locate(reduced, term).s0, count))));
  }
  partial = across_team(FOLD, partial, shared);
#endif

  if (member == 0) finish(total(partial), row, column, count, EPILOGUE_ARGUMENTS);
}
