// Generators that scramble a counter with a key: Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (2011).
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace allot::kernels {

constexpr uint32_t LowHalf(uint64_t value) { return static_cast<uint32_t>(value); }
constexpr uint32_t HighHalf(uint64_t value) { return static_cast<uint32_t>(value >> 32); }

// Philox-4x32 with 10 rounds. `stream` is the upper half of its counter.
struct Philox {
  uint64_t key;
  uint64_t counter;
  uint64_t stream;

  std::array<uint32_t, 4> Next() {
    std::array<uint32_t, 4> words = {LowHalf(counter), HighHalf(counter), LowHalf(stream), HighHalf(stream)};
    ++counter;
    for (uint32_t round = 0; round < 10; ++round) {
      const uint64_t first = uint64_t{0xD2511F53} * words[0];
      const uint64_t second = uint64_t{0xCD9E8D57} * words[2];
      words = {HighHalf(second) ^ words[1] ^ (LowHalf(key) + round * 0x9E3779B9U), LowHalf(second),
               HighHalf(first) ^ words[3] ^ (HighHalf(key) + round * 0xBB67AE85U), LowHalf(first)};
    }
    return words;
  }
};

// Threefry-2x32 with 20 rounds.
struct Threefry {
  uint64_t key;
  uint64_t counter;

  std::array<uint32_t, 2> Next() {
    constexpr int kRotations[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
    const uint32_t keys[] = {LowHalf(key), HighHalf(key), LowHalf(key) ^ HighHalf(key) ^ 0x1BD11BDAU};
    uint32_t a = LowHalf(counter) + keys[0];
    uint32_t b = HighHalf(counter) + keys[1];
    ++counter;
    for (uint32_t group = 1; group <= 5; ++group) {
      for (const int rotation : kRotations[(group - 1) % 2]) {
        a += b;
        b = std::rotl(b, rotation) ^ a;
      }
      a += keys[group % 3];
      b += keys[(group + 1) % 3] + group;
    }
    return {a, b};
  }
};

}  // namespace allot::kernels
