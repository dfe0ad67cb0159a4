// The loops of elementwise kernels.
#pragma once

#include "core/kernel.h"
#include "core/loop_nest.h"
#include "kernels/portable/requantization.h"

namespace allot::kernels {

// output[i] = function(input[i])
template <typename In, typename Out = In, typename Function>
Kernel Mapping(const NodeView& node, Function function) {
  return MakeKernel([count = node.output().element_count(), function](const Buffers& buffers) {
    buffers.parallel_for(count, 2, [&](int64_t begin, int64_t end) {
      const In* input = buffers.in<In>();
      Out* output = buffers.out<Out>();
      for (int64_t i = begin; i < end; ++i) output[i] = static_cast<Out>(function(input[i]));
    });
  });
}

inline Kernel LookingUp(const NodeView& node, const ByteTable& table) {
  return Mapping<uint8_t>(node, [table](uint8_t code) { return table[code]; });
}

// output[i] = function(a[i], b[i]), with both broadcast.
template <typename In, typename Out = In, typename Function>
Kernel Broadcasting(const NodeView& node, Function function) {
  const Shape& shape = node.output().shape;
  return MakeKernel([loops = BroadcastLoops<3>(shape, {node.input(0).shape, node.input(1).shape, shape}),
                     function](const Buffers& buffers) {
    const int64_t count = loops.row().count;
    const int64_t a_step = loops.row().strides[0];
    const int64_t b_step = loops.row().strides[1];
    const Function apply = function;  // A local copy, which the compiler can tell that no store changes.
    loops.ForEachRow([&](const auto& offsets) {
      const In* a = buffers.in<In>(0) + offsets[0];
      const In* b = buffers.in<In>(1) + offsets[1];
      Out* output = buffers.out<Out>() + offsets[2];
      // Apart, so that each becomes vector code.
      if (a_step == 0) {
        for (int64_t i = 0; i < count; ++i) output[i] = static_cast<Out>(apply(*a, b[i]));
      } else if (b_step == 0) {
        for (int64_t i = 0; i < count; ++i) output[i] = static_cast<Out>(apply(a[i], *b));
      } else {
        for (int64_t i = 0; i < count; ++i) output[i] = static_cast<Out>(apply(a[i], b[i]));
      }
    });
  });
}

}  // namespace allot::kernels
