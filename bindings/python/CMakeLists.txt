find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(allot_python NB_SUPPRESS_WARNINGS builder.cc native.cc)
target_include_directories(allot_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(allot_python PRIVATE allot_tools)
target_link_options(allot_python PRIVATE LINKER:--exclude-libs,ALL)

# In the build folder, python/allot is the whole package.
set(package ${PROJECT_BINARY_DIR}/python/allot)
set_target_properties(allot_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS allot/*.py)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  set_target_properties(allot_python allot_cli PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS allot_python allot_cli DESTINATION allot COMPONENT python)
  install(FILES ${ALLOT_PRIVATE_LIBRARIES} DESTINATION allot COMPONENT python)
endif()
