add_library(upend_exchange INTERFACE)
