#include "allot/session.h"

#include <algorithm>

#include "core/error.h"
#include "core/guard.h"
#include "core/operator.h"
#include "core/passes/simplify.h"
#include "engine/executor.h"
#include "engine/session_with_lineup.h"

namespace allot {
namespace {

constexpr int kMaxThreads = 256;

// Waking a thread takes tens of microseconds, and phones have few fast cores.
int AutomaticThreads(const Graph& graph) {
  constexpr double kOperationsPerThread = 8e6;
  constexpr int kMostAutomatic = 4;
  double operations = 0;
  for (const Node& node : graph.nodes) operations += EstimateWork({graph, node}).operations;
  const double useful = std::clamp<double>(operations / kOperationsPerThread, 1, kMostAutomatic);
  return useful < 2 ? 1 : std::min(static_cast<int>(useful), AvailableProcessors());
}

}  // namespace

class Session::Impl {
 public:
  Impl(const Model& model, const Options& options, Lineup lineup) : context{model, options, std::move(lineup)} {}

  // Shape inference, passes, placement and compilation: one function of the graph, its input shapes and the options.
  Status Prepare(std::span<const Shape> input_shapes) {
    ALLOT_ASSIGN(Graph graph, Simplify(context.model.module().graphs[0], input_shapes, context.options.log));
    if (!context.threads) {
      const int asked = context.options.threads;
      ALLOT_ASSIGN(context.threads, ThreadPool::Start(asked > 0 ? asked : AutomaticThreads(graph)));
    }
    ALLOT_ASSIGN(executor, Executor::Create(context, std::move(graph)));
    return {};
  }

  SessionContext context;
  std::unique_ptr<Executor> executor;
};

Result<Session> Session::Create(const Model& model, const Options& options) {
  return Guarded([&]() -> Result<Session> {
    ALLOT_ASSIGN(Lineup lineup, ChooseLineup(options, *model.module().registry));
    return CreateWithLineup(model, options, std::move(lineup));
  });
}

Result<Session> CreateWithLineup(const Model& model, const Options& options, Lineup lineup) {
  ALLOT_REQUIRE(options.threads >= 0 && options.threads <= kMaxThreads, kInvalidArgument,
                "the number of threads is {}, but must be from 1 to {}, or 0 to choose", options.threads, kMaxThreads);
  lineup.Open(options.log);
  auto impl = std::make_unique<Session::Impl>(model, options, std::move(lineup));
  ALLOT_TRY(impl->Prepare(options.input_shapes));
  return Session(std::move(impl));
}

Session::Session(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

const Plan& Session::plan() const { return impl_->executor->plan(); }

int Session::threads() const { return impl_->context.threads->size(); }

size_t Session::input_count() const { return impl_->executor->graph().inputs.size(); }

size_t Session::output_count() const { return impl_->executor->graph().outputs.size(); }

MutableTensorView Session::input(size_t index) {
  return impl_->executor->tensors().view(impl_->executor->graph().inputs[index]);
}

TensorView Session::output(size_t index) const {
  return impl_->executor->tensors().view(impl_->executor->graph().outputs[index]);
}

Status Session::Run(Profile* profile) {
  impl_->context.cancelled = false;
  Status status = Guarded([&] { return impl_->executor->Run(profile); });
  impl_->context.threads->Rest();
  return status;
}

Status Session::Resize(std::span<const Shape> input_shapes) {
  return Guarded([&] { return impl_->Prepare(input_shapes); });
}

void Session::Reset() { impl_->executor->Reset(); }

void Session::Cancel() { impl_->context.cancelled = true; }

double Profile::total_us() const {
  double total = 0;
  for (const SegmentTime& segment : segments) total += segment.us;
  return total;
}

bool Profile::simulated() const { return std::ranges::any_of(segments, &SegmentTime::simulated); }

}  // namespace allot
