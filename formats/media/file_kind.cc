#include "formats/media/file_kind.h"

#include <fmt/core.h>

#include "core/text.h"
#include "formats/magic.h"

namespace allot {
namespace {

using namespace std::string_view_literals;

constexpr Magic kForeignFormats[] = {
    {0, "GIF8", "a GIF picture"},
    {8, "WEBP", "a WebP picture"},
    {4, "ftyphei", "a HEIC picture"},
    {4, "ftypavi", "an AVIF picture"},
    {0, "II*\0"sv, "a TIFF picture"},
    {0, "MM\0*"sv, "a TIFF picture"},
    {0, "BM", "a BMP picture"},
    {8, "WAVE", "a WAV recording"},
    {0, "PK\3\4", "a zip archive, such as an .npz"},
    {4, "TFL3", "a .tflite model"},
    {0, "version https://git-lfs", "a Git LFS pointer"},
};

}  // namespace

FileKind KindOf(std::span<const std::byte> file) {
  const std::string_view chars = AsChars(file);
  if (chars.starts_with(kNpyMagic)) return FileKind::kNpy;
  if (chars.starts_with("\xFF\xD8\xFF")) return FileKind::kJpeg;
  if (chars.starts_with("\x89PNG")) return FileKind::kPng;
  return FileKind::kOther;
}

std::string ForeignFormatHint(std::span<const std::byte> file) {
  const auto format = MatchMagic(file, kForeignFormats);
  return format ? fmt::format("; it looks like {}", *format) : "";
}

std::string ExtensionOf(std::string_view path) {
  const size_t dot = path.find_last_of("./");
  return dot != std::string_view::npos && path[dot] == '.' ? ToLower(path.substr(dot)) : "";
}

}  // namespace allot
