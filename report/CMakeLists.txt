allot_component(allot_report IN allot SOURCES
  plan_errors.cc
  plan_log.cc
  wording.cc)

allot_component(allot_report_tools IN allot_tools LINKS nlohmann_json::nlohmann_json SOURCES
  bench_text.cc
  json.cc
  plan_text.cc
  run_text.cc
  support_text.cc
  table.cc)
# Nothing in it is hot, and it is slow to optimize.
set_source_files_properties(json.cc PROPERTIES COMPILE_OPTIONS -O1)
