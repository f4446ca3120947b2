upend_library(search upend_index upend_input)
# A fused multiply and add rounds once, so scores would depend on the CPU.
target_compile_options(upend_search PRIVATE -ffp-contract=off)
