allot_component(allot_report IN allot SOURCES
  plan_errors.cc
  plan_log.cc
  wording.cc)
