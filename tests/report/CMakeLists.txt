allot_test(report SOURCES plan_log_test.cc)
