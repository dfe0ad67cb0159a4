find_package(Java 11 REQUIRED COMPONENTS Development)
find_package(JNI REQUIRED OPTIONAL_COMPONENTS JVM)
include(UseJava)

set(folder ${PROJECT_BINARY_DIR}/java)
add_library(allot_jni MODULE jni.cc)
target_link_libraries(allot_jni PRIVATE allot allot_settings JNI::JNI)
target_link_options(allot_jni PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(allot_jni PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})

set(CMAKE_JAVA_COMPILE_FLAGS --release 11 -Xlint:all)
if(ALLOT_WARNINGS_AS_ERRORS)
  list(APPEND CMAKE_JAVA_COMPILE_FLAGS -Werror)
endif()
file(GLOB sources CONFIGURE_DEPENDS org/allot/*.java)
add_jar(allot_jar ${sources} OUTPUT_NAME allot OUTPUT_DIR ${folder})

set(ALLOT_RUN_JAVA ${Java_JAVA_EXECUTABLE} -cp ${folder}/allot.jar -Djava.library.path=${folder}
  CACHE INTERNAL "For tests")
