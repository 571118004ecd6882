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
    int parked;

    template <class Program>
    static ProgramType of() {
        return {.type = typeid(Program),
                .header = Program::header,
                .slots = Program::slots,
                .parked = parked_slots<Program>()};
    }
};

/// The block that suits a program on `count` lines, within a card's shared memory. The slots that it parks go
/// there too, if they fit.
BlockShape choose_block(const ProgramType& program, int length, Index count, bool contiguous, int value_bytes,
                        int shared_bytes);

/// The twiddles of FusedLine: the forward transform's, then the inverse's.
template <class Real>
std::vector<Complex<Real>> fused_twiddles(const BlockShape& shape);

std::string fused_kernel_source(const ProgramType& program, const BlockShape& block);
std::string staged_kernel_source(const ProgramType& program);

/// How many of `lines` are staged at once.
Index lines_per_batch(const Lines& lines);

/// Takes `lines` through a program batch by batch, with `launch(batch, stretch)` between the transforms.
template <class Program, class Real, class Launch>
void run_staged(const Program& program, const Lines& lines, Batch<Real> batch, const LibraryPlan<Real>& plan,
                const Launch& launch) {
    for (; batch.first_line < Index{lines.majors} * lines.minors; batch.first_line += batch.lines) {
        int stretch = 0;
        const auto on_transform = [&](int slot, Direction direction) {
            launch(batch, stretch++);
            plan.run_in_place(batch.values + slot * batch.lines * lines.length, direction);
        };
        StagedLine<Real, decltype(on_transform)> rehearsal(on_transform);
        program(rehearsal);
        launch(batch, stretch);
    }
}

template <class Real>
class GpuAxis {
public:
    GpuAxis(const Device& device, const Lines& lines, bool contiguous);

    /// Starts compiling a program's kernel.
    void prepare(const ProgramType& program) { compiled(program); }

    /// `backwards` takes the lines from the last to the first, if their length is fused.
    template <class Program>
    void run(const Program& program, const Lines& lines, bool backwards = false) {
        const Compiled& kernel = compiled(ProgramType::of<Program>());
        if (!library_) {
            gpu::Launch launch = kernel.launch;
            launch.blocks = Index{lines.majors} * ceil_div(lines.minors, kernel.lines_per_block);
            (*kernel.code)(launch, program, lines, kernel.twiddles.data(), backwards);
            return;
        }
        void* const scratch =
            device_.gpu()->scratch(Program::slots * batch_lines_ * length_ * sizeof(Complex<Real>));
        run_staged(program, lines,
                   Batch<Real>{static_cast<Complex<Real>*>(scratch), 0, batch_lines_, contiguous_}, *library_,
                   [&](const Batch<Real>& batch, int stretch) {
                       (*kernel.code)(kernel.launch, program, lines, batch, stretch);
                   });
    }

private:
    struct Compiled {
        gpu::Kernel* code;
        gpu::Launch launch;
        int lines_per_block;
        Buffer<Complex<Real>> twiddles;
    };

    const Compiled& compiled(const ProgramType& program);

    Device device_;
    int length_;
    Index count_;
    bool contiguous_;
    Index batch_lines_;
    std::unique_ptr<LibraryPlan<Real>> library_;  ///< Null for a fused length.
    std::map<std::type_index, Compiled> kernels_;
};

}  // namespace undula::fft
