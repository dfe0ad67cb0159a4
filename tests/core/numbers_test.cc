#include "core/numbers.h"

#include <gtest/gtest.h>

#include <string_view>

namespace allot {
namespace {

TEST(Numbers, ThatStrtodReadsAreThoseOfFromChars) {
  for (const std::string_view text :
       {"0", "-1.5e3", "2.5%", ".5 us", "7.", "1e", "1e999", "0x10", "+1", " 1", "", "-", "inf", "one"}) {
    double expected = 9;
    double value = 9;
    const char* first = text.data();
    const char* end = first + text.size();
    EXPECT_EQ(FromCharsByStrtod(first, end, value), FromChars(first, end, expected)) << text;
    EXPECT_EQ(value, expected) << text;
  }
}

}  // namespace
}  // namespace allot
