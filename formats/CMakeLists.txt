allot_component(allot_formats IN allot SOURCES
  file.cc)

add_subdirectory(media)
