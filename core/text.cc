#include "core/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace allot {
namespace {

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t substituted = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({substituted, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string ShiftLetters(std::string_view text, char from_a, char to_a) {
  std::string shifted(text);
  for (char& c : shifted) {
    if (c >= from_a && c < from_a + 26) c = static_cast<char>(c - from_a + to_a);
  }
  return shifted;
}

}  // namespace

std::string Join(std::span<const std::string> items, std::string_view separator) {
  std::string joined;
  for (const std::string& item : items) {
    if (&item != items.data()) joined += separator;
    joined += item;
  }
  return joined;
}

std::string Enumerate(std::span<const std::string> items, std::string_view conjunction) {
  if (items.size() < 2) return Join(items);
  return fmt::format("{} {} {}", Join(items.first(items.size() - 1)), conjunction, items.back());
}

std::string Counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string FormatBytes(double bytes) {
  if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
  for (const std::string_view unit : {"KiB", "MiB", "GiB", "TiB"}) {
    bytes /= 1024;
    if (bytes < 1024) return fmt::format("{:.1f} {}", bytes, unit);
  }
  return fmt::format("{:.3g} TiB", bytes);
}

std::string FormatDuration(double microseconds) {
  if (microseconds < 1e3) return fmt::format("{:.1f} us", microseconds);
  if (microseconds < 1e6) return fmt::format("{:.2f} ms", microseconds / 1e3);
  return fmt::format("{:.2f} s", microseconds / 1e6);
}

std::string ToLower(std::string_view text) { return ShiftLetters(text, 'A', 'a'); }

std::string ToUpper(std::string_view text) { return ShiftLetters(text, 'a', 'A'); }

bool MatchesGlob(std::string_view pattern, std::string_view text) {
  // On a mismatch, only the latest star needs to swallow one more character.
  size_t after_star = std::string_view::npos;
  size_t swallowed = 0;
  size_t p = 0;
  for (size_t t = 0; t < text.size();) {
    if (p < pattern.size() && pattern[p] == '*') {
      after_star = ++p;
      swallowed = t;
    } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == text[t])) {
      ++p;
      ++t;
    } else if (after_star != std::string_view::npos) {
      p = after_star;
      t = ++swallowed;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

std::string Suggestion(std::string_view typed, std::span<const std::string> candidates) {
  const std::string* nearest = nullptr;
  size_t least = std::max<size_t>(2, typed.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    if (const size_t distance = EditDistance(ToLower(typed), ToLower(candidate)); distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  return nearest ? fmt::format("; did you mean '{}'?", *nearest) : "";
}

std::string_view ShortName(std::string_view name) { return name.substr(0, name.find(';', 1)); }

std::string NodeLabel(std::string_view type, std::string_view name) {
  return fmt::format("{}({})", type, ShortName(name));
}

}  // namespace allot
