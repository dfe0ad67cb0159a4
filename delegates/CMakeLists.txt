add_subdirectory(fallback)
add_subdirectory(npu)
add_subdirectory(xnnpack)
