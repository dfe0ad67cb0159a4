#include "cli/interrupt.h"

#include <atomic>
#include <csignal>

namespace allot::cli {
namespace {

std::atomic<Session*> running = nullptr;

void CancelRun(int /*signal*/) {
  if (Session* session = running.load()) session->Cancel();
}

}  // namespace

Status RunInterruptibly(Session& session, Profile& profile) {
  struct sigaction cancel{};
  struct sigaction previous{};
  cancel.sa_handler = CancelRun;
  cancel.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  running = &session;
  sigaction(SIGINT, &cancel, &previous);
  Status status = session.Run(&profile);
  sigaction(SIGINT, &previous, nullptr);
  running = nullptr;
  return status;
}

}  // namespace allot::cli
