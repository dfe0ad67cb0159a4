#pragma once

#include "allot/session.h"
#include "engine/lineup.h"

namespace allot {

// Session::Create with the caller's own delegates, in place of those that `options` names.
Result<Session> CreateWithLineup(const Model& model, const Options& options, Lineup lineup,
                                 std::span<std::byte> arena = {});

}  // namespace allot
