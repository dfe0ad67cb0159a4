allot_test(engine SOURCES ladder_test.cc session_test.cc)
