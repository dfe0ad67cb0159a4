#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace allot {

// What a file that was given as a model is instead, and what to do about it: "it is an HTML page; ...".
std::string DescribeFile(std::span<const std::byte> contents);

}  // namespace allot
