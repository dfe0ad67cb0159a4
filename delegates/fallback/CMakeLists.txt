allot_component(allot_fallback IN allot SOURCES
  delegate.cc)
if(ALLOT_MINIMAL)
  set_source_files_properties(delegate.cc PROPERTIES COMPILE_DEFINITIONS ALLOT_MINIMAL)
endif()
