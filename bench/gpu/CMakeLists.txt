# A project of its own, so that upend's build never looks for CUDA:
#   cmake -S bench/gpu -B build/gpu && cmake --build build/gpu
cmake_minimum_required(VERSION 3.18)
project(upend_gpu_bench LANGUAGES NONE)

find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "nvcc was not found, so cub_sort will not be built")
  return()
endif()

# Machine code for Hopper, and PTX that the driver compiles for any other card from Turing on.
set(CMAKE_CUDA_ARCHITECTURES 90-real 75-virtual CACHE STRING "GPUs to compile for")
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
enable_language(CUDA)

add_executable(cub_sort cub_sort.cu)
target_include_directories(cub_sort PRIVATE ${PROJECT_SOURCE_DIR}/../../host)
target_link_options(cub_sort PRIVATE -s -static-libstdc++ -static-libgcc)
set_target_properties(cub_sort PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Static)
