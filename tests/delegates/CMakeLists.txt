allot_test(npu SOURCES npu/profile_test.cc npu/rk3588_test.cc npu/simulator_test.cc)
allot_test(xnnpack SOURCES xnnpack/delegate_test.cc)
