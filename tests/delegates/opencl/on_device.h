// Runs models on the OpenCL delegate, and compares them with the portable kernels.
#pragma once

#include "delegates/opencl/delegate.h"
#include "tests/support/running.h"

namespace allot::test {

// A session of the delegate with these settings, on any kind of device, and then the portable kernels.
Session SessionWith(const Model& model, opencl::Settings settings);

// Fails the test unless the whole model runs on the device, as one segment.
std::vector<Values> RunOnDevice(Session& session);

// Integers must be the same, and floats within `of_peak` of their tensor's largest magnitude.
void ExpectThePortableKernelsResults(const Model& model, Session& session, double of_peak = 1e-5, uint32_t seed = 7);
// The same on the device alone, and twice: the second run would show a constant that the first one overwrote.
void ExpectRightOnDevice(const Model& model, const Options& options = On({"opencl"}), double of_peak = 1e-5);

// Two convolutions with a sum of both: 8x8 pixels of 16 channels.
Model SmallNetwork();

}  // namespace allot::test
