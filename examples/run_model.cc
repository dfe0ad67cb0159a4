// Runs a model on the simulated NPU and the CPU, and prints where each part ran.
#include <allot/allot.h>

#include <algorithm>
#include <iostream>

namespace {

allot::Status RunModel(const char* path) {
  const allot::Result<allot::Model> model = allot::Model::Load(path);
  if (!model.ok()) return model.error();
  allot::Result<allot::Session> session = allot::Session::Create(*model, {.delegates = {"npu", "cpu"}});
  if (!session.ok()) return session.error();

  // A grey picture, if the first input is bytes.
  if (session->input_count() > 0) std::ranges::fill(session->input(0).values<uint8_t>(), 128);
  if (allot::Status status = session->Run(); !status.ok()) return status;

  for (const allot::Segment& segment : session->plan().segments) {
    std::cout << segment.delegate << " ran " << segment.nodes.size() << " of the operators\n";
  }
  for (size_t i = 0; i < session->output_count(); ++i) {
    std::cout << "output " << i << ": " << allot::ToString(session->output(i).info()) << '\n';
  }
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: run_model MODEL\n";
    return 2;
  }
  const allot::Status status = RunModel(argv[1]);
  if (!status.ok()) std::cerr << allot::Printable(status.error().message) << '\n';
  return status.ok() ? 0 : 1;
}
