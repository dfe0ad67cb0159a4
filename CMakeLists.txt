cmake_minimum_required(VERSION 3.25)
project(Allot VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "An inference engine that says why each operator runs where it does")

option(ALLOT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ALLOT_BUILD_BENCHMARKS "Build the benchmarks, which use the tests' graph builder" ${PROJECT_IS_TOP_LEVEL})
option(ALLOT_PYTHON "Build the Python package, which needs nanobind" OFF)
option(ALLOT_JAVA "Build allot.jar and its native library, which need a JDK" OFF)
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
add_subdirectory(edit)
add_subdirectory(cli)
add_subdirectory(bindings)

if(NOT PROJECT_IS_TOP_LEVEL) # Another project builds only what it links.
  set_target_properties(allot_tools allot_cli PROPERTIES EXCLUDE_FROM_ALL ON)
elseif(NOT SKBUILD)
  include(cmake/packaging.cmake)
endif()

if(ALLOT_BUILD_TESTS AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  if(ALLOT_BUILD_BENCHMARKS)
    add_subdirectory(bench)
  endif()
endif()
