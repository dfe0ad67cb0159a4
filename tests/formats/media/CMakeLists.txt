allot_test(media LINKS allot_tools JPEG::JPEG PNG::PNG SOURCES
  labels_test.cc
  npy_test.cc
  output_files_test.cc
  picture_files.cc
  picture_test.cc)
