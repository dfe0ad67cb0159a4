allot_component(allot_opencl IN allot COLD
  SOURCES
    app_buffers.cc
    command.cc
    context.cc
    delegate.cc
    device.cc
    disk_cache.cc
    driver.cc
    epilogue.cc
    launch.cc
    memory.cc
    operators.cc
    ops/code_tables.cc
    ops/copy.cc
    ops/elementwise.cc
    ops/layers.cc
    ops/movement.cc
    ops/packing.cc
    ops/reduction.cc
    ops/windows.cc
    program.cc
    queue.cc
    rules.cc
    schedule.cc
    segment.cc
    tiling.cc
    timing.cc
    tuner.cc
  LINKS allot_farmhash allot_opencl_headers ${CMAKE_DL_LIBS})

file(GLOB kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} kernels/*.cl kernels/*.h)
allot_embed_text(allot_opencl ${kernels})
