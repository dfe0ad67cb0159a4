cmake_minimum_required(VERSION 3.25)
project(Allot VERSION 0.1.0 LANGUAGES C CXX)

option(ALLOT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ALLOT_BUILD_BENCHMARKS "Build the benchmarks, which use the tests' graph builder" ${PROJECT_IS_TOP_LEVEL})
option(ALLOT_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)
set(ALLOT_SANITIZERS "" CACHE STRING "Comma-separated list for -fsanitize")

include(cmake/toolchain.cmake)
include(cmake/components.cmake)
include(third_party/dependencies.cmake)

# Apps link `allot`. `allot_tools` adds what the command line needs: files, pictures, reports and benchmarks.
allot_library(allot)
allot_library(allot_tools)
target_link_libraries(allot_tools PUBLIC allot)

add_subdirectory(core)
add_subdirectory(formats)
add_subdirectory(kernels)
add_subdirectory(delegates)
add_subdirectory(partitioner)
add_subdirectory(report)
add_subdirectory(engine)
add_subdirectory(analysis)
add_subdirectory(cli)

if(ALLOT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(ALLOT_BUILD_BENCHMARKS)
    add_subdirectory(bench)
  endif()
endif()
