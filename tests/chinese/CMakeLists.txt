upend_tests(chinese upend_chinese)
