upend_library(exchange upend_engine)
