# Everything comes from the system; scripts/common.sh names the packages.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
    message(FATAL_ERROR "Undula needs g++ 12 or later; this is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(HDF5 COMPONENTS C HL)
find_package(fmt 9 QUIET)
find_package(tomlplusplus QUIET)
find_package(nlohmann_json QUIET)
find_package(Eigen3 QUIET NO_MODULE)  # asking for 3.4 would rule out 5
if(Eigen3_VERSION VERSION_LESS 3.4)
    set(Eigen3_FOUND OFF)
endif()
find_package(CLI11 QUIET)
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
    pkg_check_modules(FFTW QUIET IMPORTED_TARGET fftw3>=3.3.9 fftw3f)
    pkg_check_modules(SNDFILE QUIET IMPORTED_TARGET sndfile)
endif()
if(UNDULA_PYTHON)
    find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
endif()

# All that is missing goes into one line. Each package follows the variable that says whether it was found.
set(needs
    HDF5_FOUND=libhdf5-dev fmt_FOUND=libfmt-dev tomlplusplus_FOUND=libtomlplusplus-dev
    nlohmann_json_FOUND=nlohmann-json3-dev Eigen3_FOUND=libeigen3-dev CLI11_FOUND=libcli11-dev
    PkgConfig_FOUND=pkg-config FFTW_FOUND=libfftw3-dev SNDFILE_FOUND=libsndfile1-dev)
if(UNDULA_PYTHON)
    list(APPEND needs Python_FOUND=python3-dev)
endif()
set(missing "")
foreach(need IN LISTS needs)
    string(REGEX MATCH "(.*)=(.*)" need ${need})
    if(NOT ${CMAKE_MATCH_1})
        string(APPEND missing " ${CMAKE_MATCH_2}")
    endif()
endforeach()
if(missing)
    message(FATAL_ERROR
        "Undula needs libraries that this system lacks. On Debian or Ubuntu:\n"
        "  sudo apt-get install${missing}\n"
        "Elsewhere, or without root, in Undula's source:\n"
        "  conda env create -f environment.yml\n")
endif()

find_library(FFTW_OMP_LIBRARY fftw3_omp HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)
find_library(FFTWF_OMP_LIBRARY fftw3f_omp HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)
set(fftw_threads ${FFTW_OMP_LIBRARY} ${FFTWF_OMP_LIBRARY})
# glibc has iconv, but where GNU libiconv is installed, as with conda, its header comes first.
find_library(ICONV_LIBRARY iconv)

set(UNDULA_WITH_CUDA OFF)
set(no_cuda_because "UNDULA_CUDA is off")
if(UNDULA_CUDA)
    set(no_cuda_because "nvcc was not found")
    find_program(UNDULA_NVCC NAMES ${CMAKE_CUDA_COMPILER} nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
endif()
if(UNDULA_CUDA AND UNDULA_NVCC)
    # An nvcc that is older than 12, or than this g++, must not stop the rest from building.
    if(CMAKE_CUDA_HOST_COMPILER)
        set(host_compiler -ccbin ${CMAKE_CUDA_HOST_COMPILER})
    endif()
    file(WRITE ${PROJECT_BINARY_DIR}/probe.cu "#include <vector>\n")
    execute_process(COMMAND ${UNDULA_NVCC} ${host_compiler} -std=c++20 -c probe.cu
        WORKING_DIRECTORY ${PROJECT_BINARY_DIR} RESULT_VARIABLE failed ERROR_VARIABLE complaint OUTPUT_QUIET)
    if(failed)
        set(no_cuda_because "${UNDULA_NVCC} cannot compile C++20 here: ${complaint}")
    else()
        set(UNDULA_WITH_CUDA ON)
    endif()
endif()

if(UNDULA_WITH_CUDA)
    # The hot kernels are compiled at run time for the card at hand. The few others run on any card from
    # Turing on, by way of PTX where there is no machine code.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90 CACHE STRING "The cards to compile for")
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
    set(CMAKE_CUDA_STANDARD 20)  # CMake 3.25 drops this, so the flag is passed by hand as well
    set(CMAKE_CUDA_COMPILER ${UNDULA_NVCC})
    enable_language(CUDA)
    find_package(CUDAToolkit 12 REQUIRED)
    message(STATUS "Undula: with GPU code, for CUDA ${CUDAToolkit_VERSION}")
else()
    message(STATUS "Undula: without GPU code, because ${no_cuda_because}")
endif()
