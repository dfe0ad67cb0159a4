#include "allot/tools/output_files.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "core/error.h"
#include "core/guard.h"
#include "formats/onnx/reader.h"

namespace allot {
namespace {

namespace fs = std::filesystem;

Error CannotWrite(const std::string& path, std::error_code cause = {errno, std::generic_category()}) {
  return MakeError(ErrorCode::kIo, "cannot write '{}': {}", path, cause.message());
}

fs::path Resolved(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : resolved;
}

constexpr size_t kModelHeaderSize = 8;

bool StartsModel(std::span<const std::byte> bytes) {
  return bytes.size() >= kModelHeaderSize &&
         std::string_view(reinterpret_cast<const char*>(bytes.data()), kModelHeaderSize).ends_with("TFL3");
}

bool HoldsModel(const std::string& path) {
  std::string start(kModelHeaderSize, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return StartsModel(std::as_bytes(std::span(start)));
}

// An ONNX model may keep its weights in other files.
bool IsOrBelongsTo(const std::string& path, const std::string& input) {
  std::error_code error;
  const auto is_path = [&](const std::string& other) { return fs::equivalent(other, path, error); };
  return fs::exists(path, error) &&
         (is_path(input) ||
          std::ranges::any_of(onnx::DataFilesOf(input).value_or(std::vector<std::string>()), is_path));
}

}  // namespace

OutputFiles::~OutputFiles() {
  for (const Pending& file : pending_) std::remove(file.temporary.c_str());
}

Status OutputFiles::Add(const std::string& path, std::span<const std::byte> contents) {
  return Guarded([&]() -> Status {
    std::error_code error;
    // Renaming onto a device or a pipe would replace it.
    const fs::file_status existing = fs::status(path, error);
    ALLOT_REQUIRE(!fs::exists(existing) || fs::is_regular_file(existing), kIo,
                  "cannot write '{}': it exists and is not a regular file", path);
    ALLOT_REQUIRE(path != "-", kInvalidArgument, "'-' does not stand for standard output; name a file");
    const auto is_target = [&](const std::string& input) { return IsOrBelongsTo(path, input); };

    ALLOT_REQUIRE(std::ranges::none_of(inputs_, is_target), kInvalidInput,
                  "'{}' would overwrite an input of this command; choose another name", path);
    const auto is_same = [&](const Pending& other) { return Resolved(other.destination) == Resolved(path); };
    ALLOT_REQUIRE(std::ranges::none_of(pending_, is_same), kInvalidArgument,
                  "two outputs would both be written to '{}'", path);
    ALLOT_REQUIRE((StartsModel(contents) || !HoldsModel(path)) && !onnx::DataFilesOf(path), kIo,
                  "cannot write '{}': it is a model, which would be lost", path);
    ALLOT_REQUIRE(!StartsModel(contents) || fs::path(path).extension() != ".onnx", kInvalidArgument,
                  "cannot write '{}': models are written as .tflite files", path);
    const fs::path folder = fs::path(path).parent_path();
    if (!folder.empty() && !fs::create_directories(folder, error) && error) return CannotWrite(path, error);

    const std::string temporary =
        folder / fmt::format(".allot-{}-{}-{}", getpid(), static_cast<void*>(this), pending_.size());
    pending_.push_back({temporary, path});
    std::FILE* file = std::fopen(temporary.c_str(), "wb");
    if (file == nullptr) return CannotWrite(path);
    const bool written = contents.empty() || std::fwrite(contents.data(), contents.size(), 1, file) == 1;
    if (std::fclose(file) != 0 || !written) return CannotWrite(path);
    return {};
  });
}

Status OutputFiles::Commit() {
  for (const Pending& file : pending_) {
    if (std::rename(file.temporary.c_str(), file.destination.c_str()) != 0) return CannotWrite(file.destination);
  }
  pending_.clear();
  return {};
}

}  // namespace allot
