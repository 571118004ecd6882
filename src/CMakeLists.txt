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

add_library(undula_objects OBJECT
    ${line_kernels} ${sample_kernels} maxwell/box_step.cpp wave/box_step.cpp core/dense.cpp
    core/array.cpp core/attachment.cpp
    core/algebra.cpp core/cadence.cpp core/evaluator.cpp core/expression.cpp core/field.cpp core/formula.cpp core/grid.cpp
    core/host.cpp core/interval.cpp core/parameter.cpp core/rounding.cpp core/spline.cpp core/strided.cpp core/text.cpp
    core/team.cpp core/value.cpp
    device/batched_lu.cpp device/device.cpp device/device_field.cpp device/host_buffer.cpp device/kernel_cache.cpp
    device/pipeline.cpp device/placement.cpp device/shared_library.cpp device/simd.cpp device/trace.cpp
    parallel/domain.cpp parallel/mpi.cpp parallel/transpose.cpp
    fft/fftw.cpp fft/geometry.cpp fft/gpu_axis.cpp fft/line_grid.cpp fft/plan.cpp fft/stream.cpp fft/transfer.cpp
    io/stored_values.cpp io/titles.cpp
    io/binary_file.cpp io/cells.cpp io/field_reader.cpp io/grid_reader.cpp io/hdf5.cpp io/job.cpp io/json.cpp
    io/keys.cpp io/notes.cpp io/npy.cpp io/npy_writer.cpp io/quantity.cpp io/sound_file.cpp io/stamp.cpp
    io/plain_rows.cpp io/recording_header.cpp io/recording_layout.cpp io/recording_table.cpp io/row_shapes.cpp
    io/result_file.cpp io/result_folder.cpp io/setting.cpp io/table.cpp io/table_layout.cpp io/table_reader.cpp
    io/text_file.cpp io/text_lines.cpp io/titled_layout.cpp io/toml.cpp io/frames.cpp io/vtk.cpp
    io/archive.cpp io/checkpoints.cpp io/checksum.cpp io/duration.cpp io/folder.cpp io/hdf5_driver.cpp io/identity.cpp
    io/job_checkpoints.cpp io/ordered_file.cpp io/resume.cpp io/timekeeper.cpp
    fdtd/boundary.cpp fdtd/cache_tiles.cpp fdtd/decay.cpp fdtd/locate.cpp fdtd/padding.cpp fdtd/passes.cpp
    fdtd/planner.cpp fdtd/recorder.cpp fdtd/sampling.cpp fdtd/schedule.cpp fdtd/sections.cpp
    fdtd/compile.cpp fdtd/growth.cpp fdtd/halos.cpp fdtd/signal.cpp fdtd/simulation.cpp fdtd/store.cpp fdtd/survey.cpp
    fdtd/driver.cpp fdtd/problem.cpp fdtd/report.cpp fdtd/run.cpp fdtd/scheme.cpp fdtd/wavefield.cpp
    gpe/condensate.cpp gpe/coulomb.cpp gpe/damper.cpp gpe/demand.cpp gpe/driver.cpp gpe/gas.cpp gpe/ground_state.cpp
    gpe/keys.cpp gpe/model.cpp gpe/plan.cpp gpe/preflight.cpp gpe/read_case.cpp gpe/read_gas.cpp gpe/read_model.cpp gpe/read_stages.cpp
    gpe/recorder.cpp gpe/report.cpp gpe/resample.cpp gpe/run.cpp gpe/simulation.cpp gpe/splitting.cpp gpe/starts.cpp gpe/state.cpp gpe/verdict.cpp
    gpe/vortex_patches.cpp gpe/vortices.cpp gpe/watchdog.cpp
    wave/bricks.cpp wave/cpu_rule.cpp wave/fill.cpp wave/gpu_rule.cpp wave/plan.cpp wave/problem.cpp
    wave/dynamics.cpp wave/run.cpp wave/scheme.cpp wave/simulation.cpp wave/stage.cpp wave/tiling.cpp
    maxwell/boxes.cpp maxwell/cpu_rule.cpp maxwell/dynamics.cpp maxwell/fill.cpp maxwell/fluxes.cpp maxwell/gpu_rule.cpp
    maxwell/kernels.cpp maxwell/links.cpp maxwell/matter.cpp maxwell/plan.cpp maxwell/plane_wave.cpp maxwell/problem.cpp
    maxwell/property.cpp maxwell/receivers.cpp maxwell/report.cpp maxwell/run.cpp maxwell/scheme.cpp
    maxwell/simulation.cpp maxwell/sources.cpp maxwell/stage.cpp maxwell/subpixel.cpp maxwell/surfaces.cpp
    maxwell/taps.cpp maxwell/warnings.cpp maxwell/watch.cpp
    quadrature/adaptive.cpp quadrature/cubature.cpp quadrature/doubling.cpp quadrature/effort.cpp quadrature/ends.cpp
    quadrature/gauss.cpp quadrature/integrand.cpp quadrature/lattice_sum.cpp quadrature/refinement.cpp
    quadrature/survey.cpp
    integrate/run.cpp transform/run.cpp
    spectrum/clock.cpp spectrum/channel_columns.cpp spectrum/estimate.cpp spectrum/moments.cpp spectrum/peaks.cpp
    spectrum/preamble.cpp spectrum/column_facts.cpp spectrum/time_column.cpp
    spectrum/problem.cpp spectrum/recording.cpp spectrum/report.cpp spectrum/resampler.cpp spectrum/run.cpp
    spectrum/segmenter.cpp spectrum/spool.cpp spectrum/text_recording.cpp spectrum/text_rows.cpp spectrum/tone.cpp
    spectrum/window.cpp
    transform/problem.cpp
    pair/curve.cpp pair/density.cpp pair/density_file.cpp pair/hartree_fock.cpp pair/lammps.cpp pair/potential.cpp
    pair/problem.cpp pair/radial_basis.cpp pair/report.cpp pair/run.cpp pair/species.cpp pair/strand_bonham.cpp
    inference/chains.cpp inference/diagnostics.cpp inference/frame.cpp inference/least_squares.cpp inference/scan.cpp
    scattering/agenda.cpp scattering/chiral.cpp scattering/curves.cpp scattering/data.cpp scattering/fit.cpp
    scattering/local.cpp scattering/mesh.cpp scattering/mesh_method.cpp scattering/momentum_formula.cpp
    scattering/observables.cpp scattering/plan.cpp scattering/potential_file.cpp scattering/problem.cpp scattering/radial.cpp scattering/read_calibration.cpp
    scattering/read_potential.cpp scattering/reference.cpp scattering/report.cpp scattering/report_fit.cpp
    scattering/report_phases.cpp scattering/report_posterior.cpp scattering/report_scan.cpp
    scattering/report_threshold.cpp scattering/resolve.cpp scattering/run.cpp scattering/sample_file.cpp
    scattering/sweep.cpp scattering/tables.cpp scattering/waves.cpp
    scattering/phase_batch.cpp scattering/predictor.cpp scattering/zones.cpp
    run/combinations.cpp run/info.cpp run/run.cpp run/solvers.cpp run/sweep.cpp run/sweep_report.cpp)
