allot_component(allot_media IN allot_tools SOURCES
  output_files.cc)
