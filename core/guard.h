#pragma once

#include <exception>
#include <new>

#include "allot/status.h"

namespace allot {

// Runs the body of a public function. Allot throws nothing itself, but the standard library, a dependency or a
// user's callback may, and no exception crosses the API.
template <typename Body>
auto Guarded(Body&& body) -> decltype(body()) {
#ifdef __cpp_exceptions
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return Error{ErrorCode::kOutOfMemory, "out of memory"};
  } catch (const std::exception& exception) {
    return Error{ErrorCode::kInternal, exception.what()};
  }
#else
  return body();
#endif
}

}  // namespace allot
