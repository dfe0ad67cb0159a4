#include "core/error.h"

namespace allot {

Error Within(std::string_view context, Error error) {
  error.message = fmt::format("{}: {}", context, error.message);
  return error;
}

}  // namespace allot
