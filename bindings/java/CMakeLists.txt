set(folder ${PROJECT_BINARY_DIR}/java)
add_library(allot_jni MODULE jni.cc)
target_link_libraries(allot_jni PRIVATE allot allot_settings)
target_link_options(allot_jni PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(allot_jni PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
if(ANDROID) # The NDK has jni.h, and Gradle compiles the Java.
  return()
endif()

find_package(Java 11 REQUIRED COMPONENTS Development)
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
get_filename_component(JAVA_HOME ${javac}/../.. ABSOLUTE) # FindJNI knows only older JDKs' folders.
find_package(JNI REQUIRED OPTIONAL_COMPONENTS JVM)
target_link_libraries(allot_jni PRIVATE JNI::JNI)

include(UseJava)
# Android 8 has Java 8's library, and nothing later.
set(CMAKE_JAVA_COMPILE_FLAGS --release 8 -Xlint:all,-options)
if(ALLOT_WARNINGS_AS_ERRORS)
  list(APPEND CMAKE_JAVA_COMPILE_FLAGS -Werror)
endif()
file(GLOB sources CONFIGURE_DEPENDS org/allot/*.java)
add_jar(allot_jar ${sources} OUTPUT_NAME allot OUTPUT_DIR ${folder})

set(ALLOT_RUN_JAVA ${Java_JAVA_EXECUTABLE} -cp ${folder}/allot.jar -Djava.library.path=${folder}
  CACHE INTERNAL "For tests")
