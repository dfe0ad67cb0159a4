// The files that TFLITE_METADATA refers to, such as labels, follow the model as a zip archive.
#pragma once

#include <string_view>

#include "core/bytes.h"

namespace allot::tflite {

// The entry of Module::metadata that holds the archive.
inline constexpr std::string_view kAttachments = "allot.attachments";

// The archive at the end of `file`. Empty if there is none.
Bytes FindAttachments(const Bytes& file);

// Makes such an archive fit the place where it now begins, since it counts its offsets from the start of the file.
void RelocateAttachments(std::span<std::byte> archive, size_t position);

}  // namespace allot::tflite
