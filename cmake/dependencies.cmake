# Everything comes from the system; scripts/common.sh names the packages.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
    message(FATAL_ERROR "Undula needs g++ 12 or later; this is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(fmt 9 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f)

set(UNDULA_WITH_CUDA OFF)
if(UNDULA_CUDA)
    find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
    if(CMAKE_CUDA_COMPILER)
        find_package(CUDAToolkit 12 QUIET)
        set(UNDULA_WITH_CUDA ${CUDAToolkit_FOUND})
    endif()
endif()

if(UNDULA_WITH_CUDA)
    # The hot kernels are compiled at run time for the card at hand. The few others run on any card from
    # Turing on, by way of PTX where there is no machine code.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90 CACHE STRING "The cards to compile for")
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
    set(CMAKE_CUDA_STANDARD 20)  # CMake 3.25 drops this, so the flag is passed by hand as well
    enable_language(CUDA)
    message(STATUS "Undula: with GPU code, for CUDA ${CUDAToolkit_VERSION}")
elseif(UNDULA_CUDA)
    message(STATUS "Undula: without GPU code, because nvcc 12 or later was not found")
else()
    message(STATUS "Undula: without GPU code, because UNDULA_CUDA is off")
endif()
