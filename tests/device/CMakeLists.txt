find_package(OpenCL REQUIRED)

add_library(device_rig STATIC rig.c)
target_include_directories(device_rig PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(device_rig PUBLIC upend_device PkgConfig::CMOCKA)

add_library(upend_faults SHARED faults.c)
target_include_directories(upend_faults PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/host
                                                ${OpenCL_INCLUDE_DIRS})
target_link_libraries(upend_faults PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(upend_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

upend_test(device/test_audit upend_device)
upend_test(device/test_choice upend_device)
upend_test(device/test_device device_rig)
upend_test(device/test_faults upend_faults device_rig)
upend_test(device/test_shuffler device_rig)

add_test(NAME test_shuffler_gpu_shape COMMAND test_shuffler gpu_shape=1)
add_test(NAME test_shuffler_small_card COMMAND test_shuffler gpu_shape=1)
set_tests_properties(test_shuffler_small_card PROPERTIES ENVIRONMENT "POCL_MAX_WORK_GROUP_SIZE=256;POCL_MEMORY_LIMIT=1")

set_property(
  TEST test_device test_faults test_shuffler test_shuffler_gpu_shape test_shuffler_small_card
  APPEND PROPERTY ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/lsan.supp)

# A sanitizer's runtime must be the first library loaded, and Oclgrind puts its own there.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT UPEND_SANITIZE)
  set(simulated ${CMAKE_CURRENT_SOURCE_DIR}/under-oclgrind $<TARGET_FILE:test_shuffler>)
  add_test(NAME oclgrind_kernels COMMAND ${simulated} gpu_shape=1 small)
  add_test(NAME oclgrind_small_tiles COMMAND ${simulated} gpu_shape=1,gpu_group_size=32,gpu_item_tokens=3 small)
  add_test(NAME oclgrind_cpu_shape COMMAND ${simulated} gpu_shape=0 small)
  set_tests_properties(oclgrind_kernels oclgrind_small_tiles oclgrind_cpu_shape PROPERTIES LABELS oclgrind)
  # The CPU shape uses host memory in place, all of which Oclgrind takes for uninitialized.
  set_tests_properties(oclgrind_cpu_shape PROPERTIES ENVIRONMENT CHECKS=--check-api)
endif()
