add_subdirectory(findings)
add_subdirectory(inputs)
