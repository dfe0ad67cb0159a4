// LOCAL_RESPONSE_NORMALIZATION, with a work item for each element. The host defines INPUT and OUTPUT.

kernel void local_response(int items, global const INPUT* input, global OUTPUT* output, int channels, int radius,
                           float bias, float alpha, float beta) {
  const int item = get_global_id(0);
  if (item >= items) return;
  const int channel = item % channels;
  float energy = 0;
  for (int offset = -min(radius, channel); offset <= min(radius, channels - 1 - channel); ++offset) {
    const float neighbour = READ(INPUT, input + item + offset);
    energy += neighbour * neighbour;
  }
  WRITE(OUTPUT, READ(INPUT, input + item) * pow(bias + alpha * energy, -beta), output + item);
}
