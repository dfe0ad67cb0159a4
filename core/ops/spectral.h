// The Fourier transform, and ways from its complex numbers back to real ones.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// Inputs: real data, and the two powers of two to which its last axes are cut or padded. The last axis of the output
// has only the frequencies from 0 to half the length.
OpDef Rfft2d();

// From complex64 to float32, or from complex128 to float64.
OpDef ComplexToReal(std::string name);

}  // namespace allot::ops
