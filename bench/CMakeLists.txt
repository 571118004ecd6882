add_library(bench_harness OBJECT harness.cpp)
target_link_libraries(bench_harness PRIVATE undula_objects)

add_executable(bench_machine machine.cpp)
target_link_libraries(bench_machine PRIVATE bench_harness undula_objects)

add_executable(bench_condensate condensate.cpp fftw_baseline.cpp)
target_link_libraries(bench_condensate PRIVATE bench_harness undula_objects ${fftw_threads} PkgConfig::FFTW)

add_executable(bench_ground_state ground_state.cpp)
target_link_libraries(bench_ground_state PRIVATE bench_harness undula_objects)

add_executable(bench_terms terms.cpp)
target_link_libraries(bench_terms PRIVATE bench_harness undula_objects)

add_executable(bench_wave grids.cpp plain_loop.cpp wave.cpp)
target_link_libraries(bench_wave PRIVATE bench_harness undula_objects OpenMP::OpenMP_CXX)

add_executable(bench_maxwell grids.cpp maxwell.cpp)
target_link_libraries(bench_maxwell PRIVATE bench_harness undula_objects)

add_executable(bench_scattering scattering.cpp)
target_link_libraries(bench_scattering PRIVATE bench_harness undula_objects ${CMAKE_DL_LIBS})

add_executable(bench_cubature cubature.cpp)
target_link_libraries(bench_cubature PRIVATE bench_harness undula_objects)

add_executable(bench_pair pair.cpp)
target_link_libraries(bench_pair PRIVATE bench_harness undula_objects)

add_executable(bench_fft bare_fftw.cpp fft.cpp)
target_link_libraries(bench_fft PRIVATE bench_harness undula_objects ${fftw_threads} PkgConfig::FFTW)

set_source_files_properties(fftw_baseline.cpp plain_loop.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
if(UNDULA_WITH_CUDA)
    target_sources(bench_condensate PRIVATE cufft_baseline.cu)
    target_link_libraries(bench_condensate PRIVATE CUDA::cufft)
    target_sources(bench_fft PRIVATE bare_cufft.cpp)
    target_link_libraries(bench_fft PRIVATE CUDA::cufft CUDA::cudart_static)
    target_sources(bench_wave PRIVATE plain_wave.cu)
    target_sources(bench_cubature PRIVATE plain_midpoint.cu)
endif()
