allot_component(allot_c IN allot COLD SOURCES c/c_api.cc)

if(ALLOT_JAVA)
  add_subdirectory(java)
endif()
if(ALLOT_PYTHON)
  add_subdirectory(python)
endif()
