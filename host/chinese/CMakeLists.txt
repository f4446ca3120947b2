add_library(upend_chinese INTERFACE)