target_link_libraries(undula_objects
    PUBLIC undula_settings
    PRIVATE OpenMP::OpenMP_CXX Threads::Threads ${fftw_threads} PkgConfig::FFTW PkgConfig::SNDFILE Eigen3::Eigen
            hdf5::hdf5 hdf5::hdf5_hl tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS}
            $<$<BOOL:${ICONV_LIBRARY}>:${ICONV_LIBRARY}>)
undula_precompile(undula_objects)

file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/examples ${PROJECT_SOURCE_DIR}/examples/*.toml)
undula_embed(undula_objects examples ${PROJECT_SOURCE_DIR}/examples ${examples})

if(UNDULA_WITH_CUDA)
    target_sources(undula_objects PRIVATE
        device/compiler.cpp device/cublas.cpp device/cuda_context.cpp fft/cufft.cpp
        fft/kernels.cu gpe/kernels.cu inference/kernels.cu pair/kernels.cu quadrature/kernels.cu
        parallel/kernels.cu scattering/kernels.cu fdtd/kernels.cu)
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

add_library(undula_commands OBJECT cli/commands.cpp cli/display.cpp cli/plot.cpp cli/program.cpp
    cli/progress_line.cpp cli/shorthands.cpp cli/signals.cpp)
target_link_libraries(undula_commands PRIVATE undula_settings CLI11::CLI11)

# The program holds its own copy of the library, so it runs wherever it is moved to.
add_executable(undula_program cli/main.cpp)
target_link_libraries(undula_program PRIVATE undula_commands undula_objects)
set_target_properties(undula_program PROPERTIES OUTPUT_NAME undula)

if(UNDULA_PYTHON)
    add_subdirectory(python)
endif()
