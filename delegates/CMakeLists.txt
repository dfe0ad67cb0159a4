add_subdirectory(fallback)
add_subdirectory(npu)
add_subdirectory(opencl)
add_subdirectory(xnnpack)
