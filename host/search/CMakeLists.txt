add_library(upend_search INTERFACE)
