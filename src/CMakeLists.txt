# The flags and headers of all our own code, tests and benchmarks included.
add_library(undula_settings INTERFACE)
target_include_directories(undula_settings INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(undula_settings INTERFACE UNDULA_WITH_CUDA=$<BOOL:${UNDULA_WITH_CUDA}>)
target_link_libraries(undula_settings INTERFACE fmt::fmt)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)  # without this, fmt/core.h has no fmt::format there
    target_compile_definitions(undula_settings INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
# Vectors never cross a function boundary between instruction sets, so the ABI warning does not apply.
# Multiplications and additions are fused only in the files that ask for it, below.
target_compile_options(undula_settings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-Wno-psabi>"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${UNDULA_UNITY}>>:-Wno-shadow>"  # files see each other's names there
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>"  # g++ 12 sees overlaps in plain std::string code
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math;-ffp-contract=off>"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${UNDULA_WERROR}>>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr>")

# The files that the CPU's passes are compiled in.
set(line_kernels
    fft/tile.cpp fft/transform.cpp
    gpe/convolution.cpp gpe/flows.cpp gpe/hamiltonian.cpp gpe/images.cpp gpe/minimiser.cpp
    gpe/minimiser_slides.cpp gpe/mixture.cpp gpe/observer.cpp gpe/predictor_corrector.cpp gpe/stepper.cpp gpe/symmetry.cpp)
set(sample_kernels
    pair/tabulate.cpp pair/uniform.cpp quadrature/region_rule.cpp scattering/likelihood.cpp scattering/system.cpp)
set_source_files_properties(${line_kernels} ${sample_kernels} PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
set_source_files_properties(run/run.cpp PROPERTIES COMPILE_DEFINITIONS UNDULA_VERSION="${PROJECT_VERSION}")

# The library is every folder but those of the program and the Python module.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
list(FILTER sources EXCLUDE REGEX "^(cli|python)/")
set(cuda_sources device/compiler.cpp device/cublas.cpp device/cuda_context.cpp fft/cufft.cpp)
list(REMOVE_ITEM sources ${cuda_sources} device/gpu_absent.cpp)

add_library(undula_objects OBJECT ${sources})
target_link_libraries(undula_objects
    PUBLIC undula_settings
    PRIVATE OpenMP::OpenMP_CXX Threads::Threads ${fftw_threads} PkgConfig::FFTW PkgConfig::SNDFILE Eigen3::Eigen
            hdf5::hdf5 hdf5::hdf5_hl tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS}
            $<$<BOOL:${ICONV_LIBRARY}>:${ICONV_LIBRARY}>)
undula_group_by_folder(undula_objects ${UNDULA_UNITY})
if(UNDULA_SANITIZE)
    set_source_files_properties(core/dense.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=undefined)  # Eigen takes minutes
    set_source_files_properties(core/evaluator.cpp PROPERTIES COMPILE_OPTIONS -Wno-pass-failed)
endif()

file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/examples ${PROJECT_SOURCE_DIR}/examples/*.toml)
undula_embed(undula_objects examples ${PROJECT_SOURCE_DIR}/examples ${examples})

if(UNDULA_WITH_CUDA)
    file(GLOB kernels CONFIGURE_DEPENDS */*.cu)
    target_sources(undula_objects PRIVATE ${cuda_sources} ${kernels})
    target_link_libraries(undula_objects PRIVATE CUDA::cudart_static)
    set_source_files_properties(device/shared_library.cpp PROPERTIES
        COMPILE_DEFINITIONS UNDULA_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
    undula_embed(undula_objects kernel_headers ${CMAKE_CURRENT_SOURCE_DIR}
        core/complex.hpp core/elementary.hpp core/portable.hpp device/follow.cuh
        fft/butterfly.hpp fft/fused_line.hpp fft/lines.hpp fft/staged_line.hpp fft/transform_pass.hpp
        gpe/components.hpp gpe/convolution_passes.hpp gpe/damping_passes.hpp gpe/derivative_passes.hpp
        gpe/line_flows.hpp gpe/mixture_pass.hpp gpe/passes.hpp
        fdtd/planes.hpp fdtd/probe.hpp
        maxwell/launch.hpp maxwell/march.cuh maxwell/points.hpp maxwell/scene.hpp maxwell/site.cuh maxwell/update.hpp
        quadrature/comb.hpp quadrature/formula_kernels.cuh quadrature/launches.hpp quadrature/node.hpp
        scattering/channel.hpp scattering/jost.hpp scattering/reduction.cuh scattering/reduction.hpp
        scattering/samples.hpp scattering/sheet.hpp
        wave/brick.cuh wave/footprint.cuh wave/launch.hpp wave/layer.hpp wave/march.cuh wave/scene.hpp wave/segment.cuh
        wave/single_step.cuh wave/update.hpp)
else()
    target_sources(undula_objects PRIVATE device/gpu_absent.cpp)
endif()

# What an outside project links: the public interface alone.
add_library(undula SHARED)
add_library(undula::undula ALIAS undula)
target_link_libraries(undula PRIVATE undula_objects)
target_compile_features(undula INTERFACE cxx_std_20)
target_include_directories(undula INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(undula PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/*.cpp)
list(REMOVE_ITEM commands cli/main.cpp)
add_library(undula_commands OBJECT ${commands})
target_link_libraries(undula_commands PRIVATE undula_settings CLI11::CLI11)
undula_group_by_folder(undula_commands ${UNDULA_UNITY})

# The program holds its own copy of the library, so it runs wherever it is moved to.
add_executable(undula_program cli/main.cpp)
target_link_libraries(undula_program PRIVATE undula_commands undula_objects)
set_target_properties(undula_program PROPERTIES OUTPUT_NAME undula)

if(UNDULA_PYTHON)
    add_subdirectory(python)
endif()
