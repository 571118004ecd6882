// Runs passes along one axis on a GPU, with a kernel compiled for each program and length.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

#include "device/buffer.hpp"
#include "fft/fused_line.hpp"
#include "fft/library_plan.hpp"
#include "fft/staged_line.hpp"

namespace undula::fft {

/// What a kernel's source needs to know of a program.
struct ProgramType {
    std::type_index type;
    const char* header;
    int slots;

    template <class Program>
    static ProgramType of() {
        return {.type = typeid(Program), .header = Program::header, .slots = Program::slots};
    }
};

/// The block that suits a program of `slots` slots, within a card's shared memory.
BlockShape choose_block(int length, bool contiguous, int value_bytes, int slots, int shared_bytes);

/// The twiddles of FusedLine: the forward transform's, then the inverse's.
template <class Real>
std::vector<Complex<Real>> fused_twiddles(int length);

std::string fused_kernel_source(const ProgramType& program, const BlockShape& block);
std::string staged_kernel_source(const ProgramType& program);

/// How many of `lines` are staged at once.
Index lines_per_batch(const Lines& lines);

template <class Real>
class GpuAxis {
public:
    GpuAxis(const Device& device, const Lines& lines, bool contiguous);

    /// Starts compiling a program's kernel.
    void prepare(const ProgramType& program) { compiled(program); }

    template <class Program>
    void run(const Program& program, const Lines& lines) {
        const auto& [kernel, launch, lines_per_block] = compiled(ProgramType::of<Program>());
        if (!library_) {
            const Index blocks = Index{lines.majors} * ceil_div(lines.minors, lines_per_block);
            (*kernel)({blocks, launch.threads, launch.shared_bytes}, program, lines, twiddles_.data());
            return;
        }
        const Index slot_size = batch_lines_ * lines.length;
        Batch<Real> batch{.values = static_cast<Complex<Real>*>(
                              context_->scratch(Program::slots * slot_size * sizeof(Complex<Real>))),
                          .first_line = 0,
                          .lines = batch_lines_,
                          .contiguous = contiguous_};
        for (; batch.first_line < Index{lines.majors} * lines.minors; batch.first_line += batch.lines) {
            int stretch = 0;
            const auto run_stretch = [&] { (*kernel)(launch, program, lines, batch, stretch++); };
            const auto on_transform = [&](int slot, Direction direction) {
                run_stretch();
                library_->run(batch.values + slot * slot_size, direction);
            };
            StagedLine<Real, decltype(on_transform)> rehearsal(on_transform);
            program(rehearsal);
            run_stretch();
        }
    }

private:
    struct Compiled {
        gpu::Kernel* kernel;
        gpu::Launch launch;
        int lines_per_block;
    };

    const Compiled& compiled(const ProgramType& program);

    gpu::Context* context_;
    int length_;
    bool contiguous_;
    Index batch_lines_;
    Buffer<Complex<Real>> twiddles_;
    std::unique_ptr<LibraryPlan<Real>> library_;  ///< Null for a fused length.
    std::map<std::type_index, Compiled> kernels_;
};

}  // namespace undula::fft
