find_package(GTest REQUIRED)

add_executable(undula_tests
    emulated_gpu.cpp support.cpp threaded_team.cpp
    core/formula_test.cpp core/interval_test.cpp core/numbers_test.cpp core/rounding_test.cpp
    device/device_test.cpp device/pipeline_test.cpp
    fft/gpu_lines_test.cpp fft/line_grid_test.cpp fft/plan_test.cpp
    fuzz/replay_test.cpp fuzz/targets.cpp
    parallel/team_test.cpp
    io/archive_test.cpp io/case_test.cpp io/frames_test.cpp io/readings_test.cpp io/table_reader_test.cpp
    gpe/dissipation_test.cpp gpe/dynamics_test.cpp gpe/gas_test.cpp gpe/ground_state_test.cpp gpe/long_range_test.cpp
    gpe/input_test.cpp gpe/mixture_test.cpp gpe/run_test.cpp gpe/stages_test.cpp gpe/vortices_test.cpp
    inference/inference_test.cpp
    pair/atoms_test.cpp pair/curve_test.cpp pair/input_test.cpp
    quadrature/adaptive_test.cpp quadrature/composite_test.cpp
    scattering/calibration_test.cpp scattering/cases.cpp scattering/chiral_test.cpp scattering/input_test.cpp
    scattering/own_potential_test.cpp scattering/system_test.cpp
    spectrum/spectrum_test.cpp
    fdtd/cases.cpp fdtd/schedule_test.cpp fdtd/survey_test.cpp
    maxwell/bits_test.cpp maxwell/cases.cpp maxwell/input_test.cpp maxwell/optics_test.cpp maxwell/scheme_test.cpp
    wave/bits_test.cpp wave/cases.cpp wave/physics_test.cpp wave/run_test.cpp)
set_source_files_properties(emulated_gpu.cpp fuzz/replay_test.cpp PROPERTIES
    COMPILE_DEFINITIONS "UNDULA_COMPILER=\"${CMAKE_CXX_COMPILER}\";UNDULA_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
if(UNDULA_WITH_CUDA)
    target_sources(undula_tests PRIVATE device/compiler_test.cpp)
endif()
target_include_directories(undula_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# They take longer to compile than to run.
target_compile_options(undula_tests PRIVATE $<IF:$<BOOL:${UNDULA_SANITIZE}>,-O0,-O1>)
undula_precompile(undula_tests <gmock/gmock.h>)
target_link_libraries(undula_tests PRIVATE undula_objects GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})

# Only the preset "fuzz" can link this.
add_executable(undula_fuzz EXCLUDE_FROM_ALL fuzz/driver.cpp fuzz/targets.cpp support.cpp)
target_include_directories(undula_fuzz PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(undula_fuzz PRIVATE undula_objects GTest::gmock -fsanitize=fuzzer)

add_library(undula_faults MODULE faults.cpp)
add_library(undula_old_driver MODULE old_driver.cpp)
target_link_options(undula_old_driver PRIVATE LINKER:-soname,libcuda.so.1)

include(GoogleTest)
gtest_discover_tests(undula_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
