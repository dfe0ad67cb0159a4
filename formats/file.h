#pragma once

#include <string>

#include "allot/status.h"
#include "core/bytes.h"

namespace allot {

// Maps a file read-only, or reads it if it cannot be mapped, as with a pipe. Errors name the path.
Result<Bytes> MapFile(const std::string& path);

}  // namespace allot
