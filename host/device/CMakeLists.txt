upend_library(device upend_base)
