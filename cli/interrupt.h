#pragma once

#include "allot/session.h"

namespace allot::cli {

// Runs the session so that Ctrl-C cancels it, with an error. A second Ctrl-C ends the program at once.
Status RunInterruptibly(Session& session, Profile& profile);

}  // namespace allot::cli
