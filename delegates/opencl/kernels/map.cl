// Elementwise operators that follow no other kernel. The epilogue reads all their operands itself.

kernel void map(int items, int columns, EPILOGUE_PARAMETERS) {
  int row = get_global_id(0);
  if (row >= items) return;
  const int column = peel_vector(&row, columns);
  finish(0, row, column, columns - column, EPILOGUE_ARGUMENTS);
}
