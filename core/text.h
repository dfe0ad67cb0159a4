// Small helpers for messages and for the names that users type.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace allot {

std::string Join(std::span<const std::string> items, std::string_view separator = ", ");
// "a, b or c", with the given last word.
std::string Enumerate(std::span<const std::string> items, std::string_view conjunction);
// "1 node", "2 nodes".
std::string Counted(size_t count, std::string_view noun);
// "512 B", "1.5 MiB".
std::string FormatBytes(double bytes);
// "12.3 us", "4.56 ms", "1.20 s".
std::string FormatDuration(double microseconds);

std::string ToLower(std::string_view text);
std::string ToUpper(std::string_view text);

// Whether all of `text` matches `pattern`, in which * stands for any characters and ? for one.
bool MatchesGlob(std::string_view pattern, std::string_view text);

// "; did you mean 'x'?" for the candidate nearest to `typed`, or nothing when none is near.
std::string Suggestion(std::string_view typed, std::span<const std::string> candidates);

// A node's name for people. The converter joins the names of all that it fused with ';', and the first is kept.
std::string_view ShortName(std::string_view name);
// "CONV_2D(backbone/conv1)".
std::string NodeLabel(std::string_view type, std::string_view name);

}  // namespace allot
