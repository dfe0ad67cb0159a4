allot_test(inputs LINKS allot_tools allot_flatbuffers SOURCES
  inputs_test.cc
  picture_inputs_test.cc)
allot_test(findings LINKS allot_tools SOURCES
  findings_test.cc)
allot_test(bench LINKS allot_tools SOURCES
  bench_race_test.cc
  bench_statistics_test.cc
  bench_test.cc)
allot_test(vendor_log SOURCES vendor_log_test.cc LINKS allot_tools)
allot_test(tuning SOURCES tuning_test.cc LINKS allot_tools)
allot_test(compare LINKS allot_tools nlohmann_json::nlohmann_json SOURCES
  audit_test.cc
  compare_test.cc
  difference_test.cc)
allot_test(diagnosis SOURCES diagnosis_test.cc LINKS allot_tools)
allot_test(average_precision SOURCES average_precision_test.cc LINKS allot_tools)
