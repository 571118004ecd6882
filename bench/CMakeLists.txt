add_executable(bench_machine harness.cpp machine.cpp)
target_link_libraries(bench_machine PRIVATE undula_objects)

add_executable(bench_condensate condensate.cpp fftw_baseline.cpp harness.cpp)
target_link_libraries(bench_condensate PRIVATE undula_objects ${fftw_threads} PkgConfig::FFTW)

add_executable(bench_ground_state ground_state.cpp harness.cpp)
target_link_libraries(bench_ground_state PRIVATE undula_objects)

add_executable(bench_terms harness.cpp terms.cpp)
target_link_libraries(bench_terms PRIVATE undula_objects)

add_executable(bench_wave grids.cpp harness.cpp plain_loop.cpp wave.cpp)
target_link_libraries(bench_wave PRIVATE undula_objects OpenMP::OpenMP_CXX)

add_executable(bench_maxwell grids.cpp harness.cpp maxwell.cpp)
target_link_libraries(bench_maxwell PRIVATE undula_objects)

add_executable(bench_scattering harness.cpp scattering.cpp)
target_link_libraries(bench_scattering PRIVATE undula_objects ${CMAKE_DL_LIBS})

add_executable(bench_cubature cubature.cpp harness.cpp)
target_link_libraries(bench_cubature PRIVATE undula_objects)

add_executable(bench_pair harness.cpp pair.cpp)
target_link_libraries(bench_pair PRIVATE undula_objects)

add_executable(bench_fft bare_fftw.cpp fft.cpp harness.cpp)
target_link_libraries(bench_fft PRIVATE undula_objects ${fftw_threads} PkgConfig::FFTW)

set_source_files_properties(fftw_baseline.cpp plain_loop.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
if(UNDULA_WITH_CUDA)
    target_sources(bench_condensate PRIVATE cufft_baseline.cu)
    target_link_libraries(bench_condensate PRIVATE CUDA::cufft)
    target_sources(bench_fft PRIVATE bare_cufft.cpp)
    target_link_libraries(bench_fft PRIVATE CUDA::cufft CUDA::cudart_static)
    target_sources(bench_wave PRIVATE plain_wave.cu)
    target_sources(bench_cubature PRIVATE plain_midpoint.cu)
endif()
