// Loading models and custom operators from files, which a minimal build cannot.
#include <dlfcn.h>

#include "core/error.h"
#include "core/guard.h"
#include "core/log.h"
#include "engine/loading.h"
#include "formats/file.h"

namespace allot {

Result<Model> Model::Load(const std::string& path, const Log& log, std::span<const CustomOperator> custom_operators) {
  return Load(path, OperatorSet::All(), log, custom_operators);
}

Result<Model> Model::Load(const std::string& path, const OperatorSet& operators, const Log& log,
                          std::span<const CustomOperator> custom_operators) {
  return Guarded([&]() -> Result<Model> {
    LogInfo(log, "Loading {}", path);
    ALLOT_ASSIGN(const Bytes file, MapFile(path));
    return ReadModel(file, fmt::format("'{}'", path), operators, log, custom_operators);
  });
}

Result<Model> Model::FromDescriptor(int descriptor, size_t offset, size_t size, const Log& log,
                                    std::span<const CustomOperator> custom_operators) {
  return FromDescriptor(descriptor, offset, size, OperatorSet::All(), log, custom_operators);
}

Result<Model> Model::FromDescriptor(int descriptor, size_t offset, size_t size, const OperatorSet& operators,
                                    const Log& log, std::span<const CustomOperator> custom_operators) {
  return Guarded([&]() -> Result<Model> {
    ALLOT_ASSIGN(Bytes file, MapPart(descriptor, offset, size));
    if (offset % alignof(int32_t) != 0) {  // The file's own offsets count on that much.
      ALLOT_ASSIGN(file, Bytes::CopyOf(file.span()));
    }
    return ReadModel(file, "the model", operators, log, custom_operators);
  });
}

Result<std::vector<CustomOperator>> LoadCustomOperators(const std::string& path) {
  return Guarded([&]() -> Result<std::vector<CustomOperator>> {
    // Without a slash, dlopen would search the system's folders. The library is never closed, since models may hold
    // its code for as long as they like.
    const std::string local = path.find('/') == std::string::npos ? "./" + path : path;
    void* library = dlopen(local.c_str(), RTLD_NOW | RTLD_LOCAL);
    ALLOT_REQUIRE(library, kIo, "cannot load custom operators: {}", dlerror());
    const auto add = reinterpret_cast<decltype(&AllotCustomOperatorsV1)>(dlsym(library, "AllotCustomOperatorsV1"));
    ALLOT_REQUIRE(add, kUnsupported, "cannot load custom operators: '{}' does not define AllotCustomOperatorsV1", path);
    std::vector<CustomOperator> operators;
    add(&operators);
    return operators;
  });
}

}  // namespace allot
