#include "formats/sniff.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "core/text.h"
#include "formats/magic.h"

namespace allot {
namespace {

using std::string_view_literals::operator""sv;

constexpr Magic kForeignFormats[] = {
    {0, "version https://git-lfs", "a Git LFS pointer; fetch the model itself with `git lfs pull`"},
    {0, "\x89HDF\r\n", "a Keras HDF5 file; convert it with tf.lite.TFLiteConverter"},
    {0, "PK\x03\x04", "a zip archive, as .keras, PyTorch and MediaPipe .task files are; convert or unpack it"},
    {0, "\x1f\x8b", "a gzip archive; unpack it"},
    {0,
     "\xfd"
     "7zXZ",
     "an xz archive; unpack it"},
    {0, "BZh", "a bzip2 archive; unpack it"},
    {257, "ustar", "a tar archive; unpack it"},
    {0, "\x80\x02", "a Python pickle, as older PyTorch checkpoints are; convert it"},
    {0, "RKNN", "a compiled .rknn model; use the file that it was built from"},
    {0, "GGUF", "a GGUF file, which is for llama.cpp"},
    {4, "SIM2", "a SigmaStar SIM2 file, whose schema differs; export it with the identifier TFL3"},
    {0, "\x93NUMPY", "a NumPy array; the model comes first, and arrays go after --input"},
    {0, "\x89PNG", "a PNG picture; the model comes first, and pictures go after --input"},
    {0, "\xff\xd8\xff"sv, "a JPEG picture; the model comes first, and pictures go after --input"},
};

}  // namespace

std::string DescribeFile(std::span<const std::byte> contents) {
  if (contents.empty()) return "it is empty";
  if (const auto format = MatchMagic(contents, kForeignFormats)) return fmt::format("it is {}", *format);
  const std::string_view head(reinterpret_cast<const char*>(contents.data()), std::min<size_t>(contents.size(), 1024));
  const std::string lower = ToLower(head);
  if (lower.find("<html") != std::string::npos || lower.find("<!doctype html") != std::string::npos) {
    return "it is an HTML page; download the file itself, not the page that shows it";
  }
  if (head.size() < 8) return fmt::format("it is too short, at {}", Counted(head.size(), "byte"));
  // A ModelProto starts with its IR version, which is field 1, and goes on with a later field.
  if (head[0] == 0x08 && head[1] > 0 && head[1] < 32)
    return "it looks like an ONNX model; use LoadModel of allot_tools, or `allot convert`";
  return "it lacks the identifier TFL3";
}

}  // namespace allot
